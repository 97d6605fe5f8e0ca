"""Dafny's types, patterns and expressions."""

import re
from collections.abc import Callable
from functools import partial

from studio.sources.dafny import SYNTAX
from studio.translate.parsing import ABSENT, Cursor, Expr
from studio.translate.verified.syntax import FRESH

_NUMBERS = r"(?<!\.)\d[\d_]*\.\d+|0x[0-9a-fA-F_]+|\d[\d_]*"
_SYMBOLS = _NUMBERS + r"|<==>|==>|<==|-->|!in\b|:[:=|-]|[=!<>]=|&&|\|\||!!|\.\.\.?|[=~-]>|<-(?=\s)|<<|>>|\{:"
_COLLECTIONS = ("seq", "set", "iset", "multiset", "map", "imap")
_RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "in", "!in", "!!")
_LEVELS = (("<<", ">>"), ("+", "-"), ("*", "/", "%"), ("&", "|", "^"))
_HEAP = ("old", "fresh", "unchanged", "allocated", "null")
_AFTER_TYPES = ("(", ")", ".", ",", ";", "]", "}", "==", "!=", "")


class DafnyExpressionParser(Cursor):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__(text, SYNTAX, _SYMBOLS, first_line)
        self._drop_attributes()
        self._allows_statement = True
        self._bar_ends = False  # inside `|…|`, and in the range of a quantified variable
        self.in_guard = False  # of a case, where `=>` starts no function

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
        if re.fullmatch(r"real|ORDINAL|object\??|array(\?|\d+\??)", name):
            return self.refused(f"it uses the type `{name}`")
        is_builtin = name in (*_COLLECTIONS, "array", "int", "nat", "bool", "char") or re.fullmatch(r"bv\d+", name)
        return self.node("builtin" if is_builtin else "type", *arguments, text=name)

    def _type_arguments(self) -> list[Expr]:
        self.expect("<")
        return self.listed(self.type, ">")

    def expression(self, *, bar_ends: bool = False, allows_statement: bool = True) -> Expr:
        outer = self._bar_ends, self._allows_statement
        self._bar_ends, self._allows_statement = bar_ends, allows_statement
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

    def clause_parts(self) -> list[Expr]:
        parts: list[Expr] = []
        while not parts or self.take(","):
            parts.append(self.refused("it may never end, as `decreases *` says") if self.take("*") else self.clause())
        self.take(";")
        return parts

    def _rest(self) -> Expr:
        """The last part of an expression that reaches as far as it can."""
        return self.expression(bar_ends=self._bar_ends, allows_statement=self._allows_statement)

    def _equivalence(self) -> Expr:
        left = self._implication()
        while self.take("<==>"):
            left = self.binary("<==>", left, self._implication())
        return left

    def _implication(self) -> Expr:
        left = self._logical()
        if self.take("==>"):
            return self.binary("==>", left, self._implication())
        while self.take("<=="):
            left = self.binary("==>", self._logical(), left)
        return left

    def _logical(self) -> Expr:
        self.take("&&", "||")
        left = self._relation()
        while operator := self.take("&&", "||"):
            left = self.binary(operator, left, self._relation())
        return left

    def _relation(self) -> Expr:
        whole = left = self._arithmetic(0)
        earlier: list[Expr] = []
        while operator := self.take(*_RELATIONS):
            right = ABSENT if operator in ("==", "!=") and self.take("null") else self._arithmetic(0)
            if right is ABSENT:  # no type that holds `null` is drafted
                test = self.node("bool", text=str(operator == "!=").lower())
            elif operator.endswith("in"):
                test = self.node("library", right, left, text="contains")
                test = test if operator == "in" else self.node("unary", test, text="!")
            else:
                test = self.binary(operator, left, right)
            if operator == "!!":  # a chain of these is about every pair
                for other in earlier:
                    test = self.binary("&&", self.binary("!!", other, right), test)
            whole = self.binary("&&", whole, test) if earlier else test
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
            left = self.binary(self.next(), left, self._arithmetic(level + 1))
        return left

    def _unary(self) -> Expr:
        if operator := self.take("-", "!"):
            return self.node("unary", self._unary(), text=operator)
        return self._endless() or self._suffixes(self._primary())

    def _binder(self) -> Expr:
        name = self.word()
        return self.node("binder", self.type() if self.take(":") else ABSENT, text=name)

    def _binders(self) -> tuple[list[Expr], list[Expr]]:
        """The variables, and the conditions that come with them."""
        binders, guards = list[Expr](), list[Expr]()
        while not binders or self.take(","):
            binders.append(self._binder())
            if self.take("<-"):
                whole = self.expression(bar_ends=True)
                guards.append(self.node("library", whole, self.node("name", text=binders[-1].text), text="contains"))
            if self.take("|"):
                guards.append(self.expression(bar_ends=self._bar_ends, allows_statement=False))
        return binders, guards

    def _all(self, parts: list[Expr]) -> Expr:
        if len(parts) > 1:
            return self.binary("&&", self._all(parts[:-1]), parts[-1])
        if parts:
            return parts[0]
        return self.node("bool", text="true")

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
            if guards:
                body = self.binary("==>" if word == "forall" else "&&", self._all(guards), body)
            return self.node(word, *binders, body)
        if word in ("set", "iset", "map", "imap") and self.token(1).is_word:
            return self._comprehension(self.next())
        if self.take("match"):
            return self.match(lambda is_braced: self.expression() if is_braced else self._rest())
        if self.take("ghost", "var") or word == ":-":
            return self._let()
        if self.take("assert", "assume", "expect", "reveal", "calc"):
            self.skip_to(*(["{"] if word == "calc" else [";", "by"]))
            self.take("by")
            self.skip()
            if word == "assume" and self._rest():
                return self.refused("it assumes what it has not proved")
            return self._rest()
        return self._lambda() if not self.in_guard and self._may_be_lambda() else None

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
        binders = self.listed(self._binder, ")") if self.take("(") else [self.node("binder", ABSENT, text=self.word())]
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

    def match(self, body: Callable[[bool], Expr]) -> Expr:
        """`body` parses what follows a `=>`, and is told whether the cases are in braces."""
        subject, cases = self.expression(allows_statement=False), []
        is_braced = self.take("{")
        while self.take("case"):
            self.take("|")
            options = [self.pattern()]
            while self.take("|"):
                options.append(self.pattern())
            self.expect("=>")
            patterns = self.node("or", *options)
            cases.append(self.node("case", patterns, ABSENT, body(bool(is_braced))))
        if is_braced:
            self.expect("}")
        return self.node("match", subject, *cases)

    def pattern(self) -> Expr:
        if self.take("("):
            return self.parenthesised(self.pattern)
        if not self.token().is_word or self.peek() in ("true", "false"):
            return self.node("number", text=f"-{self.next()}") if self.take("-") else self._primary()
        name = self.word()
        if self.take("("):
            return self.node("constructor", *self.listed(self._typed_pattern, ")"), text=name)
        return self.node("name", text=name)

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
            outcome, is_failure, failure, value = self.outcome_parts()
            rest = self.node("let", *targets[0], value, body) if targets else body
            return self.node("let", outcome, ABSENT, values[0], self.node("if", is_failure, failure, rest))
        if sign != ":=" or len(values) != len(targets):
            return self.refused("it chooses a value with `:|`, and Lean's choice could differ")
        if len(targets) > 1:
            pattern = self.node("tuple", *(target for target, _ in targets))
            return self.node("let", pattern, ABSENT, self.node("tuple", *values), body)
        return self.node("let", *targets[0], values[0], body)

    def outcome_parts(self) -> tuple[Expr, Expr, Expr, Expr]:
        """For `:-`: a variable, whether it holds a failure, that failure passed on, and its value."""
        outcome = self.node("name", text="outcome'")
        is_failure, failure, value = (
            self.node("call", self.node("dot", outcome, text=member))
            for member in ("IsFailure", "PropagateFailure", "Extract")
        )
        return outcome, is_failure, failure, value

    def _new(self) -> Expr:
        item = self.node("type", text="_") if self.peek() == "[" else self.type()
        if not self.take("["):
            raise self.refusal("it makes an object on the heap, which Lean's functions do not have")
        lengths = self.listed(self.expression, "]")
        if self.peek() == "[":
            return self.node("new", item, self._primary())
        if self.take("("):
            make = self.node("name", text="Seq.new")
            return self.node("new", item, self.node("call", make, *lengths, *self.listed(self.expression, ")")))
        value = self.node("default", item)
        for length in reversed(lengths):
            value = self.node("filled", value, length)
        for _ in lengths[1:]:
            item = self.node("builtin", item, text="seq")
        return self.node("new", item, value)

    def _two_state(self, word: str) -> Expr:
        arguments = self.listed(self.expression, ")")
        if word == "old":
            return self.node("old", *arguments)
        if word == "fresh":  # every array that a draft returns is a value of its own
            return self.node("bool", FRESH, text="true")
        contents = [self.node("library", array, text="items") for array in arguments]
        return self._all([self.binary("==", items, self.node("old", items)) for items in contents])

    def _primary(self) -> Expr:
        text = self.next()
        if text in ("true", "false") or text[0].isdigit() or (text[-1] in "\"'" and not self.token(-1).is_word):
            kind = (
                "bool" if text[0] in "tf" else "number" if text[0].isdigit() else "char" if text[0] == "'" else "string"
            )
            if kind == "number" and "." in text:
                return self.refused("it uses real numbers")
            return self.node(kind, text=text)
        if text == "(":
            return self.parenthesised(self.expression)
        if text == "|":
            inner = self.expression(bar_ends=True)
            self.expect("|")
            return self.node("library", inner, text="len")
        if text in ("[", "{") or (text in ("iset", "multiset") and self.take("{")):
            items = self.listed(self.expression, "]" if text == "[" else "}")
            return self.node("display", *items, text={"[": "seq", "{": "set"}.get(text, text))
        if text in ("map", "imap") and self.take("["):
            return self.node("display", *self.listed(self._maplet, "]"), text=text)
        if text == "multiset" and self.take("("):
            return self.node("library", *self.listed(self.expression, ")"), text="to_multiset")
        if text == "seq":
            return self.node("name", text="Seq.new")
        if text == "new":
            return self._new()
        if text in ("old", "fresh", "unchanged") and self.take("("):
            return self._two_state(text)
        if text in _HEAP:
            self.at += 2 if self.peek() == "@" else 0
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
            may_be_generic = self.peek() == "<" and value.op in ("name", "dot")
            if self.take("."):
                if self.take("("):
                    value = self.node("update", value, *self.listed(self._argument, ")"))
                else:
                    value = self.node("dot", value, text=self.next())
            elif self.take("("):
                value = self.node("call", value, *self.listed(self._argument, ")"))
            elif self.take("["):
                value = self._selection(value)
            elif may_be_generic and (generic := self.attempt(partial(self._generic, value))):
                value = generic
            else:
                return value

    def _selection(self, whole: Expr) -> Expr:
        start = None if self.peek() == ".." else self.expression()
        while start and self.take(","):  # an array of several dimensions is an array of rows
            whole, start = self.node("library", whole, start, text="index"), self.expression()
        sign = self.take("..", ":=")
        stop = self.expression() if sign and self.peek() != "]" else None
        self.expect("]")
        if sign == "..":
            name = "subrange" if start and stop else "skip" if start else "take" if stop else "items"
        else:
            name = "update" if sign else "index"
        return self.node("library", whole, *filter(None, (start, stop)), text=name)
