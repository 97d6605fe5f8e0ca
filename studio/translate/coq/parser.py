"""Gallina's terms and binders."""

from studio.sources.coq import SYNTAX
from studio.translate.parsing import ABSENT, Cursor, Expr

_SYMBOLS = r"\d+|<->|->|=>|<=\?|<\?|=\?|>=\?|>\?|<>|<=|>=|/\\|\\/|::|\+\+|&&|\|\||\.\(|:>"
# The level of each, and whether it groups to the right.
_INFIX = {
    "->": (99, True),
    "<->": (95, False),
    "\\/": (85, True),
    "/\\": (80, True),
    "::": (60, True),
    "++": (60, True),
    "^": (30, True),
}
_INFIX |= dict.fromkeys(("=", "<>", "<", "<=", ">", ">=", "=?", "<?", "<=?", ">?", ">=?"), (70, False))
_INFIX |= dict.fromkeys(("+", "-", "||"), (50, False)) | dict.fromkeys(("*", "/", "mod", "&&"), (40, False))
_ENDERS = {"with", "end", "then", "else", "in", "as", "return", "mod", "where", "if", "let", "fun", "forall", "exists"}
_ORDERS = ("<", "<=")


class CoqParser(Cursor):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__(text, SYNTAX, _SYMBOLS, first_line)

    def term(self, level: int = 200) -> Expr:
        left = self._opening()
        while self.peek() in _INFIX and _INFIX[self.peek()][0] <= level:
            own, is_right = _INFIX[operator := self.next()]
            right = self.term(200 if operator == "->" else own if is_right else own - 1)
            left = self.node(
                "binary", self.node("typed", left, self.term(69)) if self.take(":>") else left, right, text=operator
            )
            if operator in _ORDERS and (second := self.take(*_ORDERS)):
                left = self.node("binary", left, self.node("binary", right, self.term(69), text=second), text="/\\")
        return left

    def _opening(self) -> Expr:
        if word := self.take("forall", "exists", "fun"):
            binders = self.binders()
            self.expect("=>" if word == "fun" else ",")
            return self.node(word, *binders, self.term())
        if word := self.take("~", "-"):
            return self.node("unary", self.term(75 if word == "~" else 35), text=word)
        if self.take("if"):
            test = self.term()
            self.expect("then")
            then = self.term()
            self.expect("else")
            return self.node("if", test, then, self.term())
        if self.take("let"):
            return self._let()
        if self.peek() in ("fix", "cofix"):
            raise self.refusal("a local `fix` cannot be translated yet")
        head, arguments = self._atom(), []
        while self._starts_atom():
            if (self.peek(), self.peek(2)) == ("(", ":=") and self.peek(1).isupper():  # a type, which Lean infers
                self.skip()
            else:
                arguments.append(self._atom())
        return self.node("call", head, *arguments) if arguments else head

    def _let(self) -> Expr:
        is_pattern = bool(self.take("'")) or self.peek() == "("
        target, binders = self._atom(), [] if is_pattern or self.peek() == ":" else self.binders()
        type_ = self.term() if self.take(":") else ABSENT
        self.expect(":=")
        value = self.term()
        self.expect("in")
        value = value if type_ is ABSENT else self.node("typed", value, type_)
        if is_pattern:
            return self.node("match", self.node("row", value), self.node("case", self.node("row", target), self.term()))
        return self.node("let", self.node("fun", *binders, value) if binders else value, self.term(), text=target.text)

    def _starts_atom(self) -> bool:
        text = self.peek()
        return (
            text in ("(", "[", "@")
            or text[:1].isdigit()
            or (self.token().is_word and text not in _ENDERS)
            or (text, self.peek(1)) == ("{", "|")
        )

    def name(self) -> str:
        found = self.word()
        while self.peek() == "." and self.token(1).is_word and self.token(1).start == self.token().end:
            found += self.next() + self.next()
        return found

    def _atom(self) -> Expr:
        value = self._bare_atom()
        while word := self.take(".(", "%"):
            if word == "%":
                value = self.node("scoped", value, text=self.word())
            else:
                value = self.node("field", value, text=self.name())
            if word != "%":
                self.expect(")")
        return value

    def _bare_atom(self) -> Expr:
        if self.peek()[:1].isdigit():
            return self.node("number", text=self.next())
        if self.take("("):
            parts = self.listed(self._annotated, ")")
            whole, *rest = parts or [self.node("name", text="tt")]
            for part in rest:  # tuples nest to the left
                whole = self.node("pair", whole, part)
            return whole
        if self.take("["):
            return self.node("list", *self.listed(self.term, "]", ";"))
        if self.take("match"):
            return self._match()
        if self.take("{"):
            return self._braced()
        return self.node("explicit" if self.take("@") else "name", text=self.name())

    def _annotated(self) -> Expr:
        value = self.term()
        return self.node("typed", value, self.term()) if self.take(":") else value

    def _braced(self) -> Expr:
        if self.take("|"):

            def field() -> Expr:
                name = self.name()
                self.expect(":=")
                return self.node("named", self.term(), text=name)

            fields = self.listed(field, "|", ";")
            self.expect("}")
            return self.node("record", *fields)
        claim = self.term()
        if self.peek() != "}":
            raise self.refusal("a value that carries a proof cannot be translated yet")
        self.next()
        return self.node("decided", claim)

    def _row(self) -> Expr:
        parts = [self.term()]
        while self.take(","):
            parts.append(self.term())
        return self.node("row", *parts)

    def _match(self) -> Expr:
        subjects, cases = self._row(), []
        if self.peek() != "with":
            raise self.refusal("a dependent `match` cannot be translated yet")
        self.next()
        while not self.take("end"):
            self.take("|")
            rows = [self._row()]
            while self.take("|"):
                rows.append(self._row())
            self.expect("=>")
            body = self.term()
            cases += [self.node("case", row, body) for row in rows]
        return self.node("match", subjects, *cases)

    def binders(self, *, may_be_typed: bool = True) -> list[Expr]:
        """`op` tells an implicit one."""
        found: list[Expr] = []
        while self.token().is_word or self.peek() in ("(", "{"):
            if self.peek(1) in ("struct", "measure", "wf") and self.peek() == "{":
                self.skip()
                continue
            opener, names = self.take("(", "{"), []
            while self.token().is_word:
                names.append(self.next())
            type_ = self.term() if (opener or may_be_typed) and self.take(":") else ABSENT
            found += [self.node("implicit" if opener == "{" else "binder", type_, text=word) for word in names]
            if opener:
                self.expect(")" if opener == "(" else "}")
            elif type_ is not ABSENT:
                break
        return found
