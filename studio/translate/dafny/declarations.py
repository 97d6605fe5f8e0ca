"""Dafny's declarations."""

from dataclasses import replace

from studio.translate.dafny.statements import DafnyStatementParser
from studio.translate.parsing import ABSENT, Expr
from studio.translate.verified.syntax import (
    FRESH,
    RESULT,
    AliasSyntax,
    DataSyntax,
    FunctionSyntax,
    ParameterSyntax,
    Syntax,
    body_or_refusal,
)

_MODIFIERS = ("ghost", "static", "opaque", "abstract")
_CLAUSES = ("requires", "ensures", "reads", "modifies", "decreases")


def _tests_freshness(claim: Expr) -> bool:
    """Whether it does more with a `fresh` than to claim it."""
    match claim:
        case Expr("binary", (left, right), "&&" | "||"):
            return _tests_freshness(left) or _tests_freshness(right)
        case Expr("binary", (left, right), "==>"):
            return FRESH in left.walk() or _tests_freshness(right)
    return FRESH in claim.walk() and FRESH not in claim.args


class DafnyParser(DafnyStatementParser):
    def declaration(self, owner: tuple[str, list[str]] | None) -> Syntax:
        """`owner` is the name and the type variables of the type that it is a member of."""
        modifiers = set(iter(lambda: self.take(*_MODIFIERS), ""))
        keyword = self.next()
        if keyword == "datatype":
            return self._datatype()
        if keyword in ("type", "newtype"):
            return self._alias(is_new=keyword == "newtype")
        if keyword not in ("function", "predicate", "method", "lemma", "const"):
            raise self.refusal(f"a `{keyword}` has no plain counterpart, and cannot be translated yet")
        self.take("method")
        self.word()
        found = FunctionSyntax([*(owner[1] if owner else ()), *self._variables()], is_constant=keyword == "const")
        if owner:
            variables = [self.node("type", text=variable) for variable in owner[1]]
            found.receiver = self.node("type", *variables, text=owner[0])
            found.parameters += [] if "static" in modifiers else [ParameterSyntax("this", found.receiver)]
        if keyword == "const":
            found.results = [ParameterSyntax("", self.type() if self.take(":") else self.node("type", text="_"))]
            found.body = self.clause() if self.take(":=") else ABSENT
            return found
        self.expect("(")
        found.parameters += self.listed(self._parameter, ")")
        found.results = self._results(keyword)
        self._clauses(found)
        found.assumes = self.mentions("assume")
        is_trusted = found.assumes or self.attributes & {"axiom", "verify", "extern"}
        found.is_proved = self.peek() == "{" and not is_trusted
        if self.peek() not in ("{", ""):
            raise self.unexpected()
        if keyword == "method" and self.peek():
            found.body, found.is_method = self._method_body(found), True
        elif keyword != "lemma" and self.peek():
            found.body = body_or_refusal(self, self._function_body)
            if self.take("by") and self.take("method"):
                found.definition, found.is_method = found.body, True
                found.ensures.append(self.binary("==", self.node("name", text=found.results[0].name), found.body))
                found.body = self._method_body(found)
        return found

    def _method_body(self, found: FunctionSyntax) -> Expr:
        self.first_result = found.results[0].name if found.results else ""
        return body_or_refusal(self, self.block)

    def _function_body(self) -> Expr:
        self.expect("{")
        found = self.expression()
        self.take(";")
        self.expect("}")
        return found

    def _variables(self) -> list[str]:
        def variable() -> str:
            self.take("+", "-", "*", "!")
            name = self.word()
            while self.peek() == "(":
                self.skip()
            return name

        return self.listed(variable, ">") if self.take("<") else []

    def _parameter(self) -> ParameterSyntax:
        modifiers = set(iter(lambda: self.take("ghost", "nameonly", "older", "new"), ""))
        name = self.word() if self.peek(1) == ":" else ""
        self.take(":")
        return ParameterSyntax(name, self.type(), self.clause() if self.take(":=") else ABSENT, "ghost" in modifiers)

    def _results(self, keyword: str) -> list[ParameterSyntax]:
        if self.take("returns") or (
            self.peek() == ":" and self.peek(1) == "(" and ":" in (self.peek(3), self.peek(4)) and self.next()
        ):
            self.expect("(")
            return self.listed(self._parameter, ")")
        if keyword not in ("lemma", "method"):
            return [ParameterSyntax(RESULT, self.type() if self.take(":") else self.node("builtin", text="bool"))]
        return []

    def _clauses(self, found: FunctionSyntax) -> None:
        while word := self.take(*_CLAUSES):
            if self.token().is_word and self.peek(1) == ":" and word == "requires":  # a label
                self.at += 2
            parts = self.clause_parts()
            if any(map(_tests_freshness, parts)):
                parts = [self.refused("it asks whether an array is `fresh`, which a list cannot tell")]
            found.clauses(word).extend(parts)
            if word == "modifies":
                self._mark_changed(found, parts)

    def _mark_changed(self, found: FunctionSyntax, frames: list[Expr]) -> None:
        arrays = [array for frame in frames for array in (frame.args if frame.op == "display" else [frame])]
        names = [parameter.name for parameter in found.parameters]
        for array in arrays:
            if array.op != "name" or array.text not in names:
                raise self.refusal("it modifies something on the heap that is not an array among its parameters")
            at = names.index(array.text)
            found.parameters[at] = replace(found.parameters[at], is_changed=True)

    def _datatype(self) -> DataSyntax:
        self.word()
        variables, constructors = self._variables(), list[tuple[str, list[ParameterSyntax]]]()
        self.expect("=")
        while self.take("|") or not constructors:
            self.take("ghost")
            name, fields = self.word(), self.listed(self._parameter, ")") if self.take("(") else []
            named = [ParameterSyntax(field.name or str(at), field.type) for at, field in enumerate(fields)]
            constructors.append((name, named))
        return DataSyntax(variables, constructors)

    def _alias(self, *, is_new: bool) -> AliasSyntax:
        self.word()
        while self.peek() == "(":
            self.skip()
        variables = self._variables()
        if not self.take("="):
            raise self.refusal("the type is abstract")
        if self.peek(1) not in (":", "|"):
            return AliasSyntax(variables, self.type(), is_new=is_new)
        name, base = self.word(), self.type() if self.take(":") else self.node("builtin", text="int")
        self.expect("|")
        constraint = self.clause()
        self.take("ghost")
        witness = self.attempt(self.clause) if self.take("witness") and self.peek() != "*" else None
        return AliasSyntax(variables, base, name, constraint, is_new, witness or ABSENT)
