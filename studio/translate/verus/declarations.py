"""The declarations of Rust with Verus's additions."""

from studio.translate.parsing import ABSENT, Expr
from studio.translate.verified.syntax import AliasSyntax, DataSyntax, FunctionSyntax, ParameterSyntax, Syntax
from studio.translate.verus.expressions import VerusExpressionParser

_KEYWORDS = ("fn", "struct", "enum", "type", "const", "static", "union")
_CLAUSES = ("requires", "ensures", "recommends", "decreases", "returns", "opens_invariants", "when", "via", "no_unwind")


class VerusParser(VerusExpressionParser):
    def container(self) -> FunctionSyntax:
        """The header of an `impl` or a trait, as what each function in it starts with."""
        found = FunctionSyntax()
        if self.take("trait"):
            found.variables, found.bounds = ["Self"], [("Self", self.node("type", text=self.word()))]
        elif self.take("impl"):
            self._generics(found)
            found.receiver = self.type()
            found.receiver = self.type() if self.take("for") else found.receiver
            self._where(found)
        return found

    def declaration(self, found: FunctionSyntax) -> Syntax:
        self.skip_to(*_KEYWORDS)
        modifiers = {token.text for token in self.tokens[: self.at]}
        keyword = self.next()
        keyword = self.take("fn") or keyword
        self.word()
        self._generics(found)
        if keyword == "type":
            self.expect("=")
            return AliasSyntax(found.variables, self.type())
        if keyword in ("struct", "enum"):
            if "external_body" in self.attributes:
                raise self.refusal("its fields are hidden from the verifier")
            self._where(found)
            if keyword == "struct":
                return DataSyntax(found.variables, [("", self._fields())])
            self.expect("{")
            return DataSyntax(found.variables, self.listed(lambda: (self.word(), self._fields()), "}"))
        found.is_machine_code = not modifiers & {"spec", "proof"}
        if keyword == "fn":
            return self._function(found, is_proof=bool(modifiers & {"proof", "axiom"}))
        self.expect(":")
        found.is_constant, found.results = True, [ParameterSyntax("", self.type())]
        found.body = self.expression() if self.take("=") else ABSENT
        return found

    def _generics(self, found: FunctionSyntax) -> None:
        def variable() -> None:
            name = self.next()
            if name == "const":
                raise self.refusal("it has a constant among its generics")
            found.variables += [] if name.startswith("'") else [name]
            self._bounds(found, name)

        if self.take("<"):
            self.listed(variable, ">")

    def _bounds(self, found: FunctionSyntax, name: str) -> None:
        while self.take(":", "+"):
            self.take("?")
            found.bounds += [] if self.peek().startswith("'") and self.next() else [(name, self.type())]

    def _where(self, found: FunctionSyntax) -> None:
        while self.take("where", ",") and self.peek() not in ("{", ";", "", *_CLAUSES):
            self._bounds(found, self.type().text)

    def _fields(self) -> list[ParameterSyntax]:
        def field() -> tuple[str, Expr]:
            while self.take("pub", "ghost", "tracked"):
                if self.peek() == "(" and self.peek(1) in ("crate", "super"):
                    self.skip()
            name = self.word() if self.peek(1) == ":" else ""
            self.take(":")
            return name, self.type()

        opener = self.take("{", "(")
        fields = self.listed(field, "}" if opener == "{" else ")") if opener else []
        return [ParameterSyntax(name or str(at), type_) for at, (name, type_) in enumerate(fields)]

    def _parameter(self) -> ParameterSyntax:
        if "self" in (self.peek(), self.peek(1), self.peek(2)):
            is_changed = self.take("&") and self.take("mut")
            self.skip_to(",", ")")
            type_ = self.refused("it changes `self`") if is_changed else self.node("type", text="Self")
            return ParameterSyntax("self", type_)
        self.take("tracked")
        name = self.word()
        self.expect(":")
        return ParameterSyntax(name, self.type())

    def _function(self, found: FunctionSyntax, *, is_proof: bool) -> FunctionSyntax:
        self.expect("(")
        found.parameters = self.listed(self._parameter, ")")
        if self.take("->"):
            is_named = self.peek() == "(" and ":" in (self.peek(2), self.peek(3)) and self.next()
            found.results = self.listed(self._parameter, ")") if is_named else [ParameterSyntax("", self.type())]
        self._where(found)
        while word := self.take(*_CLAUSES):
            while self.peek() not in ("{", ";", "", *_CLAUSES) or (self.peek() == "{" and self.peek(-1) == word):
                found.clauses(word).append(self.expression(braces_end=True))
                self.take(",")
            if word in ("returns", "when"):
                raise self.refusal(f"a `{word}` clause cannot be translated yet")
        is_trusted = bool(self.attributes & {"external_body", "external"})
        found.is_proved = self.peek() == "{" and not is_trusted and not self.mentions("assume", "admit")
        if self.peek() == "{" and not is_proof and not is_trusted:
            if not found.results:
                raise self.refusal("it is run for its effect")
            found.body = self.block()
        return found
