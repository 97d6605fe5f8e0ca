"""Gallina's terms as Lean's. The two are close enough for Lean to infer what the source leaves out."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from studio.folders import bundled
from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.compiler import DraftCompiler
from studio.translate.parsing import ABSENT, Expr
from studio.translate.printer import Printer
from studio.translate.quoting import field_name, lean_word, reserved_names
from studio.translate.refusal import RefusalError

_OPERATORS = {"->": "→", "<->": "↔", "\\/": "∨", "/\\": "∧", "<>": "≠", "<=": "≤", ">=": "≥"}
_DIVIDING = {"/": ("/", "div"), "mod": ("%", "mod"), "^": ("^", "pow")}
_DECISIONS = {"left": "true", "right": "false"}
_ARGUMENTS = [ir.Name(f"x{at}'") for at in range(1, 10)]


@dataclass(frozen=True)
class CoqParameter:
    binder: Expr
    is_given: bool  # Coq's users write it
    is_passed: bool  # Lean's users do


@dataclass(frozen=True)
class Known:
    """A drafted name, with its leading parameters."""

    term: ir.Term
    parameters: Sequence[CoqParameter] = ()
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
    if node.op == "forall" and len(node.args) == 3 and [arg.op for arg in node.args[2].args] == ["decided", "decided"]:
        claim = node.args[2].args[0].args[0]
        if claim.text == "=" and {arg.text for arg in claim.args} == {arg.text for arg in node.args[:2]}:
            return node.args[0].args[0]
    return None


class Terms:
    def __init__(
        self,
        compiler: DraftCompiler,
        meaning: Callable[[str], Known | None],
        section: Sequence[Expr],
        *,
        counts_in_z: bool,
        has_z: bool,
    ) -> None:
        self._compiler, self._meaning, self._section = compiler, meaning, section
        self._counts_in_z, self._has_z = counts_in_z, has_z
        self._locals: dict[str, ir.Name | None] = {}  # None for one that decides equality
        self.used: set[Expr] = set()  # of the section's variables
        self.names_types = False  # whether to spell out the section's types, where Lean cannot infer them
        self.own: dict[str, Known] = {}
        self._of_name: dict[str, tuple[Expr, ir.Name | None]] = {}
        self.of_section: dict[Expr, ir.Binder] = {}
        for variable in section:
            if decided_type(variable.args[0]) or not self.is_claim(variable.args[0]):
                self.of_section[variable] = self.binder(variable)
                self._of_name[variable.text] = variable, self._locals[variable.text]
        self.used = set()

    @contextmanager
    def nested(self) -> Iterator[None]:
        outer = dict(self._locals)
        try:
            yield
        finally:
            self._locals = outer

    def bind(self, name: str) -> ir.Name:
        wanted = name if re.fullmatch(r"[A-Z]\d?", name) else lean_word(name.rstrip("'")) + "'" * name.endswith("'")
        while wanted in reserved_names() or wanted == "member" or self._compiler.is_taken(wanted):
            wanted += "'"
        if name == "_":
            made = ir.WILDCARD
        else:
            made = ir.Name(unused_name(wanted, {local.text for local in self._locals.values() if local}))
        self._locals[name] = self._locals[f" {len(self._locals)}"] = made
        return made

    def binder(self, node: Expr, *, is_implicit: bool = False) -> ir.Binder:
        if node.args[0] is not ABSENT and (compared := decided_type(node.args[0])):
            made = ir.Binder("", ir.LeanType("DecidableEq", (self.type(compared),)), "[]")
            self._locals[node.text] = None
            return made
        type_ = ir.HOLE if node.args[0] is ABSENT else self.type(node.args[0])
        return ir.Binder(self.bind(node.text).text, type_, "{}" if is_implicit else "()")

    def type(self, node: Expr) -> ir.LeanType:
        if node.op == "binary" and node.text in ("*", "->"):
            return ir.LeanType("×" if node.text == "*" else "→", tuple(map(self.type, node.args)))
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

    def term(self, node: Expr, *, in_type: bool = False) -> ir.Term:
        try:
            return self._term(node, in_type)
        except RefusalError as error:
            raise error.at(node.line) from None

    def _term(self, node: Expr, in_type: bool) -> ir.Term:
        match node.op:
            case "number":
                return ir.Number(int(node.text))
            case "name" | "explicit":
                return self._applied(node, (), in_type)
            case "call":
                return self._applied(node.args[0], node.args[1:], in_type)
            case "field":
                return ir.idiom(f"$0.{field_name(node.text.rpartition('.')[2])}", self.term(node.args[0]))
            case "record":
                return ir.Record(tuple((field_name(arg.text), self.term(arg.args[0])) for arg in node.args))
            case "pair" | "list":
                return ir.Bracketed("()" if node.op == "pair" else "[]", tuple(map(self.term, node.args)))
            case "typed":
                return ir.Ascribed(self.term(node.args[0]), self.type(node.args[1]))
            case "scoped" if node.text in ("Z", "nat", "type", "bool", "list"):
                outer, self._counts_in_z = (
                    self._counts_in_z,
                    {"Z": True, "nat": False}.get(node.text, self._counts_in_z),
                )
                inner, self._counts_in_z = self.term(node.args[0], in_type=node.text == "type"), outer
                return ir.Ascribed(inner, ir.INT) if node.text == "Z" and not ir.is_anchored(inner) else inner
            case "unary":
                inner = self.term(node.args[0])
                return ir.Prefix("¬", inner) if node.text == "~" else ir.Prefix("-", inner)
            case "binary":
                return ir.TypeTerm(self.type(node)) if in_type and node.text == "*" else self._binary(node)
            case "if":
                return ir.If(*map(self.term, node.args))
            case "forall" | "exists" | "fun" | "let" | "match":
                with self.nested():
                    return self._match(node) if node.op == "match" else self._binding(node)
        what = "a type that carries a proof" if node.op == "decided" else f"numbers of `{node.text}`"
        raise RefusalError(f"{what} cannot be translated yet")

    def _binary(self, node: Expr) -> ir.Term:
        left, right = map(self.term, node.args)
        operator = node.text
        if (
            self._counts_in_z
            and operator not in ("::", "++")
            and not (ir.is_anchored(left) or ir.is_anchored(right))
            and (operator in _DIVIDING or operator[0] in "=<>")
        ):
            left = ir.Ascribed(left, ir.INT)
        if operator in _DIVIDING:
            own, name = _DIVIDING[operator]
            return ir.applied(f"Coq.Arithmetic.{name}", left, right) if self._has_z else ir.Infix(own, left, right)
        if operator.endswith("?"):
            return ir.applied("decide", ir.Infix(_OPERATORS.get(operator[:-1], operator[:-1]), left, right))
        return ir.Infix(_OPERATORS.get(operator, operator), left, right)

    def _binding(self, node: Expr) -> ir.Term:
        if node.op == "let":
            value = self.term(node.args[0])
            if self._counts_in_z and isinstance(value, ir.Number | ir.Infix) and not ir.is_anchored(value):
                value = ir.Ascribed(value, ir.INT)
            return ir.Let(self.bind(node.text), ir.HOLE, value, self.term(node.args[1]))
        *written, body = node.args
        if node.op == "fun":
            binders = [self.binder(binder) for binder in written]
            return ir.Lambda(
                tuple(
                    ir.Name(binder.name) if binder.type == ir.HOLE else ir.Ascribed(ir.Name(binder.name), binder.type)
                    for binder in binders
                ),
                self.term(body),
            )
        return self.quantified("∀" if node.op == "forall" else "∃", written, lambda: self.term(body))

    def quantified(self, quantifier: str, written: Sequence[Expr], body: Callable[[], ir.Term]) -> ir.Term:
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
            return ir.Infix("→", self.term(first.args[0]), self.quantified(quantifier, rest, body))
        binder = self.of_section.get(first) or self.binder(first)
        inner = self.quantified(quantifier, rest, body)
        if isinstance(inner, ir.Quantified) and inner.quantifier == quantifier:
            return ir.Quantified(quantifier, (binder, *inner.binders), inner.body)
        return ir.Quantified(quantifier, (binder,), inner)

    def _applied(self, head: Expr, given: Sequence[Expr], in_type: bool) -> ir.Term:
        name = head.text
        if head.op not in ("name", "explicit"):
            return ir.applied(self.term(head), *map(self.term, given))
        if name == "_":
            return ir.WILDCARD
        if name in self._locals:
            return self._local(name, [self.term(arg) for arg in given])
        if known := self.own.get(name) or self._meaning(name):
            return self._known(known, given, is_explicit=head.op == "explicit", in_type=in_type)
        count, template = _standard().get(name) or _standard().get(name.removeprefix("List.")) or (-1, "")
        if count < 0 or head.op == "explicit":
            raise RefusalError(f"`{name}` is not in the source, or cannot be translated yet")
        terms = [
            self.term(arg, in_type=in_type)
            if f"${at}" in template or f"@{at}" in template or at >= count
            else self._dropped(arg)
            for at, arg in enumerate(given)
        ]
        missing = _ARGUMENTS[: max(count - len(terms), 0)]
        whole = ir.applied(_filled(template, [*terms, *missing][:count]), *terms[count:])
        return ir.Lambda(tuple(missing), whole) if missing else whole

    def _dropped(self, node: Expr) -> ir.Term:
        """It only decides equality, and Lean must have the means to."""
        for name in node.names & self._locals.keys():
            self._local(name, [])
        return ir.WILDCARD

    def _local(self, name: str, given: Sequence[ir.Term]) -> ir.Term:
        term = self._locals[name]
        if name in self._of_name and term is self._of_name[name][1]:
            self.used.add(self._of_name[name][0])
        if term:
            return ir.applied(term, *given)
        missing = _ARGUMENTS[: 2 - len(given)]
        test = ir.applied("decide", ir.Infix("=", *[*given, *missing][:2]))
        return ir.Lambda(tuple(missing), test) if missing else test

    def _known(self, known: Known, given: Sequence[Expr], *, is_explicit: bool, in_type: bool) -> ir.Term:
        left, terms = list(given), list[ir.Term]()
        for parameter in known.parameters:
            if parameter.binder in self._section:  # inside its section, it is not written
                self.used.add(parameter.binder)
                own = self.of_section[parameter.binder].name
                is_named = self.names_types and _is_sort(parameter.binder)
                if parameter.is_passed:
                    terms.append(ir.Name(own))
                elif is_named:
                    terms.append(ir.idiom(f"({own} := @0)", ir.Name(own)))
            elif not (parameter.is_given or is_explicit):
                terms += [ir.WILDCARD] if parameter.is_passed else []
            elif not left:
                break
            else:
                if parameter.is_passed:
                    term = self.term(left.pop(0), in_type=in_type or _is_sort(parameter.binder))
                else:
                    term = self._dropped(left.pop(0))
                terms += [term] if parameter.is_passed else []
        return ir.applied(known.term, *terms, *(self.term(arg, in_type=in_type) for arg in left))

    def _match(self, node: Expr) -> ir.Term:
        subjects, arms = tuple(map(self.term, node.args[0].args)), []
        for case in node.args[1:]:
            with self.nested():
                arms.append((tuple(map(self._pattern, case.args[0].args)), self.term(case.args[1])))
        bodies = dict(arms)
        if set(bodies) == {(ir.Name("true"),), (ir.Name("false"),)}:
            if isinstance(subjects[0], ir.Apply) and subjects[0].function == ir.Name("decide"):
                test = subjects[0].arguments[0]
            else:
                test = subjects[0]
            return ir.If(test, bodies[ir.Name("true"),], bodies[ir.Name("false"),])
        return ir.Match(subjects, tuple(arms))

    def _pattern(self, node: Expr) -> ir.Term:
        head, given = (node.args[0], node.args[1:]) if node.op == "call" else (node, ())
        if head.op != "name":
            parts = tuple(map(self._pattern, node.args))
            if node.op in ("pair", "list") or node.text == "::":
                if node.text == "::":
                    return ir.Infix("::", *parts)
                return ir.Bracketed("()" if node.op == "pair" else "[]", parts)
            return parts[0] if node.op == "scoped" else self.term(node)
        if head.text in _DECISIONS and given:
            return ir.Name(_DECISIONS[head.text])
        known = self._meaning(head.text) if given or head.text not in self._locals else None
        if known and known.kind == "constructor":
            skipped = sum(formal.is_given and formal.binder not in self._section for formal in known.parameters)
            return ir.applied(known.term, *map(self._pattern, given[skipped:]))
        if head.text in ("O", "S", "nil", "cons", "None", "Some", "pair", "true", "false", "tt", "Eq", "Lt", "Gt"):
            return _filled(_standard()[head.text][1], list(map(self._pattern, given)))
        if given:
            raise RefusalError(f"the constructor `{head.text}` cannot be translated yet")
        return self.bind(head.text)


def _is_sort(binder: Expr) -> bool:
    return binder.args[0].text in ("Type", "Set")


def _filled(template: str, terms: Sequence[ir.Term]) -> ir.Term:
    if infix := re.fullmatch(r"\$0 ([^\w\s=]+|=) (\$1|1)", template):
        return ir.Infix(infix[1], terms[0], terms[1] if infix[2] == "$1" else ir.Number(1))
    if re.fullmatch(r"[\w.?']+( \$\d)*", template):
        head, *places = template.split()
        return ir.Number(0) if head == "0" else ir.applied(head, *(terms[int(place[1])] for place in places))
    return ir.Idiom(template, tuple(terms)) if terms else ir.Bracketed(template, ())


def _as_type(term: ir.Term) -> ir.LeanType:
    match term:
        case ir.TypeTerm(type_):
            return type_
        case ir.Name(name) | ir.Const(name):
            return ir.LeanType(name)
        case ir.Apply(ir.Name(name) | ir.Const(name), arguments):
            return ir.LeanType(name, tuple(map(_as_type, arguments)))
        case ir.Infix("×" | "→" as operator, left, right):
            return ir.LeanType(operator, (_as_type(left), _as_type(right)))
    if ir.mentioned(term):
        raise RefusalError("a type that depends on a value cannot be translated yet")
    return ir.LeanType(f"({' '.join(Printer().text(term).split())})")
