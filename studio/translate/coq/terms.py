"""Gallina's terms as Lean's. The two are close enough for Lean to infer what the source leaves out."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from studio.folders import bundled
from studio.task.source_text import unused_name
from studio.translate import form as f
from studio.translate.bench import Bench
from studio.translate.parsing import ABSENT, Expr
from studio.translate.printer import Printer
from studio.translate.quoting import field_name, lean_word, reserved_names
from studio.translate.refusal import RefusalError

_OPERATORS = {"->": "→", "<->": "↔", "\\/": "∨", "/\\": "∧", "<>": "≠", "<=": "≤", ">=": "≥"}
_DIVIDING = {"/": ("/", "div"), "mod": ("%", "mod"), "^": ("^", "pow")}
_DECISIONS = {"left": "true", "right": "false"}
_ARGUMENTS = [f.Name(f"x{at}'") for at in range(1, 10)]


@dataclass(frozen=True)
class Parameter:
    binder: Expr
    is_given: bool  # Coq's users write it
    is_passed: bool  # Lean's users do


@dataclass(frozen=True)
class Known:
    """A drafted name, with its leading parameters."""

    term: f.Term
    parameters: Sequence[Parameter] = ()
    kind: str = ""  # `type`, `constructor` or `field`


@cache
def _standard() -> dict[str, tuple[int, str]]:
    lines = (bundled("resources") / "preludes" / "coq-names.txt").read_text("utf-8").splitlines()
    return {
        name: (int(count), text)
        for line in lines
        if line and line[0] != "#"
        for name, count, text in [line.split(" ", 2)]
    }


def decided_type(node: Expr) -> Expr | None:
    """The `A` of `forall a b : A, {a = b} + {a <> b}`."""
    if (
        node.op == "forall"
        and len(node.args) == 3
        and [each.op for each in node.args[2].args] == ["decided", "decided"]
    ):
        claim = node.args[2].args[0].args[0]
        if claim.text == "=" and {each.text for each in claim.args} == {each.text for each in node.args[:2]}:
            return node.args[0].args[0]
    return None


class Terms:
    def __init__(
        self,
        bench: Bench,
        meaning: Callable[[str], Known | None],
        section: Sequence[Expr],
        *,
        counts_in_z: bool,
        has_z: bool,
    ) -> None:
        self._bench, self._meaning, self._section = bench, meaning, section
        self._counts_in_z, self._has_z = counts_in_z, has_z
        self._locals: dict[str, f.Name | None] = {}  # None for one that decides equality
        self.used: set[Expr] = set()  # of the section's variables
        self.names_types = False  # whether to spell out the section's types, where Lean cannot infer them
        self.own: dict[str, Known] = {}
        self._of_name: dict[str, tuple[Expr, f.Name | None]] = {}
        self.of_section: dict[Expr, f.Binder] = {}
        for each in (each for each in section if decided_type(each.args[0]) or not self.is_claim(each.args[0])):
            self.of_section[each] = self.binder(each)
            self._of_name[each.text] = each, self._locals[each.text]
        self.used = set()

    @contextmanager
    def nested(self) -> Iterator[None]:
        outer = dict(self._locals)
        try:
            yield
        finally:
            self._locals = outer

    def bind(self, name: str) -> f.Name:
        wanted = name if re.fullmatch(r"[A-Z]\d?", name) else lean_word(name.rstrip("'")) + "'" * name.endswith("'")
        while wanted in reserved_names() or wanted == "member" or self._bench.is_taken(wanted):
            wanted += "'"
        made = (
            f.WILDCARD
            if name == "_"
            else f.Name(unused_name(wanted, {each.text for each in self._locals.values() if each}))
        )
        self._locals[name] = self._locals[f" {len(self._locals)}"] = made
        return made

    def binder(self, node: Expr, *, is_implicit: bool = False) -> f.Binder:
        if node.args[0] is not ABSENT and (compared := decided_type(node.args[0])):
            made = f.Binder("", f.Type("DecidableEq", (self.type(compared),)), "[]")
            self._locals[node.text] = None
            return made
        type_ = f.HOLE if node.args[0] is ABSENT else self.type(node.args[0])
        return f.Binder(self.bind(node.text).text, type_, "{}" if is_implicit else "()")

    def type(self, node: Expr) -> f.Type:
        if node.op == "binary" and node.text in ("*", "->"):
            return f.Type("×" if node.text == "*" else "→", tuple(map(self.type, node.args)))
        return _as_type(self.term(node, in_type=True))

    def is_claim(self, node: Expr) -> bool:
        """Whether a binder's type is plainly a proposition."""
        if node.op in ("forall", "exists") or (node.op, node.text) == ("binary", "->"):
            return node.op == "exists" or self.is_claim(node.args[-1])
        is_relation = node.op in ("binary", "unary") and node.text not in ("*", "+")
        return is_relation or (
            node.op == "call"
            and node.args[0].text not in ("list", "option", "prod")
            and not self._is_type(node.args[0].text)
        )

    def _is_type(self, name: str) -> bool:
        known = None if name in self._locals else self._meaning(name)
        return known is not None and known.kind == "type"

    def term(self, node: Expr, *, in_type: bool = False) -> f.Term:
        try:
            return self._term(node, in_type)
        except RefusalError as error:
            raise error.at(node.line) from None

    def _term(self, node: Expr, in_type: bool) -> f.Term:
        match node.op:
            case "number":
                return f.Number(int(node.text))
            case "name" | "explicit":
                return self._applied(node, (), in_type)
            case "call":
                return self._applied(node.args[0], node.args[1:], in_type)
            case "field":
                return f.idiom(f"$0.{field_name(node.text.rpartition('.')[2])}", self.term(node.args[0]))
            case "record":
                return f.Record(tuple((field_name(each.text), self.term(each.args[0])) for each in node.args))
            case "pair" | "list":
                return f.Bracketed("()" if node.op == "pair" else "[]", tuple(map(self.term, node.args)))
            case "typed":
                return f.Ascribed(self.term(node.args[0]), self.type(node.args[1]))
            case "scoped" if node.text in ("Z", "nat", "type", "bool", "list"):
                outer, self._counts_in_z = (
                    self._counts_in_z,
                    {"Z": True, "nat": False}.get(node.text, self._counts_in_z),
                )
                inner, self._counts_in_z = self.term(node.args[0], in_type=node.text == "type"), outer
                return f.Ascribed(inner, f.INT) if node.text == "Z" and not f.is_anchored(inner) else inner
            case "unary":
                inner = self.term(node.args[0])
                return f.Prefix("¬", inner) if node.text == "~" else f.Prefix("-", inner)
            case "binary":
                return f.TypeTerm(self.type(node)) if in_type and node.text == "*" else self._binary(node)
            case "if":
                return f.If(*map(self.term, node.args))
            case "forall" | "exists" | "fun" | "let" | "match":
                with self.nested():
                    return self._match(node) if node.op == "match" else self._binding(node)
        raise RefusalError(
            "a type that carries a proof is not drafted"
            if node.op == "decided"
            else f"numbers of `{node.text}` are not drafted"
        )

    def _binary(self, node: Expr) -> f.Term:
        left, right = map(self.term, node.args)
        operator = node.text
        if (
            self._counts_in_z
            and operator not in ("::", "++")
            and not (f.is_anchored(left) or f.is_anchored(right))
            and (operator in _DIVIDING or operator[0] in "=<>")
        ):
            left = f.Ascribed(left, f.INT)
        if operator in _DIVIDING:
            own, name = _DIVIDING[operator]
            return f.applied(f"Coq.Arithmetic.{name}", left, right) if self._has_z else f.Infix(own, left, right)
        if operator.endswith("?"):
            return f.applied("decide", f.Infix(_OPERATORS.get(operator[:-1], operator[:-1]), left, right))
        return f.Infix(_OPERATORS.get(operator, operator), left, right)

    def _binding(self, node: Expr) -> f.Term:
        if node.op == "let":
            value = self.term(node.args[0])
            value = (
                f.Ascribed(value, f.INT)
                if self._counts_in_z and isinstance(value, f.Number | f.Infix) and not f.is_anchored(value)
                else value
            )
            return f.Let(self.bind(node.text), f.HOLE, value, self.term(node.args[1]))
        *written, body = node.args
        if node.op == "fun":
            binders = [self.binder(each) for each in written]
            return f.Function(
                tuple(
                    f.Name(each.name) if each.type == f.HOLE else f.Ascribed(f.Name(each.name), each.type)
                    for each in binders
                ),
                self.term(body),
            )
        return self.quantified("∀" if node.op == "forall" else "∃", written, lambda: self.term(body))

    def quantified(self, quantifier: str, written: Sequence[Expr], body: Callable[[], f.Term]) -> f.Term:
        """A hypothesis becomes a premise."""
        if not written:
            return body()
        first, *rest = written
        if (
            quantifier == "∀"
            and first.args[0] is not ABSENT
            and not decided_type(first.args[0])
            and self.is_claim(first.args[0])
        ):
            return f.Infix("→", self.term(first.args[0]), self.quantified(quantifier, rest, body))
        binder = self.of_section.get(first) or self.binder(first)
        inner = self.quantified(quantifier, rest, body)
        if isinstance(inner, f.Quantified) and inner.quantifier == quantifier:
            return f.Quantified(quantifier, (binder, *inner.binders), inner.body)
        return f.Quantified(quantifier, (binder,), inner)

    def _applied(self, head: Expr, given: Sequence[Expr], in_type: bool) -> f.Term:
        name = head.text
        if head.op not in ("name", "explicit"):
            return f.applied(self.term(head), *map(self.term, given))
        if name == "_":
            return f.WILDCARD
        if name in self._locals:
            return self._local(name, [self.term(each) for each in given])
        if known := self.own.get(name) or self._meaning(name):
            return self._known(known, given, is_explicit=head.op == "explicit", in_type=in_type)
        count, template = _standard().get(name) or _standard().get(name.removeprefix("List.")) or (-1, "")
        if count < 0 or head.op == "explicit":
            raise RefusalError(f"`{name}` is not in the source, or is not drafted")
        terms = [
            self.term(each, in_type=in_type)
            if f"${at}" in template or f"@{at}" in template or at >= count
            else self._dropped(each)
            for at, each in enumerate(given)
        ]
        missing = _ARGUMENTS[: max(count - len(terms), 0)]
        whole = f.applied(_filled(template, [*terms, *missing][:count]), *terms[count:])
        return f.Function(tuple(missing), whole) if missing else whole

    def _dropped(self, node: Expr) -> f.Term:
        """It only decides equality, and Lean must have the means to."""
        for name in node.names & self._locals.keys():
            self._local(name, [])
        return f.WILDCARD

    def _local(self, name: str, given: Sequence[f.Term]) -> f.Term:
        term = self._locals[name]
        if name in self._of_name and term is self._of_name[name][1]:
            self.used.add(self._of_name[name][0])
        if term:
            return f.applied(term, *given)
        missing = _ARGUMENTS[: 2 - len(given)]
        test = f.applied("decide", f.Infix("=", *[*given, *missing][:2]))
        return f.Function(tuple(missing), test) if missing else test

    def _known(self, known: Known, given: Sequence[Expr], *, is_explicit: bool, in_type: bool) -> f.Term:
        left, terms = list(given), list[f.Term]()
        for parameter in known.parameters:
            if parameter.binder in self._section:  # inside its section, it is not written
                self.used.add(parameter.binder)
                own = self.of_section[parameter.binder].name
                is_named = self.names_types and _is_sort(parameter.binder)
                terms += [f.Name(own)] if parameter.is_passed else [f.idiom(f"({own} := @0)", f.Name(own))] * is_named
            elif not (parameter.is_given or is_explicit):
                terms += [f.WILDCARD] if parameter.is_passed else []
            elif not left:
                break
            else:
                term = (
                    self.term(left.pop(0), in_type=in_type or _is_sort(parameter.binder))
                    if parameter.is_passed
                    else self._dropped(left.pop(0))
                )
                terms += [term] if parameter.is_passed else []
        return f.applied(known.term, *terms, *(self.term(each, in_type=in_type) for each in left))

    def _match(self, node: Expr) -> f.Term:
        subjects, arms = tuple(map(self.term, node.args[0].args)), []
        for case in node.args[1:]:
            with self.nested():
                arms.append((tuple(map(self._pattern, case.args[0].args)), self.term(case.args[1])))
        bodies = dict(arms)
        if set(bodies) == {(f.Name("true"),), (f.Name("false"),)}:
            test = (
                subjects[0].arguments[0]
                if isinstance(subjects[0], f.Apply) and subjects[0].function == f.Name("decide")
                else subjects[0]
            )
            return f.If(test, bodies[f.Name("true"),], bodies[f.Name("false"),])
        return f.Match(subjects, tuple(arms))

    def _pattern(self, node: Expr) -> f.Term:
        head, given = (node.args[0], node.args[1:]) if node.op == "call" else (node, ())
        if head.op != "name":
            parts = tuple(map(self._pattern, node.args))
            if node.op in ("pair", "list") or node.text == "::":
                return (
                    f.Infix("::", *parts)
                    if node.text == "::"
                    else f.Bracketed("()" if node.op == "pair" else "[]", parts)
                )
            return parts[0] if node.op == "scoped" else self.term(node)
        if head.text in _DECISIONS and given:
            return f.Name(_DECISIONS[head.text])
        known = self._meaning(head.text) if given or head.text not in self._locals else None
        if known and known.kind == "constructor":
            skipped = sum(each.is_given and each.binder not in self._section for each in known.parameters)
            return f.applied(known.term, *map(self._pattern, given[skipped:]))
        if head.text in ("O", "S", "nil", "cons", "None", "Some", "pair", "true", "false", "tt", "Eq", "Lt", "Gt"):
            return _filled(_standard()[head.text][1], list(map(self._pattern, given)))
        if given:
            raise RefusalError(f"the constructor `{head.text}` is not drafted")
        return self.bind(head.text)


