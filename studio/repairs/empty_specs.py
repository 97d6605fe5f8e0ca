"""Repairs for a spec that says nothing, or nothing new: the premise or quantifier at fault, or else its removal."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import islice

from studio.checks import statements
from studio.checks.findings import Code, counted
from studio.checks.resolved_spec import ResolvedSpec
from studio.repairs import slips
from studio.repairs.clauses import clauses
from studio.repairs.patch import Candidate, Patch
from studio.repairs.slips import Slip, shown
from studio.repairs.syntax import ARROWS, Node, ParsedFile
from studio.repairs.trials import HOLDING, Trials, WrittenSpec
from studio.task.edit import Splice
from studio.task.source_text import line_end, line_start, removal
from studio.task.tokens import code_tokens, last_part

_MOST_SLIPS = 30


def _edits(code: Code, statement: Node) -> Iterator[Slip]:
    if code is Code.SPEC_TRIVIAL:
        yield from slips.quantifiers(statement)
        yield from slips.tighter(statement)
    elif code is Code.SPEC_DEFAULT_VALUE:
        yield from slips.short_of_the_end(statement)
        yield from _guarded_reads(statement)
    else:
        yield from slips.in_premises(statement)
        yield from slips.without_a_premise(statement)
    if code is Code.SPEC_PARTLY_VACUOUS:
        yield from _without_a_clause(statement)


def _guarded_reads(statement: Node) -> Iterator[Slip]:
    """Premises that keep each read within its list."""
    for clause in clauses(statement):
        for node in clause.path[-1].walk():
            parts = [part.text for part in node.children]
            owner, _, word = node.text.rpartition(".")
            texts = []
            if len(parts) > 3 and parts[1] == "[" and parts[-1].endswith("!"):
                texts = [f"{parts[2]} < {parts[0]}.{size}" for size in ("length", "size")]
            elif node.kind == "ident" and word in ("head!", "getLast!", "tail!", "back!"):
                texts = [f"{owner} ≠ {'#[]' if word == 'back!' else '[]'}"]
            for text in texts:
                variables = [word.partition(".")[0] for word in node.words()]
                yield Slip(f"Assume {shown(text)}", clause.with_premises([text], variables))


def _without_a_clause(statement: Node) -> Iterator[Slip]:
    for node in statement.walk():
        if node.operator == "∧":
            left, _, right = node.children
            for gone, cut in ((left, Splice(left.start, right.start, "")), (right, Splice(left.end, right.end, ""))):
                if gone.bare.operator in ARROWS or gone.bare.keyword == "∀" or gone.kind == "app":
                    yield Slip(f"Drop the clause {shown(gone.text)}", (cut,))


async def _mends(trials: Trials, written: WrittenSpec, code: Code, slip: Slip) -> bool:
    trial = written.changed(slip.splices)
    tested = await trials.test(trial)
    if tested.result.verdict not in HOLDING or (code is Code.SPEC_PARTLY_VACUOUS and tested.has_idle_clause):
        return False
    if code is Code.SPEC_DEFAULT_VALUE:
        options = await trials.queries.sampling()
        left = await statements.check_defaults(trials.with_prelude(trial.text), trial.spec, options)
        return left is None or left.is_remark
    return not await trials.is_empty(trial, tested)


async def reworded(trials: Trials, spec: ResolvedSpec, code: Code) -> AsyncIterator[Candidate]:
    """Edits after which the spec still holds, and rejects some wrong implementation."""
    written = await trials.written(spec)
    if statement := written.command.statement:
        tried = list(islice(_edits(code, statement), _MOST_SLIPS))
        for slip, mends in zip(
            tried, await gather(*(_mends(trials, written, code, slip) for slip in tried)), strict=True
        ):
            if mends:
                yield Candidate(slip.title, written.patch(slip.splices))


async def removed(trials: Trials, specs: Sequence[ResolvedSpec]) -> Candidate:
    files = await trials.files_of(spec.declaration for spec in specs)
    spans: dict[str, list[tuple[int, int]]] = {path: [] for path in files}
    for declaration in sorted((spec.declaration for spec in specs), key=lambda found: found.line):
        file, earlier = files[declaration.file], spans[declaration.file]
        command = file.command_at(declaration.line)
        start, end = line_start(file.text, command.start), line_end(file.text, command.end)
        follows = earlier and not file.text[earlier[-1][1] : start].strip()
        earlier.append((earlier.pop()[0] if follows else start, end))
    splices = tuple((path, removal(files[path].text, *span)) for path in files for span in spans[path])
    gone = {last_part(spec.lean_name) for spec in specs}
    splices += tuple((path, splice) for path, file in files.items() for splice in _unexported(file, gone))
    title = f"Remove `{specs[0].name}`" if len(specs) == 1 else f"Remove {counted(len(specs), 'spec')}"
    return Candidate(title, Patch(splices, removed=tuple(spec.name for spec in specs)))


def _unexported(file: ParsedFile, names: set[str]) -> Iterator[Splice]:
    for command in (command for command in file.commands if command.kind == "export"):
        exported = code_tokens(file.text[command.start : command.end])[3:-1]
        if all(token.text in names for token in exported):
            yield removal(file.text, line_start(file.text, command.start), line_end(file.text, command.end))
            continue
        for token in (token for token in exported if token.text in names):
            end = command.start + token.end
            yield Splice(command.start + token.start, end + file.text.startswith(" ", end), "")
