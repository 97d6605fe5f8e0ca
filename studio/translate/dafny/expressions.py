"""Dafny's types, patterns and expressions."""

import re
from functools import partial

from studio.sources.dafny import SYNTAX
from studio.translate.parsing import ABSENT, Cursor, Expr

_NUMBERS = r"(?<!\.)\d[\d_]*\.\d+|0x[0-9a-fA-F_]+|\d[\d_]*"
_SYMBOLS = _NUMBERS + r"|<==>|==>|<==|-->|!in\b|:[:=|-]|[=!<>]=|&&|\|\||!!|\.\.\.?|[=~-]>|<-(?=\s)|<<|>>|\{:"
_COLLECTIONS = ("seq", "set", "iset", "multiset", "map", "imap")
_RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "in", "!in", "!!")
_LEVELS = (("<<", ">>"), ("+", "-"), ("*", "/", "%"), ("&", "|", "^"))
_HEAP = ("old", "fresh", "unchanged", "allocated", "new", "null")
_AFTER_TYPES = ("(", ")", ".", ",", ";", "]", "}", "==", "!=", "")


class DafnyExpressionParser(Cursor):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__(text, SYNTAX, _SYMBOLS, first_line)
        self._drop_attributes()
        self._allows_statement = True
        self._bar_ends = False  # inside `|…|`, and in the range of a quantified variable

    def _drop_attributes(self) -> None:
        self.attributes, kept, depth = set[str](), [], 0
        for index, token in enumerate(self.tokens):
            if token.text == "{:" and index + 1 < len(self.tokens):
                self.attributes.add(self.tokens[index + 1].text)
            if token.text == "{:" or depth:
                depth += (token.text in ("{:", "{")) - (token.text == "}")
            else:
                kept.append(token)
        self.tokens = kept

    def refused(self, reason: str) -> Expr:
        return self.node("refused", text=reason)

    def type(self) -> Expr:
        parts = self.listed(self.type, ")") if self.take("(") else [self._named_type()]
        if self.take("->", "-->", "~>"):
            return self.node("builtin", *parts, self.type(), text="fn")
        return parts[0] if len(parts) == 1 else self.node("builtin", *parts, text="tuple")

    def _named_type(self) -> Expr:
        name = self.word()
        while self.peek() == "." and self.token(1).is_word:
            name += self.next() + self.next()
        arguments = (
            self.attempt(self._type_arguments) or [] if self.peek() == "<" and name not in ("int", "nat") else []
        )
        if name == "string":
            return self.node("builtin", self.node("builtin", text="char"), text="seq")
        if re.fullmatch(r"real|ORDINAL|object\??|array\d*\??", name):
            return self.refused(f"it uses the type `{name}`")
        is_builtin = name in (*_COLLECTIONS, "int", "nat", "bool", "char") or re.fullmatch(r"bv\d+", name)
        return self.node("builtin" if is_builtin else "type", *arguments, text=name)

    def _type_arguments(self) -> list[Expr]:
        self.expect("<")
        return self.listed(self.type, ">")

    def expression(self, *, bar_ends: bool = False, allows_statement: bool = True) -> Expr:
        outer, self._bar_ends, self._allows_statement = (
            (self._bar_ends, self._allows_statement),
            bar_ends,
            allows_statement,
        )
        try:
            found = self._equivalence()
            # A lemma's call, which only helps the proof.
            while allows_statement and self.peek() == ";" and found.op == "call" and self.peek(1) not in ("", "}"):
                self.next()
                found = self._equivalence()
            return found
        finally:
            self._bar_ends, self._allows_statement = outer

    def clause(self) -> Expr:
        return self.expression(allows_statement=False)

    def _rest(self) -> Expr:
        """The last part of an expression that reaches as far as it can."""
        return self.expression(bar_ends=self._bar_ends, allows_statement=self._allows_statement)

    def _binary(self, operator: str, left: Expr, right: Expr) -> Expr:
        return self.node("binary", left, right, text=operator)

    def _equivalence(self) -> Expr:
        left = self._implication()
        while self.take("<==>"):
            left = self._binary("<==>", left, self._implication())
        return left

    def _implication(self) -> Expr:
        left = self._logical()
        if self.take("==>"):
            return self._binary("==>", left, self._implication())
        while self.take("<=="):
            left = self._binary("==>", self._logical(), left)
        return left

    def _logical(self) -> Expr:
        self.take("&&", "||")
        left = self._relation()
        while operator := self.take("&&", "||"):
            left = self._binary(operator, left, self._relation())
        return left

    def _relation(self) -> Expr:
        whole = left = self._arithmetic(0)
        earlier: list[Expr] = []
        while operator := self.take(*_RELATIONS):
            right = self._arithmetic(0)
            if operator.endswith("in"):
                test = self.node("library", right, left, text="contains")
                test = test if operator == "in" else self.node("unary", test, text="!")
            else:
                test = self._binary(operator, left, right)
            for other in earlier if operator == "!!" else ():  # a chain of these is about every pair
                test = self._binary("&&", self._binary("!!", other, right), test)
            whole = self._binary("&&", whole, test) if earlier else test
            earlier.append(left)
            left = right
        return whole

    def _arithmetic(self, level: int) -> Expr:
        if level == len(_LEVELS):
            value = self._unary()
            while word := self.take("as", "is"):
                type_ = self.type()
                value = self.node("cast", value, type_) if word == "as" else self.refused("it tests a type with `is`")
            return value
        left = self._arithmetic(level + 1)
        while self.peek() in _LEVELS[level] and not (self._bar_ends and self.peek() == "|"):
            left = self._binary(self.next(), left, self._arithmetic(level + 1))
        return left

    def _unary(self) -> Expr:
        if operator := self.take("-", "!"):
            return self.node("unary", self._unary(), text=operator)
        return self._endless() or self._suffixes(self._primary())

    def _binders(self) -> tuple[list[Expr], list[Expr]]:
        """The variables, and the conditions that come with them."""
        binders, guards = list[Expr](), list[Expr]()
        while not binders or self.take(","):
            name = self.word()
            binders.append(self.node("binder", self.type() if self.take(":") else ABSENT, text=name))
            if self.take("<-"):
                guards.append(
                    self.node("library", self.expression(bar_ends=True), self.node("name", text=name), text="contains")
                )
            if self.take("|"):
                guards.append(self.expression(bar_ends=self._bar_ends, allows_statement=False))
        return binders, guards

    def _all(self, parts: list[Expr]) -> Expr:
        return (
            self._binary("&&", self._all(parts[:-1]), parts[-1])
            if len(parts) > 1
            else parts[0]
            if parts
            else self.node("bool", text="true")
        )

    def _endless(self) -> Expr | None:
        word = self.peek()
        if self.take("if"):
            test = self.expression()
            self.expect("then")
            then = self.expression()
            self.expect("else")
            return self.node("if", test, then, self._rest())
        if self.take("forall", "exists"):
            binders, guards = self._binders()
            self.expect("::")
            body = self._rest()
            return self.node(
                word,
                *binders,
                self._binary("==>" if word == "forall" else "&&", self._all(guards), body) if guards else body,
            )
        if word in ("set", "iset", "map", "imap") and self.token(1).is_word:
            return self._comprehension(self.next())
        if self.take("match"):
            return self._match()
        if self.take("ghost", "var") or word == ":-":
            return self._let()
        if self.take("assert", "assume", "expect", "reveal", "calc"):
            self.skip_to(*(["{"] if word == "calc" else [";", "by"]))
            self.take("by")
            self.skip()
            return (
                self.refused("it assumes what it has not proved") if word == "assume" and self._rest() else self._rest()
            )
        return self._lambda() if self._may_be_lambda() else None

    def _may_be_lambda(self) -> bool:
        start = self.at
        if self.peek() == "(" or self.token().is_word:
            self.skip()
        is_lambda = self.at > start and (
            self.peek() == "=>"
            or (self.peek() in ("requires", "reads") and self.peek(start - self.at - 1) in ("(", ",", ":="))
        )
        self.at = start
        return is_lambda

    def _lambda(self) -> Expr:
        def binder() -> Expr:
            name = self.word()
            return self.node("binder", self.type() if self.take(":") else ABSENT, text=name)

        binders = self.listed(binder, ")") if self.take("(") else [self.node("binder", ABSENT, text=self.word())]
        self.skip_to("=>")  # a Lean function is total, so it needs no `requires`
        self.next()
        return self.node("lambda", *binders, self._rest())

    def _comprehension(self, kind: str) -> Expr:
        binders, guards = self._binders()
        member = own = self.node("name", text=binders[0].text)
        if self.take("::"):
            member = self._rest()
        parts = (
            (member, ABSENT) if kind.endswith("set") else (member, self._rest()) if self.take(":=") else (own, member)
        )
        return self.node("comprehension", *binders, self._all(guards), *parts, text=kind)

    def _match(self) -> Expr:
        subject, cases = self.expression(allows_statement=False), []
        is_braced = self.take("{")
        while self.take("case"):
            self.take("|")
            options = [self.pattern()]
            while self.take("|"):
                options.append(self.pattern())
            self.expect("=>")
            cases.append(
                self.node("case", self.node("or", *options), ABSENT, self.expression() if is_braced else self._rest())
            )
        if is_braced:
            self.expect("}")
        return self.node("match", subject, *cases)

    def pattern(self) -> Expr:
        if self.take("("):
            parts = self.listed(self.pattern, ")")
            return parts[0] if len(parts) == 1 else self.node("tuple", *parts)
        if not self.token().is_word or self.peek() in ("true", "false"):
            return self.node("number", text=f"-{self.next()}") if self.take("-") else self._primary()
        name = self.word()
        return (
            self.node("constructor", *self.listed(self._typed_pattern, ")"), text=name)
            if self.take("(")
            else self.node("name", text=name)
        )

    def _typed_pattern(self) -> Expr:
        found = self.pattern()
        if self.take(":"):
            self.type()
        return found

    def _let(self) -> Expr:
        self.take("var")
        targets: list[tuple[Expr, Expr]] = []
        while self.peek() != ":-" and (not targets or self.take(",")):
            targets.append((self.pattern(), self.type() if self.take(":") else ABSENT))
        sign = self.next()
        values = [self.clause()]
        while self.take(","):
            values.append(self.clause())
        self.expect(";")
        body = self._rest()
        if sign == ":-":
            outcome = self.node("name", text="outcome'")
            is_failure, failure, value = (
                self.node("call", self.node("dot", outcome, text=member))
                for member in ("IsFailure", "PropagateFailure", "Extract")
            )
            rest = self.node("let", *targets[0], value, body) if targets else body
            return self.node("let", outcome, ABSENT, values[0], self.node("if", is_failure, failure, rest))
        if sign != ":=" or len(values) != len(targets):
            return self.refused("it chooses a value with `:|`, and Lean's choice could differ")
        if len(targets) > 1:
            return self.node(
                "let", self.node("tuple", *(target for target, _ in targets)), ABSENT, self.node("tuple", *values), body
            )
        return self.node("let", *targets[0], values[0], body)

    def _primary(self) -> Expr:
        text = self.next()
        if text in ("true", "false") or text[0].isdigit() or (text[-1] in "\"'" and not self.token(-1).is_word):
            kind = (
                "bool" if text[0] in "tf" else "number" if text[0].isdigit() else "char" if text[0] == "'" else "string"
            )
            return (
                self.refused("it uses real numbers") if kind == "number" and "." in text else self.node(kind, text=text)
            )
        if text == "(":
            parts = self.listed(self.expression, ")")
            return parts[0] if len(parts) == 1 else self.node("tuple", *parts)
        if text == "|":
            inner = self.expression(bar_ends=True)
            self.expect("|")
            return self.node("library", inner, text="len")
        if text in ("[", "{") or (text in ("iset", "multiset") and self.take("{")):
            return self.node(
                "display",
                *self.listed(self.expression, "]" if text == "[" else "}"),
                text={"[": "seq", "{": "set"}.get(text, text),
            )
        if text in ("map", "imap") and self.take("["):
            return self.node("display", *self.listed(self._maplet, "]"), text=text)
        if text == "multiset" and self.take("("):
            return self.node("library", *self.listed(self.expression, ")"), text="to_multiset")
        if text == "seq":
            return self.node("name", text="Seq.new")
        if text in _HEAP:
            return self.refused(f"`{text}` is about the heap, which Lean's functions do not have")
        if not self.token(-1).is_word:
            self.at -= 1
            raise self.unexpected()
        return self.node("name", text=text)

    def _maplet(self) -> Expr:
        key = self.expression()
        self.expect(":=")
        return self.node("tuple", key, self.expression())

    def _argument(self) -> Expr:
        if self.peek(1) == ":=":
            name, _ = self.next(), self.next()
            return self.node("named", self.expression(), text=name)
        return self.expression()

    def _generic(self, value: Expr) -> Expr:
        found = self._type_arguments()
        if self.peek() not in _AFTER_TYPES:
            raise self.unexpected()
        return self.node("generic", value, *found)

    def _suffixes(self, value: Expr) -> Expr:
        while True:
            if self.take("."):
                value = (
                    self.node("update", value, *self.listed(self._argument, ")"))
                    if self.take("(")
                    else self.node("dot", value, text=self.next())
                )
            elif self.take("("):
                value = self.node("call", value, *self.listed(self._argument, ")"))
            elif self.take("["):
                value = self._selection(value)
            elif (
                self.peek() == "<"
                and value.op in ("name", "dot")
                and (generic := self.attempt(partial(self._generic, value)))
            ):
                value = generic
            else:
                return value

    def _selection(self, whole: Expr) -> Expr:
        start = None if self.peek() == ".." else self.expression()
        sign = self.take("..", ":=")
        stop = self.expression() if sign and self.peek() != "]" else None
        self.expect("]")
        name = (
            "index"
            if not sign
            else "update"
            if sign == ":="
            else "subrange"
            if start and stop
            else "skip"
            if start
            else "take"
        )
        return self.node("library", whole, *filter(None, (start, stop)), text=name) if start or stop else whole
