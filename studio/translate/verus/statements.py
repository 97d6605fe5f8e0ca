"""Rust's statements, as the trees that `verified/statements.py` describes. Those that only prove are left out."""

from studio.translate.parsing import ABSENT, Expr
from studio.translate.verified.syntax import MUTABLE
from studio.translate.verus.expressions import VerusExpressionParser

_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "^=", "|=", "&=", "<<=", ">>=")
_LOOP_CLAUSES = ("invariant", "invariant_except_break", "invariant_ensures", "ensures", "decreases")
_BLOCK_STARTS = ("{", "if", "match", "while", "for", "loop")
_STATEMENT_STARTS = (";", "}", "{", "(", "[", "*", "&", "-", "!")
_PROOF_CALLS = ("assume", "admit", "reveal", "reveal_with_fuel", "reveal_strlit", "hide")


class VerusStatementParser(VerusExpressionParser):
    def __init__(self, text: str, first_line: int, *, has_finite_sets: bool = True) -> None:
        super().__init__(text, first_line, has_finite_sets=has_finite_sets)
        self._ghosts: set[str] = set()

    def block(self) -> Expr:
        """One with nothing but `let`s before its value is a plain expression."""
        self.expect("{")
        statements, value = list[Expr](), ABSENT
        while not self.take("}"):
            if self.take(";") or self._skip_proof():
                continue
            if value is not ABSENT:
                statements.append(value)
            value = self._let_statement() if self.take("let") else self._expression_statement()
            if self.take(";"):
                statements.append(value)
                value = ABSENT
        while value is not ABSENT and statements and _is_plain_let(statements[-1]):
            value = self.node("let", *statements.pop().args, value)
        if value is ABSENT:
            return self.node("block", *statements)
        return self.node("block", *statements, self.node("result", value)) if statements else value

    def _expression_statement(self) -> Expr:
        start = self.at
        if self.peek() in _BLOCK_STARTS or self.peek(1) == ":":
            found = self.primary()
            if self.token().is_word or self.peek() in _STATEMENT_STARTS or self.peek()[:1] in "'0123456789":
                return found
            self.at = start
        return self.assignment()

    def assignment(self) -> Expr:
        target = self.expression()
        if not (sign := self.take(*_ASSIGNMENTS)):
            return target
        value = self.expression()
        return self.node("assign", target, value if sign == "=" else self.binary(sign[:-1], target, value))

    def _let_statement(self) -> Expr:
        is_ghost = bool(self.take("ghost", "tracked"))
        pattern, type_ = self.pattern(), self.type() if self.take(":") else ABSENT
        value = self.expression() if self.take("=") else ABSENT
        if is_ghost or value.op == "ghost":
            self._ghosts |= pattern.names
            return self.node("declare", pattern, ABSENT, ABSENT, text="ghost")
        self._ghosts -= pattern.names
        if self.take("else"):
            bound = [node for node in pattern.walk() if node.op == "name" and node.text[0].islower()]
            names = self.node("tuple", *(self.node("name", text=name.text) for name in bound))
            value = self.choice(value, pattern, names.args[0] if len(bound) == 1 else names, self.block())
            pattern, type_ = bound[0] if len(bound) == 1 else self.node("tuple", *bound), ABSENT
        if value is ABSENT and pattern.op == "name":  # it is assigned later, and needs no `mut` for that
            pattern = self.node("name", MUTABLE, text=pattern.text)
        return self.node("declare", pattern, type_, value)

    def _skip_proof(self) -> bool:
        word, after = self.peek(), self.peek(1)
        if word == "assert" and after != "!":
            self._skip_assertion()
        elif word in ("proof", "proof_decl") and after in ("{", "!"):
            self.skip_to("{")
            start = self.at
            self.skip()
            self._require_ghost_changes(start)
        elif (word in _PROOF_CALLS and after == "(") or (word, after) == ("broadcast", "use"):
            self.skip_to(";", "}")
        else:
            return False
        return True

    def _skip_assertion(self) -> None:
        self.next()
        if self.peek() == "forall":
            self.skip_to("by")
        else:
            self.skip()
        if self.take("by"):
            if self.peek() == "(":
                self.skip()
            self.clauses(("requires",))
            if self.peek() == "{":
                self.skip()

    def _require_ghost_changes(self, start: int) -> None:
        """A proof is dropped, so it may assign only to what is dropped too."""
        words: list[str] = []
        for token in self.tokens[start : self.at]:
            if token.text in (";", "{", "}"):
                words = []
            elif token.is_word:
                words.append(token.text)
                self._ghosts |= {token.text} if words[0] == "let" and "=" not in words else set()
            elif token.text in _ASSIGNMENTS and words:
                if "let" not in words and words[0] not in self._ghosts:
                    raise self.refusal(f"a proof changes the ghost state in `{words[0]}`")
                words.append("=")

    def clauses(self, keywords: tuple[str, ...]) -> list[tuple[str, Expr]]:
        """Each expression, after the keyword that it stands under."""
        found = []
        while word := self.take(*keywords):
            while self.peek() not in ("{", ";", "", *keywords) or (self.peek() == "{" and self._is_clause(word)):
                found.append((word, self.expression(braces_end=True)))
                self.take(",")
        return found

    def _is_clause(self, keyword: str) -> bool:
        """Whether the braces here hold a clause, and not the body."""
        start = self.at
        self.skip()
        is_followed, self.at = self.peek() == ",", start
        return is_followed or (self.peek(-1) == keyword and keyword != "no_unwind")

    def control(self, word: str) -> Expr:
        label = ""
        if word.startswith("'"):
            self.expect(":")
            label, word = word, self.next()
        if word == "return":
            return self.node(word, *([] if self.peek() in (";", "}", ",") else [self.expression()]))
        if word in ("break", "continue"):
            return self.node(word, text=self.next() if self.peek().startswith("'") else "")
        if word == "for":
            return self._for(label)
        if word not in ("while", "loop"):
            raise self.refusal("a label is on something that is not a loop")
        pattern = self.condition_pattern()
        always = self.node("bool", text="true")
        test = always if word == "loop" else self.expression(braces_end=True)
        measures = [measure for keyword, measure in self.clauses(_LOOP_CLAUSES) if keyword == "decreases"]
        body = self.block()
        if pattern:
            test, body = always, self.choice(test, pattern, body, self.node("break"))
        return self.node("while", test, self.node("tuple", *measures), body, text=label)

    def _for(self, label: str) -> Expr:
        pattern = self.pattern()
        self.expect("in")
        if self.peek(1) == ":":  # a name for the iterator, which only invariants use
            self.at += 2
        items = self.expression(braces_end=True)
        match items:
            case Expr("call", (Expr("dot", (Expr("range", ends),), "rev"),)):
                items = self.node("range", *ends, text="down")
        if items.op == "range":
            pattern = self.node("binder", ABSENT, text=pattern.text)
        self.clauses(_LOOP_CLAUSES)
        return self.node("for", pattern, items, self.block(), text=label)


def _is_plain_let(statement: Expr) -> bool:
    if statement.op != "declare" or statement.args[2] is ABSENT:
        return False
    return MUTABLE not in statement.args[0].walk()
