"""Dafny's statements, as the trees that `verified/statements.py` describes. Those that only prove are left out."""

from studio.translate.dafny.expressions import DafnyExpressionParser
from studio.translate.parsing import ABSENT, Expr
from studio.translate.verified.syntax import MUTABLE, NO_STATEMENTS

_REFUSED = {
    "print": "it prints",
    "expect": "`expect` may halt the program, which a Lean function cannot do",
    "modify": "`modify` is about the heap, which Lean's functions do not have",
    "yield": "an iterator cannot be translated yet",
}


class DafnyStatementParser(DafnyExpressionParser):
    first_result = ""  # the out-parameter that `:-` puts a failure in

    def block(self) -> Expr:
        self.expect("{")
        found = self._statements()
        self.expect("}")
        return found

    def _statements(self) -> Expr:
        found: list[Expr] = []
        while self.peek() not in ("}", "case"):
            found += self._statement()
        return self.node("block", *found)

    def _statement(self) -> list[Expr]:
        label = ""
        if self.take("label"):
            label = self.next()
            self.expect(":")
        word = self.peek()
        if word in _REFUSED:
            raise self.refusal(_REFUSED[word])
        if word in ("assert", "assume", "reveal", "hide", "calc"):
            self._skip_proof()
            return []
        if word == "{":
            return [self.block()]
        if self.take("while", "for"):
            return [self._while(label) if word == "while" else self._for(label)]
        if self.take("if", "match", "forall"):
            return [{"if": self._if, "match": self._match_statement, "forall": self._forall}[word]()]
        if word in ("break", "continue"):
            return [self._jump()]
        if self.take("return"):
            values = [] if self.peek() == ";" else self._values()
            self.expect(";")
            return [self.node("return", *values)]
        found = self._declaration() if word in ("ghost", "var") else self._update()
        if self.take("by"):
            self.skip()
        else:
            self.expect(";")
        return found

    def _skip_proof(self) -> None:
        if self.next() == "calc":
            self.skip_to("{")
            self.skip()
            return
        while self.peek() not in (";", "by"):
            if self.peek() in ("var", "assert", "assume", "reveal", "calc"):  # an expression with a `;` of its own
                self._skip_proof()
            else:
                self.skip()
        self.take("by")
        self.skip()

    def _values(self) -> list[Expr]:
        found: list[Expr] = []
        while not found or self.take(","):
            found.append(self.node("default", self.node("type", text="_")) if self.take("*") else self.clause())
        return found

    def _one(self, parts: list[Expr]) -> Expr:
        return parts[0] if len(parts) == 1 else self.node("tuple", *parts)

    def _declaration(self) -> list[Expr]:
        mode = self.take("ghost")
        self.expect("var")
        patterns, types = list[Expr](), list[Expr]()
        while not patterns or self.take(","):
            pattern = self.pattern()
            patterns.append(self.node("name", MUTABLE, text=pattern.text) if pattern.op == "name" else pattern)
            types.append(self.type() if self.take(":") else self.node("type", text="_"))
        before, value = self._right_side(patterns, types)
        if value is ABSENT:
            return [self.node("declare", *pair, ABSENT, text=mode) for pair in zip(patterns, types, strict=True)]
        type_ = types[0] if len(types) == 1 else self.node("builtin", *types, text="tuple")
        return [*before, self.node("declare", self._one(patterns), type_, value, text=mode)]

    def _update(self) -> list[Expr]:
        targets = [] if self.peek() == ":-" else self._values()
        before, value = self._right_side(targets, [ABSENT] * len(targets))
        if value is ABSENT:
            return targets  # a call
        return [*before, self.node("assign", self._one(targets), value)] if targets else before

    def _right_side(self, targets: list[Expr], types: list[Expr]) -> tuple[list[Expr], Expr]:
        """The statements that come first, and the value for the targets."""
        if self.take(":="):
            return [], self._one(self._values())
        if self.take(":|"):
            if self.peek() == "assume" or len(targets) > 1 or targets[0].op != "name":
                raise self.refusal("`:|` can be translated only for one variable, whose value is shown to exist")
            return [], self.node("pick", self.node("binder", types[0], text=targets[0].text), self.clause())
        if not self.take(":-"):
            return [], ABSENT
        if self.peek() in ("expect", "assume"):
            raise self.refusal(f"`:- {self.peek()}` goes on as if nothing could fail")
        is_proved, source = self.take("assert"), self.clause()
        outcome, is_failure, failure, value = self.outcome_parts()
        leave = self.node(
            "block", self.node("assign", self.node("name", text=self.first_result), failure), self.node("return")
        )
        check = [] if is_proved else [self.node("if", is_failure, leave, NO_STATEMENTS)]
        return [self.node("declare", outcome, ABSENT, source), *check], value

    def _if(self) -> Expr:
        if self.peek() == "case" or (self.peek(), self.peek(1)) == ("{", "case"):
            return self._alternatives()
        test = self._guard()
        then, otherwise = self.block(), NO_STATEMENTS
        if self.take("else"):
            otherwise = self._if() if self.take("if") else self.block()
        return self.node("if", test, then, otherwise)

    def _guard(self) -> Expr:
        if self.take("*"):
            return self.refused("it branches on `*`, which is no test")
        return self.clause()

    def _alternatives(self) -> Expr:
        """Any case whose guard holds may run, so the first does. The verifier has shown that one holds."""
        is_braced, cases = self.take("{"), []
        while self.take("case"):
            self.in_guard = True
            guard = self.clause()
            self.in_guard = False
            self.expect("=>")
            cases.append((guard, self._statements()))
        if is_braced:
            self.expect("}")
        whole = cases.pop()[1]
        for guard, body in reversed(cases):
            whole = self.node("if", guard, body, whole)
        return whole

    def _match_statement(self) -> Expr:
        return self.match(lambda _: self._statements())

    def _measures(self) -> Expr:
        """What a loop's `decreases` clauses list. Its other clauses are dropped."""
        measures: list[Expr] = []
        while word := self.take("invariant", "decreases", "modifies"):
            parts = self.clause_parts()
            measures += parts if word == "decreases" else []
        return self.node("tuple", *measures)

    def _while(self, label: str) -> Expr:
        return self.node("while", self._guard(), self._measures(), self.block(), text=label)

    def _for(self, label: str) -> Expr:
        counter = self._binder()
        self.expect(":=")
        start, direction = self.clause(), self.next()
        if self.peek() == "*":
            raise self.refusal("a `for` has no end")
        ends = (start, self.clause())
        self._measures()
        span = self.node(
            "range", *(ends if direction == "to" else reversed(ends)), text="" if direction == "to" else "down"
        )
        return self.node("for", counter, span, self.block(), text=label)

    def _jump(self) -> Expr:
        words = list(iter(lambda: self.take("break", "continue"), ""))
        target = self.next() if self.peek() != ";" else str(len(words) - 1 or "")
        self.expect(";")
        return self.node(words[-1], text=target)

    def _forall(self) -> Expr:
        """It proves something, or it sets the items of an array all at once."""
        is_bracketed = self.take("(")
        binders, guards = self._binders()
        if is_bracketed:
            self.expect(")")
        if self.peek() == "ensures":
            while self.take("ensures"):
                self.clause_parts()
            if self.peek() == "{":
                self.skip()
            return NO_STATEMENTS
        body = self.block()
        if not any(node.op == "assign" for node in body.walk()):
            return NO_STATEMENTS
        match binders, body.args:
            case [binder], [
                Expr("assign", (Expr("library", (array, Expr("name", _, index)), "index") as item, value))
            ] if index == binder.text:
                position = self.node("binder", ABSENT, text=index)
                items = self.node("lambda", position, self.node("if", self._all(guards), value, item))
                length = self.node("library", array, text="len")
                whole = self.node("call", self.node("name", text="Seq.new"), length, items)
                return self.node("assign", self.node("library", array, text="items"), whole)
        raise self.refusal("a `forall` statement can be translated only where it sets `a[i]` for each `i`")
