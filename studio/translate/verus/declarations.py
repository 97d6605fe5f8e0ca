"""The declarations of Rust with Verus's additions."""

from dataclasses import replace

from studio.translate.parsing import ABSENT, Expr
from studio.translate.verified.syntax import (
    RESULT,
    AliasSyntax,
    DataSyntax,
    FunctionSyntax,
    ParameterSyntax,
    Syntax,
    body_or_refusal,
)
from studio.translate.verus.statements import VerusStatementParser

_KEYWORDS = ("fn", "struct", "enum", "type", "const", "static", "union")
_CLAUSES = (
    "requires",
    "ensures",
    "recommends",
    "decreases",
    "returns",
    "opens_invariants",
    "when",
    "via",
    "no_unwind",
    "default_ensures",
)


class VerusParser(VerusStatementParser):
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

    def implemented_trait(self) -> str:
        """Its path, if this is the header of an `impl … for`."""
        if not self.take("impl"):
            return ""
        self._generics(FunctionSyntax())
        trait = self.type()
        return trait.text if self.peek() == "for" else ""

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
        self.clauses(("ensures",))
        if self.peek() == "{":
            found.body = self.block()
        elif self.take("="):
            found.body = self.expression()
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
        self.take("tracked")
        is_mutable = bool(self.take("mut"))
        if self.peek() in ("&", "self"):
            is_changed = self._takes_mutable_reference()
            self.skip_to(",", ")", ":")
            is_changed |= bool(self.take(":")) and self._takes_mutable_reference()
            self.skip_to(",", ")")
            return ParameterSyntax("self", self.node("type", text="Self"), ABSENT, False, is_mutable, is_changed)
        is_unwrapped = self.peek(1) == "(" and self.take("Ghost") and self.next()
        name = self.word()
        if is_unwrapped:
            self.expect(")")
        self.expect(":")
        is_changed = self._takes_mutable_reference()
        if is_changed and is_mutable:
            raise self.refusal(f"the `&mut` reference `{name}` may come to point elsewhere")
        type_ = self.type()
        type_ = type_.args[0] if is_unwrapped and type_.args else type_
        return ParameterSyntax(name, type_, ABSENT, False, is_mutable, is_changed)

    def _takes_mutable_reference(self) -> bool:
        length = 3 if self.peek(1).startswith("'") else 2
        is_there = self.peek() == "&" and self.peek(length - 1) == "mut"
        self.at += length if is_there else 0
        return is_there

    def _function(self, found: FunctionSyntax, *, is_proof: bool) -> FunctionSyntax:
        self.expect("(")
        found.parameters = self.listed(self._parameter, ")")
        self._skip_prover()
        if self.take("->"):
            is_named = self.peek() == "(" and ":" in (self.peek(2), self.peek(3)) and self.next()
            found.results = self.listed(self._parameter, ")") if is_named else [ParameterSyntax(RESULT, self.type())]
            if any(result.is_changed for result in found.results):
                raise self.refusal("it keeps or returns a `&mut` reference")
            self.returns_option = any(result.type.text == "Option" for result in found.results)
        if is_proof and found.changed:
            raise self.refusal("a lemma changes ghost state")
        self._where(found)
        self._skip_prover()
        self._insert_attribute_contract(found)
        domain = self._contract(found)
        is_trusted = bool(self.attributes & {"external_body", "external"})
        found.assumes = self.mentions("assume", "admit")
        found.is_proved = self.peek() == "{" and not is_trusted and not found.assumes
        if self.peek() == "{" and not is_proof and not is_trusted:
            found.body = body_or_refusal(self, self.block)
            if domain:
                found.body = self.node("if", domain, found.body, self.node("default", found.results[0].type))
        return found

    def _skip_prover(self) -> None:
        """`by (nonlinear_arith)` and its like say only how the proof is found."""
        if self.take("by"):
            self.skip()

    def _insert_attribute_contract(self, found: FunctionSyntax) -> None:
        """Puts the clauses of a `#[verus_spec(result => …)]` where `verus!` has them."""
        self.tokens[self.at : self.at] = self.attribute_contract
        if self.peek(1) == "=>":
            name = self.word()
            self.next()
            found.results = [replace(result, name=name) for result in found.results]
        if self.attribute_contract and self.peek() not in _CLAUSES:
            raise self.refusal(f"a `verus_spec` that starts with `{self.peek()}` cannot be translated yet")

    def _contract(self, found: FunctionSyntax) -> Expr | None:
        """Gives the condition of a `decreases … when`, outside which the function's value is left open."""
        domain = None
        for keyword, clause in self.clauses(_CLAUSES):
            found.clauses(keyword).append(clause)
            if keyword == "returns" and found.results:
                found.ensures.append(self.binary("==", self.node("name", text=found.results[0].name), clause))
            elif keyword == "when" and not found.is_machine_code and found.results:
                domain = clause
        return domain
