"""Small edits that undo a slip of the pen, in a statement or in code. Most will not help; testing tells which do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from studio.repairs.syntax import ARROWS, Node, bound_names
from studio.task.edit import Splice

_SHOWN = 40
_ORDERS = {"<": ("≤",), "≤": ("<",), "<=": ("<",), ">": ("≥",), "≥": (">",), ">=": (">",)}
_IN_STATEMENTS = _ORDERS | {"∧": ("→",), "→": ("∧",), "≠": ("=",), "+": ("-",), "-": ("+",)}
_LOOSER = {"∧": ("∨",), "↔": ("→",), "=": ("≤", "≥")}
_TIGHTER = {"≤": ("<", "="), "≥": (">", "="), "∨": ("∧",), "→": ("↔", "∧")}
_IN_CODE = {
    **{"<": ("≤", ">"), "≤": ("<", "≥"), "<=": ("<", "≥"), ">": ("≥", "<"), "≥": (">", "≤"), ">=": (">", "≤")},
    **{
        "=": ("≠", "≤"),
        "≠": ("=",),
        "==": ("!=",),
        "!=": ("==",),
        "&&": ("||",),
        "||": ("&&",),
        "∧": ("∨",),
        "∨": ("∧",),
    },
    **{"+": ("-", "*"), "-": ("+",), "*": ("+",), "/": ("%",), "%": ("/",), "&&&": ("|||",), "|||": ("&&&", "^^^")},
    **{"<<<": (">>>",), ">>>": ("<<<",)},
}
_PAIRS = (
    *(("max", "min"), ("true", "false"), ("foldl", "foldr"), ("take", "drop"), ("all", "any"), ("fst", "snd")),
    *(("takeWhile", "dropWhile"), ("head?", "getLast?"), ("headD", "getLastD"), ("tail", "dropLast"), ("1", "2")),
)
_OPPOSITES = {word: other for pair in _PAIRS for word, other in (pair, pair[::-1])}
_CONNECTIVES = (*ARROWS, "↔", "∧", "∨")
_ARITHMETIC = ("+", "-", "*", "/", "%")
_BINDING = ("basicFun", "letIdDecl", "letPatDecl", "matchAlt", "doForDecl")


@dataclass(frozen=True)
class Slip:
    title: str
    splices: tuple[Splice, ...]


def shown(text: str) -> str:
    plain = " ".join(text.split())
    return f"`{plain if len(plain) <= _SHOWN else plain[: _SHOWN - 1] + '…'}`"


def _instead(whole: Node, *splices: Splice) -> Slip:
    return Slip(f"Write {shown(whole.edited(splices))} for {shown(whole.text)}", splices)


def _operators(term: Node, others: Mapping[str, tuple[str, ...]]) -> Iterator[Slip]:
    for node in term.walk():
        for other in others.get(node.operator or "", ()):
            splice = node.children[1].replaced_by(other)
            title = f"Write `{other}` for `{node.operator}` after {shown(node.children[0].text)}"
            yield _instead(node, splice) if len(node.text) <= _SHOWN else Slip(title, (splice,))


def _numbers(term: Node, steps: Iterable[int] = (1, -1)) -> Iterator[Slip]:
    for parent in term.walk():
        for node in parent.children:
            if node.kind == "num" and node.text.isdecimal():
                values = (int(node.text) + step for step in steps)
                yield from (_instead(parent, node.replaced_by(str(value))) for value in values if value >= 0)


def _bracketed(start: int, end: int) -> tuple[Splice, Splice]:
    return Splice(start, start, "("), Splice(end, end, ")")


def brackets(statement: Node) -> Iterator[Slip]:
    """Other ways to group what stands without brackets, as `a → (b ↔ c)` for `a → b ↔ c`."""
    for node in statement.walk():
        family = next((ops for ops in (_CONNECTIVES, _ARITHMETIC) if node.operator in ops), ())
        if not family:
            continue
        left, _, right = node.children
        groups, inner = list[tuple[Splice, Splice]](), left
        while inner.operator in family:
            inner = inner.children[2]
            groups.insert(0, _bracketed(inner.start, right.end))
        if right.operator in family and not (node.operator in ARROWS and right.operator in ARROWS):
            groups.append(_bracketed(left.start, right.children[0].end))
        for group in groups:
            yield Slip(f"Put brackets around {shown(node.source[group[0].start : group[1].start])}", group)
        # `a → b ∧ c → d` is read as `a → (b ∧ c) → d`.
        if node.operator in ARROWS and right.operator in ARROWS and right.children[0].operator == "∧":
            first, _, second = right.children[0].children
            both = (*_bracketed(left.start, first.end), *_bracketed(second.start, right.end))
            yield Slip("Put brackets around each of the two implications", both)


def in_statement(statement: Node) -> Iterator[Slip]:
    yield from _operators(statement, _IN_STATEMENTS)
    yield from _numbers(statement)


def looser(statement: Node) -> Iterator[Slip]:
    return _operators(statement, _LOOSER)


def premises(statement: Node) -> Iterator[Node]:
    """The implications in a statement."""
    return (node for node in statement.walk() if node.operator in ARROWS and node.kind == "arrow")


def without_a_premise(statement: Node) -> Iterator[Slip]:
    for arrow in premises(statement):
        premise, _, rest = arrow.children
        yield Slip(f"Drop the premise {shown(premise.text)}", (Splice(premise.start, rest.start, ""),))


def in_premises(statement: Node) -> Iterator[Slip]:
    for arrow in premises(statement):
        yield from _operators(arrow.children[0], _ORDERS | {"∧": ("∨",), "=": ("≠",), "≠": ("=",)})
        yield from _numbers(arrow.children[0])


def made_strict(statement: Node, wanted: str) -> Slip | None:
    """The edit that turns a premise into `wanted`, if they differ only at their bound."""
    for premise in (arrow.children[0].bare for arrow in premises(statement)):
        if strict := {"≤": "<", "≥": ">"}.get(premise.operator or ""):
            left, operator, right = premise.children
            if wanted == f"{left.text} {strict} {right.text}":
                return _instead(premise, operator.replaced_by(strict))
    return None


def looser_premises(statement: Node) -> Iterator[Slip]:
    for premise in (arrow.children[0] for arrow in premises(statement)):
        if premise.operator in ("<", "≤") and premise.children[0].kind == "num":
            yield from _numbers(premise, [-1])
        else:
            yield from _operators(premise, {"<": ("≤",), ">": ("≥",)})


def short_of_the_end(statement: Node) -> Iterator[Slip]:
    for node in statement.walk():
        if node.operator == "<" and node.children[0].kind == "ident":
            yield _instead(node, node.children[0].replaced_by(f"{node.children[0].text} + 1"))
    yield from _operators(statement, {"≤": ("<",)})


def quantifiers(statement: Node) -> Iterator[Slip]:
    """For a witness that owes nothing to the code."""
    for node in statement.walk():
        inner = node.children[-1].bare if node.children else node
        if node.keyword == "∃" and inner.operator in ARROWS:
            yield Slip("Write `∧` for the `→` after `∃`", (inner.children[1].replaced_by("∧"),))
        if node.keyword == "∀" and inner.keyword == "∃":
            head = node.source[inner.start : inner.children[-1].start].strip()
            moved = (Splice(node.start, node.start, f"{head} "), Splice(inner.start, inner.children[-1].start, ""))
            yield Slip(f"Choose {shown(head.rstrip(','))} before the input", moved)


def tighter(statement: Node) -> Iterator[Slip]:
    """Edits to a statement's conclusion that ask for more."""
    last = statement
    while last.body and last.body.body:
        last = last.body
    if last.operator in ARROWS:
        premise, _, conclusion = last.children
        both = f"({premise.text} ↔ {conclusion.text})"
        yield Slip(f"Ask for the converse of {shown(premise.text + ' → …')} too", (last.replaced_by(both),))
    yield from _operators(last.body or last, _TIGHTER)


