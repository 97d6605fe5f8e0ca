"""Turn `partial` definitions and `while` loops into recursion that the kernel can unfold."""

from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import combinations, islice, permutations, product
from textwrap import dedent, indent

from studio.checks.findings import listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.lean.environment import Declaration
from studio.lean.versions import WHILE_LOOP
from studio.repairs.false_specs import batches
from studio.repairs.patch import Candidate, Patch
from studio.repairs.slips import Slip, local_names
from studio.repairs.syntax import Node, bound_names
from studio.repairs.trials import Trials
from studio.task.edit import Splice
from studio.task.source_text import line_start

_SIZES = ("{}", "{}.length", "{}.size", "{}.natAbs")
_MOST_TRIED = 48
_DECREASING = "decreasing_by all_goals first | omega | (simp_wf; omega) | grind"


def _sizes(names: Sequence[str]) -> list[str]:
    return [size.format(name) for size in _SIZES for name in names]


def _fuels(names: Sequence[str]) -> Iterator[str]:
    yield from (f"{size} + 1" for size in _sizes(names))
    yield from (f"{a.format(x)} + {a.format(y)} + 1" for a in _SIZES for x, y in combinations(names, 2))


def _total(definition: Node) -> Iterator[Slip]:
    """The plainest first: Lean's own measure, one that is written out, and then fuel."""
    modifier, code = definition.find("partial"), definition.value
    if modifier is None or code is None:
        return
    plain = Splice(modifier.start, modifier.end + 1, "")
    yield Slip("drop `partial`", (plain,))
    names = bound_names(binder for binder in definition.binders if binder.kind == "explicitBinder")
    gaps = [f"{size.format(high)} + 1 - {low}" for high, low in permutations(names, 2) for size in _SIZES[:3]]
    gaps += [f"({high} + 1 - {low}).toNat" for high, low in permutations(names, 2)]
    for measure in islice([*_sizes(names), *gaps], _MOST_TRIED // 2):
        for proof in ("", f"\n{_DECREASING}"):
            yield Slip(
                f"recurse on `{measure}`", (plain, Splice(code.end, code.end, f"\ntermination_by {measure}{proof}"))
            )
    yield from (
        _with_fuel(definition, code, plain, names, fuel) for fuel in _fuels(names) if code.kind != "declValEqns"
    )


def _with_fuel(definition: Node, code: Node, plain: Splice, names: Sequence[str], fuel: str) -> Slip:
    name, source = definition.name, definition.source
    loop, short = f"{name.text}Fueled", name.text.rpartition(".")[2]
    calls = [node for node in code.walk() if node.kind == "ident" and node.text in (name.text, short)]
    margin = " " * (code.start - line_start(source, code.start))
    body = indent(dedent(margin + code.edited(call.replaced_by(f"{call.text}Fueled fuel") for call in calls)), "    ")
    signature = source[name.end : code.start].rstrip()
    private = "private " if definition.find("private") else ""
    helper = (
        f"{private}def {loop} (fuel : Nat){signature}\n  match fuel with\n  | 0 => default\n  | fuel + 1 =>\n{body}\n\n"
    )
    start = Splice(definition.start, definition.start, helper)
    return Slip(f"count down from `{fuel}`", (start, plain, code.replaced_by(f"{loop} ({fuel}) {' '.join(names)}")))


def _bounded(definition: Node) -> Iterator[Slip]:
    loops = [node for node in definition.walk() if node.keyword == "while" and len(node.children) == 4]
    names = local_names(definition)

    def fuels(loop: Node) -> list[str]:
        tested = [word.partition(".")[0] for word in loop.children[1].words()]
        return list(_fuels([name for name in dict.fromkeys([*tested, *names]) if name in names][:4]))

    for chosen in islice(product(*map(fuels, loops)), _MOST_TRIED) if loops else ():
        splices = []
        for loop, fuel in zip(loops, chosen, strict=True):
            _, condition, _, body = loop.children
            before = loop.source[line_start(loop.source, body.start) : body.start]
            margin = " " * len(before)
            head = f"for _ in [0:{fuel}] do\n{margin}unless {condition.text} do break\n{margin}"
            splices.append(Splice(loop.start, body.start, head))
        yield Slip(f"run at most `{'`, `'.join(chosen)}` rounds", tuple(splices))


async def _first_that_agrees(trials: Trials, changed: Declaration, found: Iterator[Slip]) -> tuple[Slip, Patch] | None:
    reach = trials.environment.reach
    users = [
        it
        for it in trials.elaborated.apis
        if it.declaration and it.field and changed.name in reach([it.declaration.name])
    ]
    slips = {Patch.of(changed.file, *slip.splices): slip for slip in found}
    for batch in batches(slips, 8) if users else ():
        for patch, row in await trials.try_code(users[0], changed, batch, {}):
            if row.input is None:
                return slips[patch], patch
    return None


async def made_total(trials: Trials, specs: Sequence[ResolvedSpec]) -> AsyncIterator[Candidate]:
    support = {
        found for spec in specs for found in spec.support if found.kind == "partial" or WHILE_LOOP in found.once_opaque
    }
    files, patch, done = await trials.files_of(support), Patch(), {}
    for changed in sorted(support, key=lambda found: (found.file, found.line)):
        definition = files[changed.file].command_at(changed.line)
        ways = _total(definition) if changed.kind == "partial" else _bounded(definition)
        if definition not in done and (found := await _first_that_agrees(trials, changed, ways)):
            done[definition] = (changed.display_name, found[0].title)
            patch += found[1]
    if done:
        names, ways_taken = zip(*done.values(), strict=True)
        title = f"Make {listed(list(names), 3)} total: {'; '.join(dict.fromkeys(ways_taken))}"
        yield Candidate(
            title, patch, ("It gave the old code's result on every input that was tested",), changes_reference=True
        )
