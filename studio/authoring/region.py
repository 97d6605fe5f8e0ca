"""Move declarations into a slot that the solver may edit, and that codeproof mode empties."""

from collections.abc import Iterator

from studio.authoring.file_slots import slot_offsets, with_imports_slot
from studio.authoring.originals import Original, anchor_before, with_original
from studio.authoring.outline import LeanCommand, Outline, Span
from studio.authoring.workbench import Near, Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.edit import Edit, Splice, spliced
from studio.task.markers import Slot, read_markup, slot_text
from studio.task.model import Task
from studio.task.source_text import line_end, line_start, removal, terminated

_SCOPE_CHANGES = {"namespace": 1, "section": 1, "end": -1}


def mark_helper(task: Task, job: Job, *, name: str, api: str | None = None, near: Near = None) -> Edit:
    return helper_edit(Workbench(task, job), name, near, api)


def helper_edit(workbench: Workbench, name: str, near: Near, api: str | None = None) -> Edit:
    task, target = workbench.task, workbench.locate(name, near)
    _require_impl_file(task, target.outline.file, target.line)
    owners: list[str | None] = [api] if api else [*_sole_user(task, target.outline, target.command), None]
    return _move(workbench, target.outline, [target.command], owners)


def mark_region(
    task: Task, job: Job, *, file: str, first: int, last: int, api: str | None = None, widen: bool = False
) -> Edit:
    """Put lines into a helper slot. A declaration that they only touch is an error, or with `widen` is taken whole."""
    _require_impl_file(task, file, first)
    workbench = Workbench(task, job)
    outline = workbench.outline(file)
    commands = [
        other
        for other in outline.commands
        if outline.line(other.span.start) <= last and first <= outline.line(other.span.end)
    ]
    if not commands or first > last:
        raise InputError(f"there is no declaration on lines {first} to {last}", file, first)
    for command in () if widen else (commands[0], commands[-1]):
        start = outline.line(command.definitions[0].keyword_span.start if command.definitions else command.span.start)
        end = outline.line(command.span.end)
        if start < first or end > last:
            raise InputError(
                f"the region cuts through the declaration on lines {start} to {end}; take all of it", file, start
            )
    return _move(workbench, outline, commands, [api])


def _require_impl_file(task: Task, file: str, line: int) -> None:
    if file not in task.manifest.impl_files or file not in task.documents:
        raise InputError("only the Impl files that the manifest lists have editable regions", file, line)


def _sole_user(task: Task, outline: Outline, helper: LeanCommand) -> list[str]:
    """The API whose slots hold every use of a helper, if there is one."""
    names = {definition.name for definition in helper.definitions}
    markup = task.markup(outline.file)
    uses = [
        use
        for command in outline.commands
        if command is not helper
        for use in command.references
        if use.constant in names
    ]
    owners = {slot.name if (slot := markup.slot_at(outline.line(use.span.start))) else None for use in uses}
    return [owner for owner in owners if owner] if len(owners) == 1 else []


def _move(workbench: Workbench, outline: Outline, commands: list[LeanCommand], owners: list[str | None]) -> Edit:
    """`owners` are the APIs whose `code_aux` to try, with None for `global_aux`."""
    task = workbench.task
    block = Span(_with_leading_comments(outline, commands[0]), commands[-1].lines.end)
    names = [definition.name for command in commands for definition in command.definitions]
    _require_movable(workbench, outline, commands, block, owners[0])
    text = block.of(outline.text)
    kept = Original(outline.file, text, text, anchor_before(outline, commands[0]))
    candidates = (
        task.with_texts({outline.file: with_imports_slot(version)})
        for owner in owners
        for version in _versions(task, outline, block, commands[0].namespace, owner)
    )
    subject = ", ".join(name.rpartition(".")[2] for name in names) or "the lines"
    marked = workbench.first_that_builds(candidates, f"move {subject} into a slot")
    return task.edit_to(
        with_original(marked, names[0], kept) if len(names) == 1 else marked, f"Make {subject} editable"
    )


def _with_leading_comments(outline: Outline, command: LeanCommand) -> int:
    """A comment right above a helper would otherwise stay behind and describe it to the solver."""
    start = command.lines.start
    while start > 0:
        above = outline.text[line_start(outline.text, start - 1) : start]
        if not above.lstrip().startswith("--") or read_markup(above).markers:
            break
        start -= len(above)
    return start