def _is_sort(binder: Expr) -> bool:
    return binder.args[0].text in ("Type", "Set")


def _filled(template: str, terms: Sequence[f.Term]) -> f.Term:
    if infix := re.fullmatch(r"\$0 ([^\w\s=]+|=) (\$1|1)", template):
        return f.Infix(infix[1], terms[0], terms[1] if infix[2] == "$1" else f.Number(1))
    if re.fullmatch(r"[\w.?']+( \$\d)*", template):
        head, *places = template.split()
        return f.Number(0) if head == "0" else f.applied(head, *(terms[int(each[1])] for each in places))
    return f.Idiom(template, tuple(terms)) if terms else f.Bracketed(template, ())


def _as_type(term: f.Term) -> f.Type:
    match term:
        case f.TypeTerm(type_):
            return type_
        case f.Name(name) | f.Reference(name):
            return f.Type(name)
        case f.Apply(f.Name(name) | f.Reference(name), arguments):
            return f.Type(name, tuple(map(_as_type, arguments)))
        case f.Infix("×" | "→" as operator, left, right):
            return f.Type(operator, (_as_type(left), _as_type(right)))
    if f.mentioned(term):
        raise RefusalError("a type that depends on a value is not drafted")
    return f.Type(f"({' '.join(Printer().text(term).split())})")
