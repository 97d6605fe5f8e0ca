"""The patterns and expressions of Rust with Verus's additions."""

import re
from abc import ABC, abstractmethod

from studio.translate.parsing import ABSENT, CLOSERS, Expr
from studio.translate.verified.syntax import MUTABLE, NO_STATEMENTS
from studio.translate.verus.types import BUILTIN, VerusTypeParser

_RELATIONS = dict.fromkeys(("==", "===", "=~=", "=~~="), "==") | dict.fromkeys(("!=", "!==", "!~=", "!~~="), "!=")
_RELATIONS |= {symbol: symbol for symbol in ("<", "<=", ">", ">=")}
_LOOSE = ("|||", "&&&", "<==>", "<==", "==>", "||", "&&")
_QUANTIFIER_LEVEL = _LOOSE.index("<==>")  # its body ends before a `&&&` or `|||`
_TIGHT = (("|",), ("^",), ("&",), ("<<", ">>"), ("+", "-"), ("*", "/", "%"))
_DISPLAYS = {"vec": "seq"} | {name: name for name in ("seq", "set", "map", "iset", "imap")}
_CONTROL = ("while", "for", "loop", "return", "break", "continue")


class VerusExpressionParser(VerusTypeParser, ABC):
    def __init__(self, text: str, first_line: int, *, has_finite_sets: bool = True) -> None:
        super().__init__(text, first_line, has_finite_sets=has_finite_sets)
        self.returns_option = False  # or else `?` is about a `Result`
        self._braces_end = False  # in a condition, where `Name {` starts no struct

    @abstractmethod
    def block(self) -> Expr: ...

    @abstractmethod
    def control(self, word: str) -> Expr:
        """A loop or a jump, after its first word or its label."""

    @abstractmethod
    def assignment(self) -> Expr:
        """Or an expression."""

    def expression(self, *, braces_end: bool = False, level: int = 0) -> Expr:
        outer, self._braces_end = self._braces_end, braces_end
        try:
            start = self._loose(level)
            if not (sign := self.take("..", "..=")):
                return start
            end = self._loose(level)
            return self.node("range", start, self.node("successor", end) if sign == "..=" else end)
        finally:
            self._braces_end = outer

    def _loose(self, level: int) -> Expr:
        if level == len(_LOOSE):
            return self._relation()
        operator = _LOOSE[level]
        if level < _QUANTIFIER_LEVEL:
            self.take(operator)
        operands = [self._loose(level + 1)]
        while self.take(operator):
            operands.append(self._loose(level + 1))
        return self._joined(operator[:2] if level < _QUANTIFIER_LEVEL else operator, operands)

    def _joined(self, operator: str, operands: list[Expr]) -> Expr:
        whole, *rest = operands
        if rest and whole.op == "match" and whole.text == "matches" and operator in ("&&", "==>"):
            # What the pattern binds reaches to the right.
            otherwise = self.node("bool", text=str(operator == "==>").lower())
            return self.choice(whole.args[0], whole.args[1].args[0], self._joined(operator, rest), otherwise)
        for at, operand in enumerate(rest):
            if operator == "==>" or (operator == "&&" and (operand.op, operand.text) == ("match", "matches")):
                return self.binary(operator, whole, self._joined(operator, rest[at:]))
            whole = self.binary("==>", operand, whole) if operator == "<==" else self.binary(operator, whole, operand)
        return whole

    def choice(self, subject: Expr, pattern: Expr, then: Expr, otherwise: Expr, text: str = "") -> Expr:
        first = self.node("case", pattern, ABSENT, then)
        second = self.node("case", self.node("name", text="_"), ABSENT, otherwise)
        return self.node("match", subject, first, second, text=text)

    def _matches(self, subject: Expr) -> Expr:
        pattern = self.pattern()
        return self.choice(subject, pattern, self.node("bool", text="true"), self.node("bool", text="false"), "matches")

    def _relation(self) -> Expr:
        whole = left = self._tight(0)
        while operator := self.take(*_RELATIONS):
            right = self._tight(0)
            test = self.binary(_RELATIONS[operator], left, right)
            whole, left = test if whole is left else self.binary("&&", whole, test), right
        return whole

    def _tight(self, level: int) -> Expr:
        if level == len(_TIGHT):
            return self._cast()
        left = self._tight(level + 1)
        while operator := self.take(*_TIGHT[level]):
            left = self.binary(operator, left, self._tight(level + 1))
        return left

    def _cast(self) -> Expr:
        value = self._unary()
        while self.peek() in ("as", "is", "matches", "has") or (self.peek() == "!" and self.peek(1) in ("is", "has")):
            is_negated, word = self.take("!"), self.next()
            if word == "is":
                value = self.node("dot", value, text=f"{self.word()}?")
            elif word == "has":
                value = self.node("library", value, self._unary(), text="contains")
            else:
                value = self.node("cast", value, self.type()) if word == "as" else self._matches(value)
            value = self.node("unary", value, text="!") if is_negated else value
        return value

    def _unary(self) -> Expr:
        if self.take("*"):
            return self.node("dereference", self._unary())
        if self.take("&", "&&"):
            return self.node("borrow", self._unary()) if self.take("mut") else self._unary()
        if operator := self.take("-", "!"):
            return self.node("unary", self._unary(), text=operator)
        if self.peek() in ("|", "||", "forall", "exists", "choose"):
            word = self.take("forall", "exists", "choose") or "lambda"
            binders = [] if self.take("||") or not self.take("|") else self.listed(self._binder, "|")
            if self.take("->"):
                self.type()
            level = 0 if self.peek() in _LOOSE else _QUANTIFIER_LEVEL
            return self.node(word, *binders, self.expression(braces_end=self._braces_end, level=level))
        return self._suffixes(self.primary())

    def _binder(self) -> Expr:
        name = self.word()
        return self.node("binder", self.type() if self.take(":") else ABSENT, text=name)

    def primary(self) -> Expr:
        if self.peek() == "{":
            return self.block()
        is_word, text = self.token().is_word, self.next()
        if text[0].isdigit():
            digits, suffix, *_ = *re.split(r"([ui](?:8|16|32|64|128|size)|int|nat)$", text), ""
            number = self.node("number", text=digits)
            if suffix:
                return self.node("cast", number, self.node("builtin", text=BUILTIN.get(suffix, suffix)))
            return number
        if text in ("true", "false") or (len(text) > 2 and text[0] == text[-1] == "'"):
            return self.node("bool" if is_word else "char", text=text)
        if text == "(":
            inner = self.parenthesised(self.expression)
            return Expr(inner.op, inner.args, "", inner.line) if inner.op == "match" else inner
        if text == "[":
            return self._display("seq", "]")
        if text in ("if", "match"):
            return self._if() if text == "if" else self._match()
        if text in _CONTROL or text[0] == "'":
            return self.control(text)
        if text.endswith('"'):
            return self.refused("a string cannot be translated yet")
        if text in ("old", "final", "Ghost") and self.take("("):
            inner = self.parenthesised(self.expression)
            return inner if text == "final" else self.node(text.lower(), inner)
        if not is_word or text == "unsafe":
            raise self.refusal(f"`{text[:20]}` cannot be translated here yet")
        if self.peek() == "!" and self.peek(1) in CLOSERS:
            return self._macro(text)
        is_builtin = text in BUILTIN and self.peek() == "::"
        return self._path(self.node("name", text=self._current(text) if is_builtin else text))

    def _path(self, value: Expr) -> Expr:
        while self.take("::"):
            if self.take("<"):
                value = self.node("generic", value, *self.listed(self.type, ">"))
            else:
                value = self.node("dot", value, text=self.word())
        if self.peek() != "{" or self._braces_end:
            return value
        self.next()
        fields = self.listed(self._field, "}")
        if fields and fields[-1].op != "named":
            return self.node("update", fields[-1], *fields[:-1])
        maker = self.node("dot", value) if (value.op, value.text) == ("name", "Self") else value
        return self.node("call", maker, *fields)

    def _field(self) -> Expr:
        if self.take(".."):
            return self.expression()
        name = self.next()
        return self.node("named", self.expression() if self.take(":") else self.node("name", text=name), text=name)

    def _macro(self, name: str) -> Expr:
        self.next()
        if name not in (*_DISPLAYS, "matches"):
            self.skip()
            return self.refused(f"it uses the macro `{name}!`")
        closer = CLOSERS[self.next()]
        if name == "matches":
            subject = self.expression()
            self.expect(",")
            found = self._matches(subject)
            self.expect(closer)
            return Expr(found.op, found.args, "", found.line)
        return self._display(self._current(_DISPLAYS[name]), closer)

    def _display(self, kind: str, closer: str) -> Expr:
        def item() -> Expr:
            first, sign = self.expression(), self.take("=>", ";")
            return self.node("tuple" if sign == "=>" else "filled", first, self.expression()) if sign else first

        start, items = self.at, self.listed(item, closer)
        end, self.at = self.at, start
        self.skip_to(";", closer)
        is_repeated, self.at = self.peek() == ";", end
        return items[0] if is_repeated else self.node("display", *items, text=kind)

    def _tried(self, value: Expr) -> Expr:
        """`value?`"""
        inner = self.node("name", text="inner'")
        good = self.node("constructor", inner, text="Some" if self.returns_option else "Ok")
        if self.returns_option:
            return self.choice(value, good, inner, self.node("return", self.node("name", text="None")))
        bad = self.node("constructor", inner, text="Err")
        leave = self.node("return", self.node("call", self.node("name", text="Err"), inner))
        return self.node("match", value, self.node("case", good, ABSENT, inner), self.node("case", bad, ABSENT, leave))

    def _suffixes(self, value: Expr) -> Expr:
        while word := self.take(".", "->", "@", "(", "[", "?"):
            if word == "?":
                value = self._tried(value)
            elif word == "@":
                value = self.node("call", self.node("dot", value, text="view"))
            elif word in (".", "->"):
                name = self.next()
                value = self.node("dot", value, text=self._current(name) if name == "to_set" else name)
                if self.take("::") and self.take("<"):
                    self.listed(self.type, ">")
            elif word == "(":
                arguments = self.listed(self.expression, ")")
                is_box = value.op == "dot" and (value.args[0].text, value.text) == ("Box", "new")
                value = arguments[0] if is_box and arguments else self.node("call", value, *arguments)
            else:
                value = self.node("library", value, *self.listed(self.expression, "]"), text="index")
        return value

    def pattern(self) -> Expr:
        options = [self._simple_pattern()]
        while self.peek() == "|" and self.next():
            options.append(self._simple_pattern())
        return options[0] if len(options) == 1 else self.node("or", *options)

    def _simple_pattern(self) -> Expr:
        if self.take("&", "ref") and self.peek() == "mut":
            raise self.refusal("a pattern takes a `&mut` reference")
        if self.take("mut"):
            return self.node("name", MUTABLE, text=self.word())
        if self.take("("):
            return self.parenthesised(self.pattern)
        if not self.token().is_word or self.peek() in ("true", "false"):
            value = self.node("number", text=f"-{self.next()}") if self.take("-") else self.primary()
            return value.args[0] if value.op == "cast" else value
        name, is_path = self.word(), False
        while self.take("::"):
            name, is_path = name if self.take("<") and self.listed(self.type, ">") else self.word(), True

        def positional() -> Expr:
            return ABSENT if self.take("..") and self.peek() == ")" else self.pattern()

        def field() -> Expr:
            if self.take(".."):
                return ABSENT
            self.take("ref")
            key = self.next()
            return self.node("named", self.pattern() if self.take(":") else self.node("name", text=key), text=key)

        if self.peek() == "(" or (
            self.peek() == "{" and name[0].isupper() and (not self._braces_end or self.peek(2) in (":", ",", "}"))
        ):
            opener = self.next()
            parts = self.listed(field if opener == "{" else positional, CLOSERS[opener])
            return self.node("constructor", *(part for part in parts if part is not ABSENT), text=name)
        return self.node("constructor" if is_path else "name", text=name)

    def condition_pattern(self) -> Expr | None:
        """That of an `if let` or a `while let`."""
        if not self.take("let"):
            return None
        pattern = self.pattern()
        self.expect("=")
        return pattern

    def _if(self) -> Expr:
        pattern = self.condition_pattern()
        test, then, otherwise = self.expression(braces_end=True), self.block(), NO_STATEMENTS
        if self.take("else"):
            otherwise = self._if() if self.take("if") else self.block()
        return self.choice(test, pattern, then, otherwise) if pattern else self.node("if", test, then, otherwise)

    def _match(self) -> Expr:
        subject, cases = self.expression(braces_end=True), []
        self.expect("{")
        outer, self._braces_end = self._braces_end, False
        while not self.take("}"):
            self.take("|")
            pattern, guard = self.pattern(), self.expression() if self.take("if") else ABSENT
            self.expect("=>")
            cases.append(self.node("case", pattern, guard, self.block() if self.peek() == "{" else self.assignment()))
            self.take(",")
        self._braces_end = outer
        return self.node("match", subject, *cases)
