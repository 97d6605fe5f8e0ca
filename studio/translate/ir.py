"""The typed intermediate form that every language is drafted into. Each binder and definition has a type."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar, dataclass_transform

N = TypeVar("N")


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Node:
    """Every subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class LeanType(Node):
    """`×` and `→` take any number of arguments."""

    name: str
    arguments: tuple[LeanType, ...] = ()


INT, NAT, BOOL, PROP, CHAR, STRING, UNIT = map(LeanType, ("Int", "Nat", "Bool", "Prop", "Char", "String", "Unit"))
SORT, HOLE = LeanType("Type"), LeanType("_")


def list_of(item: LeanType) -> LeanType:
    return LeanType("List", (item,))


def product(parts: Sequence[LeanType]) -> LeanType:
    return parts[0] if len(parts) == 1 else LeanType("×", tuple(parts)) if parts else UNIT


def function_type(parameters: Sequence[LeanType], result: LeanType) -> LeanType:
    return LeanType("→", (*parameters, result)) if parameters else result


class Binder(Node):
    name: str  # empty for an instance
    type: LeanType
    brackets: str = "()"


class Term(Node):
    pass


class Name(Term):
    """A variable, or something of Lean's or the prelude's."""

    text: str


class Const(Term):
    """A drafted declaration. In a spec, an API is reached through `impl`."""

    name: str


class Number(Term):
    value: int


class Text(Term):
    value: str
    is_char: bool = False


class TypeTerm(Term):
    type: LeanType


class Apply(Term):
    function: Term
    arguments: tuple[Term, ...]


class Idiom(Term):
    """Lean text with `$0`, `$1`… for terms that stand as arguments, and `@0`… for terms that stand alone."""

    template: str
    terms: tuple[Term, ...]


class Infix(Term):
    operator: str
    left: Term
    right: Term


class Prefix(Term):
    operator: str
    operand: Term


class Bracketed(Term):
    """A tuple, a list or an anonymous constructor."""

    brackets: str
    items: tuple[Term, ...]


class Record(Term):
    fields: tuple[tuple[str, Term], ...]
    base: Term | None = None


class Ascribed(Term):
    term: Term
    type: LeanType


class Lambda(Term):
    patterns: tuple[Term, ...]
    body: Term


class Quantified(Term):
    quantifier: str
    binders: tuple[Binder, ...]
    body: Term
    domain: Term | None = None  # follows a quantifier such as `∀ x ∈`


class Let(Term):
    pattern: Term
    type: LeanType
    value: Term
    body: Term


class If(Term):
    condition: Term
    then: Term
    otherwise: Term


class Match(Term):
    subjects: tuple[Term, ...]
    arms: tuple[tuple[tuple[Term, ...], Term], ...]


class Lifted(Term):
    """`(← action)`: it runs before the step of the nearest `Do` that holds it."""

    action: Term


class Matches(Term):
    """`let pattern := value`, as the condition of an `if`."""

    pattern: Term
    value: Term


class Step(Node):
    pass


Block = tuple[Step, ...]


class Do(Term):
    steps: Block
    is_pure: bool = False


class Declare(Step):
    pattern: Term
    type: LeanType
    value: Term
    is_mutable: bool = False


class Assign(Step):
    pattern: Term
    value: Term


class Perform(Step):
    action: Term


class Return(Step):
    value: Term


class Branch(Step):
    condition: Term
    then: Block
    otherwise: Block = ()


class For(Step):
    """It is written only once it is lowered."""

    pattern: Term
    items: Term  # a list
    body: Block
    item: LeanType = HOLE


class Repeat(Step):
    """Runs its body `count` times, unless the body leaves first. It is written only once it is lowered."""

    count: Term  # a `Nat`
    body: Block
    spent: Term | None = None  # what is thrown where the count is mere fuel, and has run out
    counter: Binder | None = None  # which the body does not assign
    start: Term = Number(0)
    step: Term = Number(1)  # of what the body does not assign


class Try(Step):
    body: Block
    handlers: tuple[tuple[str, Block], ...]  # each after its pattern


class Def(Node):
    name: str
    binders: tuple[Binder, ...]
    result: LeanType
    body: Term
    doc: str = ""
    measure: Term | None = None
    keyword: str = "def"


class Constructor(Node):
    name: str
    fields: tuple[Binder, ...]
    conclusion: Term | None = None  # of an inductive predicate: the whole rule


class Inductive(Node):
    name: str
    binders: tuple[Binder, ...]
    constructors: tuple[Constructor, ...]
    doc: str = ""
    deriving: tuple[str, ...] = ()
    is_structure: bool = False
    sort: LeanType | None = None