def _require_movable(
    workbench: Workbench, outline: Outline, commands: list[LeanCommand], block: Span, owner: str | None
) -> None:
    file, line = outline.file, outline.line(commands[0].span.start)
    markup = workbench.task.markup(file)
    if markup.problems:
        raise InputError(f"mend this marker first: {markup.problems[0].message}", file, markup.problems[0].marker.line)
    if owner and not markup.find("code_aux", owner):
        raise InputError(f"`{owner}` is not an API of this file", file, line)
    if inner := read_markup(block.of(outline.text)).markers:
        raise InputError(f"this reaches into the slot `{inner[0].label}`, and slots cannot nest", file, line)
    slot = markup.slot_at(line)
    if slot and (slot.key == "code" or slot.name == owner):
        raise InputError(f"this is in the slot `{slot.label}` already", file, line)
    depth = 0
    for command in commands:
        depth += _SCOPE_CHANGES.get(command.kind, 0)
        if depth < 0 or (depth and command is commands[-1]):
            raise InputError("a region must close the namespaces and sections that it opens, and no others", file, line)
    moved = {definition.name for command in commands for definition in command.definitions}
    signatures = [api.sig for _, api in workbench.manifest.apis if api.sig]
    for command in outline.commands:
        for signature in (
            definition for definition in command.definitions if any(map(definition.is_called, signatures))
        ):
            if command in commands or any(use.constant in moved for use in command.references):
                raise InputError(f"the signature `{signature.name}` needs this, so it has to stay frozen", file, line)


def _versions(task: Task, outline: Outline, block: Span, namespace: str, owner: str | None) -> Iterator[str]:
    """Bring the block to the slot, or the slot to the block."""
    text, body = outline.text, terminated(block.of(outline.text))
    markup = task.markup(outline.file)
    slot = markup.find("code_aux", owner) if owner else markup.find("global_aux")
    if slot is None:
        yield spliced(text, [Splice(*block, slot_text("global_aux", None, body))])
        return
    start, end = slot_offsets(text, slot)
    held, comes_first = slot.body(text), block.start < start
    slot_namespace = outline.namespace_at(start)
    to_slot = to_block = None
    placed = _in_namespace(body, namespace, slot_namespace)
    if placed is not None and not _would_pass_a_use(outline, block, Span(start, end)):
        to_slot = spliced(
            text, [_taking_out(text, block), Splice(start, end, _filled(slot, placed, held, comes_first))]
        )
    if (carried := _in_namespace(held, slot_namespace, namespace)) is not None and not markup.slot_at(
        outline.line(block.start)
    ):
        to_block = spliced(text, [removal(text, start, end), Splice(*block, _filled(slot, body, carried, comes_first))])
    # An empty `global_aux` is only a placeholder, and can as well stand where the first helper does.
    order = (to_block, to_slot) if owner is None and comes_first and not held.strip() else (to_slot, to_block)
    yield from filter(None, order)


def _would_pass_a_use(outline: Outline, block: Span, slot: Span) -> bool:
    """Whether taking a block to a slot would put a declaration after one that uses it."""
    gap = Span(min(block.end, slot.end), max(block.start, slot.start))
    moved, passed = ([command for command in outline.commands if span.holds(command.span)] for span in (block, gap))
    earlier, later = (moved, passed) if block.start < slot.start else (passed, moved)
    return any(user.uses(used) for user in later for used in earlier)


def _taking_out(text: str, block: Span) -> Splice:
    if read_markup(text[block.end : line_end(text, block.end)]).markers and text.endswith("\n\n", 0, block.start):
        return Splice(block.start - 1, block.end, "")
    return removal(text, *block)


def _filled(slot: Slot, added: str, held: str, added_first: bool) -> str:
    parts = [part for part in ([added, held] if added_first else [held, added]) if part.strip()]
    return slot_text(slot.key, slot.name, "\n".join(parts))


def _in_namespace(body: str, own: str, surrounding: str) -> str | None:
    """The text that declares the same names inside another namespace, if there is such a text."""
    if own == surrounding or not body.strip():
        return body
    if surrounding and not own.startswith(surrounding + "."):
        return None
    inner = own.removeprefix(surrounding + ".") if surrounding else own
    return f"namespace {inner}\n\n{body}\nend {inner}\n"
