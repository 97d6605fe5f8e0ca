"""Dafny's declarations."""

from studio.translate.dafny.expressions import DafnyExpressionParser
from studio.translate.parsing import ABSENT, Expr
from studio.translate.verified.syntax import AliasSyntax, DataSyntax, FunctionSyntax, ParameterSyntax, Syntax

_MODIFIERS = ("ghost", "static", "opaque", "abstract")
_CLAUSES = ("requires", "ensures", "reads", "modifies", "decreases")


class DafnyParser(DafnyExpressionParser):
    def declaration(self, owner: tuple[str, list[str]] | None) -> Syntax:
        """`owner` is the name and the type variables of the type that it is a member of."""
        modifiers = set(iter(lambda: self.take(*_MODIFIERS), ""))
        keyword = self.next()
        if keyword == "datatype":
            return self._datatype()
        if keyword in ("type", "newtype"):
            return self._alias(is_new=keyword == "newtype")
        if keyword in ("method", "constructor"):
            raise self.refusal("a method has statements, and cannot be translated yet")
        if keyword not in ("function", "predicate", "lemma", "const"):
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
        is_assumed = self.attributes & {"axiom", "verify", "extern"} or self.mentions("assume")
        found.is_proved = self.peek() == "{" and not is_assumed
        if keyword != "lemma" and self.take("{"):
            found.body = self.expression()
            self.take(";")
            self.expect("}")
        elif self.peek() not in ("{", ""):
            raise self.unexpected()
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
        while self.take("ghost", "nameonly", "older", "new"):
            pass
        name = self.word() if self.peek(1) == ":" else ""
        self.take(":")
        return ParameterSyntax(name, self.type(), self.clause() if self.take(":=") else ABSENT)

    def _results(self, keyword: str) -> list[ParameterSyntax]:
        if self.take("returns") or (
            self.peek() == ":" and self.peek(1) == "(" and ":" in (self.peek(3), self.peek(4)) and self.next()
        ):
            self.expect("(")
            return self.listed(self._parameter, ")")
        if keyword != "lemma":
            return [ParameterSyntax("", self.type() if self.take(":") else self.node("builtin", text="bool"))]
        return []

    def _clauses(self, found: FunctionSyntax) -> None:
        while word := self.take(*_CLAUSES):
            if self.token().is_word and self.peek(1) == ":" and word == "requires":  # a label
                self.at += 2
            parts: list[Expr] = []
            while not parts or self.take(","):
                parts.append(self.node("name", text="*") if self.take("*") else self.clause())
            self.take(";")
            found.clauses(word).extend(parts)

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
        return AliasSyntax(variables, base, name, self.clause(), is_new)