def local_names(definition: Node) -> list[str]:
    names = bound_names(binder for binder in definition.binders if binder.kind == "explicitBinder")
    for node in definition.walk():
        if node.kind in _BINDING:
            parts = [part.text for part in node.children]
            end = min((parts.index(mark) for mark in ("=>", "↦", ":=", "in") if mark in parts), default=0)
            names += bound_names(node.children[:end])
    return [name for name in dict.fromkeys(names) if "." not in name and name not in ("some", "none")]


def in_code(definition: Node) -> Iterator[Slip]:
    """The likeliest first. Many will not have the right type."""
    if (code := definition.value) is None:
        return
    names = local_names(definition)
    inside = [
        (parent, node) for parent in (definition, *code.walk()) for node in parent.children if node.start >= code.start
    ]
    yield from _operators(code, _IN_CODE)
    yield from _numbers(code)
    for parent, node in inside:
        owner, dot, word = node.text.rpartition(".")
        if node.kind in ("ident", "fieldIdx") and word in _OPPOSITES:
            yield _instead(parent, node.replaced_by(owner + dot + _OPPOSITES[word]))
        if node.kind == "num" and parent.kind == "app" and "fold" in parent.children[0].text:
            starts = [f"({name}.headD {node.text})" for name in names] + [
                f"({name}.getD 0 {node.text})" for name in names
            ]
            yield from (_instead(parent, node.replaced_by(start)) for start in starts)
        if node.kind == "num" and parent.kind == "app" and len(node.text) > 1:  # fuel that runs out
            sizes = [f"({name}{size} + 1)" for size in (".length", ".size", "") for name in names[:3]]
            yield from (_instead(parent, node.replaced_by(size)) for size in sizes)
    for node in code.walk():
        if node.operator in ("++", "-", "/"):
            left, _, right = node.children
            yield _instead(node, left.replaced_by(right.text), right.replaced_by(left.text))
        if node.operator in ("+", "-") and node.children[2].text == "1":
            yield _instead(node, node.replaced_by(node.children[0].text))
        if node.keyword == "if" and len(node.children) == 6:
            yes, no = node.children[3], node.children[5]
            yield Slip(f"Swap the branches of {shown(node.text)}", (yes.replaced_by(no.text), no.replaced_by(yes.text)))
    uses = [(parent, node) for parent, node in inside if node.text in names and parent.kind not in _BINDING]
    for parent, node in uses:
        others = [f"({node.text} + 1)", f"({node.text} - 1)", f"{node.text}.reverse"]
        yield from (_instead(parent, node.replaced_by(other)) for other in (*names[:6], *others) if other != node.text)
