"""Apply a line of `verified-calls.txt`."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from studio.folders import bundled
from studio.translate import ir
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.numbers import coerced
from studio.translate.verified.scope import DEFAULT, EQUALITY, Scope, Typed
from studio.translate.verified.sorts import Sort

_LINE = re.compile(r"([^#(]+)\((.*?)\) -> (.+?) = (.+)")
_SAME_AS = {"add": "+", "union": "+", "difference": "-", "intersect": "*", "subset_of": "<=", "is_prefix_of": "<="}
_SAME_AS |= {"disjoint": "!!", "dom": "Keys", "values": "Values", "spec_index": "index", "spec_has": "contains"}
_SAME_AS |= {"Length": "len", "spec_len": "len", "spec_le": "<=", "spec_add": "+", "count": "index", "sub": "-"}
_SAME_AS |= dict.fromkeys(("iter", "into_iter", "as_slice", "to_vec", "deep_view"), "items")


@dataclass(frozen=True)
class LibraryEntry:
    parameters: tuple[Sort, ...]
    result: Sort
    template: str
    needs: tuple[str, ...]


def _pattern(node: ast.expr) -> Sort:
    if not isinstance(node, ast.Subscript):
        return s.variable(name) if (name := ast.unparse(node)).isupper() else Sort(name)
    name, inner = ast.unparse(node.value), node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if data := {"option": s.OPTION, "result": s.RESULT}.get(name):
        return Sort(data.name, tuple(map(_pattern, inner)), data)
    return Sort(name, tuple(map(_pattern, inner)))


@cache
def _entries() -> dict[str, list[LibraryEntry]]:
    found: dict[str, list[LibraryEntry]] = {}
    for line in (bundled("resources") / "preludes" / "verified-calls.txt").read_text("utf-8").splitlines():
        if match := _LINE.fullmatch(line):
            written = ast.parse(f"[{match[3]}, {match[2]}]", mode="eval").body
            assert isinstance(written, ast.List)
            (result, *parameters), (template, *needs) = map(_pattern, written.elts), match[4].split(" ; ")
            found.setdefault(match[1], []).append(LibraryEntry(tuple(parameters), result, template, tuple(needs)))
    return found


def has(name: str, receiver: Sort | None = None) -> bool:
    lines = _entries().get(_SAME_AS.get(name, name), ())
    return any(receiver is None or line.parameters[0].name == s.carrier(receiver).name for line in lines)


def apply(scope: Scope, node: Expr, name: str, given: Sequence[Typed | Expr], types: Sequence[Sort] = ()) -> Typed:
    """The first argument's type chooses the line."""
    is_chosen = bool(given) and isinstance(given[0], Typed)
    first = s.carrier(given[0].sort) if given and isinstance(given[0], Typed) else s.UNIT
    if first.name == "?":
        raise s.UnresolvedError
    lines = _entries().get(_SAME_AS.get(name, name), ())
    entry = next(
        (
            line
            for line in lines
            if len(line.parameters) == len(given) and (not is_chosen or line.parameters[0].name == first.name)
        ),
        None,
    )
    if entry is None:
        raise RefusalError(f"`{name}`{f' on a `{first}`' if is_chosen else ''} cannot be translated yet")
    used = [key for key in "TKV" if any(key in s.variables_in(sort) for sort in (*entry.parameters, entry.result))]
    values = {key: scope.unknown(node, name + key) for key in used} | dict(zip(used, types, strict=False))
    wanted = [s.substituted(parameter, values) for parameter in entry.parameters]
    arguments = [
        arg if isinstance(arg, Typed) else scope.typed(arg, sort) for arg, sort in zip(given, wanted, strict=True)
    ]
    for arg, sort in zip(arguments, wanted, strict=True):
        is_position = scope.is_machine_code and sort == s.NAT and s.resolved(arg.sort).name == "?"
        s.flow(arg.sort, Sort("u64") if is_position else sort)
    terms = [coerced(scope, value, sort) for value, sort in zip(arguments, wanted, strict=True)]
    terms = [
        value
        if sort == s.NAT or (index and f"${index}." not in entry.template and not isinstance(value, ir.Lambda))
        else scope.anchored(value, sort)
        for index, (value, sort) in enumerate(zip(terms, wanted, strict=True))
    ]
    is_decidable = entry.result.name != "claim"
    for need in entry.needs:
        scope.is_classical |= need == "classical"
        if need != "classical":
            scope.need(EQUALITY if need.startswith("eq") else DEFAULT, values[need[-1]])
            is_decidable &= need.startswith("default") or s.has_equality(values[need[-1]])
    infix = re.fullmatch(r"\$(\d) ([^\w\s]+) \$(\d)", entry.template)
    if infix:
        term: ir.Term = ir.Infix(infix[2], terms[int(infix[1])], terms[int(infix[3])])
    else:
        term = ir.Idiom(entry.template, tuple(terms))
    if entry.result.name in ("prop", "claim"):
        return Typed(term, s.BOOL, True, is_decidable)
    result = s.substituted(entry.result, values)
    is_open = not given or entry.template.startswith("fun ")
    return Typed(
        terms[0] if entry.template == "$0" else ir.Ascribed(term, scope.lean_type(result)) if is_open else term, result
    )