Declared = Def | Inductive
TRUE, FALSE, NOTHING, WILDCARD = Name("True"), Name("False"), Name("()"), Name("_")
BREAK, CONTINUE = Perform(Name("break")), Perform(Name("continue"))


def idiom(template: str, *terms: Term) -> Term:
    return Idiom(template, terms)


def applied(function: Term | str, *arguments: Term) -> Term:
    head = Name(function) if isinstance(function, str) else function
    return Apply(head, arguments) if arguments else head


def tuple_of(items: Sequence[Term]) -> Term:
    return items[0] if len(items) == 1 else Bracketed("()", tuple(items))


def projection(whole: Term, index: int, count: int) -> Term:
    if isinstance(whole, Bracketed) and whole.brackets == "()" and not has_effects(whole):
        return whole.items[index]
    return idiom("$0" + ".2" * index + (".1" if index < count - 1 else ""), whole) if count > 1 else whole


def joined(operator: str, terms: Sequence[Term], empty: Term = TRUE) -> Term:
    """For an operator that groups to the right."""
    *first, whole = terms or [empty]
    for term in reversed(first):
        whole = Infix(operator, term, whole)
    return whole


def negated(condition: Term) -> Term:
    opposites = {"=": "≠", "≠": "=", "∈": "∉", "∉": "∈"}
    if isinstance(condition, Infix) and condition.operator in opposites:
        return replace(condition, operator=opposites[condition.operator])
    if isinstance(condition, Prefix) and condition.operator == "¬" and isinstance(condition.operand, Infix):
        return condition.operand
    return FALSE if condition == TRUE else TRUE if condition == FALSE else Prefix("¬", condition)


def children(value: object) -> Iterator[Node]:
    for part in value if isinstance(value, tuple) else vars(value).values():
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            yield from children(part)


def nodes(root: Node | tuple[Node, ...]) -> Iterator[Node]:
    pending = list(root) if isinstance(root, tuple) else [root]
    while pending:
        yield (node := pending.pop())
        pending += children(node)


def rewritten(root: N, change: Callable[[Node], Node]) -> N:
    """From the leaves up."""

    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        if isinstance(value, Node):
            return change(type(value)(*(visit(getattr(value, field.name)) for field in fields(value))))
        return value

    result: N = visit(root)
    return result


def has_effects(node: Node) -> bool:
    return isinstance(node, Lifted) or (not isinstance(node, Do) and any(map(has_effects, children(node))))


def mentioned(root: Node) -> set[str]:
    """The names of the declarations and types in it."""
    return {node.name for node in nodes(root) if isinstance(node, Const | LeanType)}


def is_anchored(term: Term) -> bool:
    """Whether Lean can tell its type with no context. A bare numeral would be taken for a `Nat`."""
    match term:
        case Name(text) | Apply(Name(text)) if text.startswith("."):
            return False
        case Number() | Record(base=None) | Name("none" | "default"):
            return False
        case Bracketed("()", items):
            return all(map(is_anchored, items))
        case Bracketed(_, items):
            return any(map(is_anchored, items[:1]))
        case Prefix("-" | "~~~", operand) | Apply(Name("some"), (operand,)) | Infix("^" | "<<<" | ">>>", operand):
            return is_anchored(operand)
        case Infix("+" | "-" | "*" | "/" | "%" | "++" | "&&&" | "|||" | "^^^", left, right):
            return is_anchored(left) or is_anchored(right)
        case If(_, first) | Let(body=first) | Match(arms=((_, first), *_)):
            return is_anchored(first)
    return True


def raises(steps: Block) -> bool:
    return any(isinstance(node, Lifted | Try) or node == Name("throw") for node in nodes(steps))


def pure_term(steps: Block) -> Term:
    """Steps that cannot raise: as a plain term, if they neither loop nor assign."""
    return _plain(steps) or Do(steps, is_pure=True)


def action_term(steps: Block) -> Term:
    match steps:
        case (Return(Lifted(action)),) if not has_effects(action):
            return action
        case (Return(value),) if not has_effects(value):
            return applied("pure", value)
    return Do(steps)


def _plain(steps: Block) -> Term | None:
    match steps:
        case (Return(value), *_):
            return value
        case (Declare(pattern, type_, value, False), *rest):
            return (body := _plain(tuple(rest))) and Let(pattern, type_, value, body)
        case (Branch(condition, then, otherwise), *rest):
            is_scoped = not (rest and any(isinstance(step, Declare) for step in otherwise))
            first, second = _plain(then), _plain((*otherwise, *rest)) if is_scoped else None
            return first and second and If(condition, first, second)
    return None
