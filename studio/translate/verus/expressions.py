"""The types, patterns and expressions of Rust with Verus's additions."""

import re

from studio.sources.verus import SYNTAX
from studio.translate.parsing import ABSENT, CLOSERS, Cursor, Expr

_SYMBOLS = r"\d\w*|<==>|==>|<==|=~~=|=~=|!~=|===|!==|&&&|\|\|\||::|==|!=|<=|>=|&&|\|\||\.\.=?|=>|<<|>>|[-+*/%^|&]="
_RELATIONS = {"==": "==", "===": "==", "=~=": "==", "=~~=": "==", "!=": "!=", "!==": "!=", "!~=": "!="}
_RELATIONS |= {symbol: symbol for symbol in ("<", "<=", ">", ">=")}
_LOOSE = (("|||",), ("&&&",), ("<==>",), ("==>", "<=="), ("||",), ("&&",))
_TIGHT = (("|",), ("^",), ("&",), ("<<", ">>"), ("+", "-"), ("*", "/", "%"))
_BUILTIN = {"Seq": "seq", "Vec": "seq", "Set": "iset", "Map": "imap", "Multiset": "multiset", "Ghost": "ghost"}
_BUILTIN |= {"usize": "u64", "isize": "i64", **{name: name for name in ("Option", "int", "nat", "bool", "char")}}
_DISPLAYS = {"seq": "seq", "vec": "seq", "set": "iset", "map": "imap"}
_PROOF_WORDS = ("proof", "assert", "reveal", "reveal_with_fuel", "broadcast")


class VerusExpressionParser(Cursor):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__(text, SYNTAX, _SYMBOLS, first_line)
        self.attributes: set[str] = set()
        self._drop_attributes()
        self._has_returned = False
        self._in_value = 0  # a `return` there would leave more than its block
        self._braces_end = False  # in a condition, where `Name {` starts no struct

    def _drop_attributes(self) -> None:
        kept = []
        while self.peek():
            if self.peek() == "#" and "[" in (self.peek(1), self.peek(2)):
                start = self.at
                self.skip_to("[")
                self.skip()
                self.attributes |= {token.text for token in self.tokens[start : self.at]}
            else:
                kept.append(self.token())
                self.at += 1
        self.tokens, self.at = kept, 0

    def type(self) -> Expr:
        if self.take("&", "&&"):
            if self.peek().startswith("'"):
                self.next()
            if self.take("mut") and self.type():
                return self.refused("it changes a value through `&mut`")
            return self.type()
        if self.take("("):
            parts = self.listed(self.type, ")")
            return parts[0] if len(parts) == 1 else self.node("builtin", *parts, text="tuple")
        if self.take("["):
            item = self.type()
            is_array = self.peek() == ";"
            self.skip_to("]")
            self.next()
            if is_array:
                return self.refused("the length of an array would be lost")
            return self.node("builtin", item, text="seq")
        if self.take("impl", "dyn"):
            return self.refused(f"it uses a trait, `{self.type().text}`, as a type")
        path, arguments = [self.word()], list[Expr]()
        while self.peek() == "::" or (self.peek() == "<" and not re.fullmatch(r"int|nat|[ui](\d+|size)", path[-1])):
            self.take("::")
            if self.take("<"):
                arguments = [arg for arg in self.listed(self._type_argument, ">") if arg]
            else:
                path.append(self.word())
        if self.take("("):
            parts = self.listed(self.type, ")")
            result = self.type() if self.take("->") else self.node("builtin", text="tuple")
            if path[-1] in ("spec_fn", "FnSpec"):
                return self.node("builtin", *parts, result, text="fn")
            return self.refused("it takes executable code as a value")
        if path[-1] == "Box" and arguments:
            return arguments[0]
        if path[-1] in _BUILTIN or re.fullmatch(r"[ui](8|16|32|64)", path[-1]):
            return self.node("builtin", *arguments, text=_BUILTIN.get(path[-1], path[-1]))
        return self.node("type", *arguments, text=".".join(path))

    def _type_argument(self) -> Expr | None:
        return None if self.peek().startswith("'") and self.next() else self.type()

    def expression(self, *, braces_end: bool = False) -> Expr:
        outer, self._braces_end = self._braces_end, braces_end
        try:
            return self._loose(0)
        finally:
            self._braces_end = outer

    def _loose(self, level: int) -> Expr:
        if level == len(_LOOSE):
            return self._relation()
        self.take(*(symbol for symbol in _LOOSE[level] if level < 2))
        left = self._loose(level + 1)
        while operator := self.take(*_LOOSE[level]):
            right = self._loose(level if operator == "==>" or left.text == "matches" else level + 1)
            # What the pattern binds reaches to the right.
            if left.text == "matches" and operator in ("&&", "==>", "&&&"):
                pattern, otherwise = left.args[1].args[0], self.node("bool", text=str(operator == "==>").lower())
                left = self._choice(left.args[0], pattern, right, otherwise)
            elif operator == "<==":
                left = self.binary("==>", right, left)
            else:
                left = self.binary(operator[:2] if level < 2 else operator, left, right)
        return left

    def _choice(self, subject: Expr, pattern: Expr, then: Expr, otherwise: Expr, text: str = "") -> Expr:
        first = self.node("case", pattern, ABSENT, then)
        second = self.node("case", self.node("name", text="_"), ABSENT, otherwise)
        return self.node("match", subject, first, second, text=text)

    def _matches(self, subject: Expr) -> Expr:
        pattern = self.pattern()
        return self._choice(
            subject, pattern, self.node("bool", text="true"), self.node("bool", text="false"), "matches"
        )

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
        while self.peek() in ("as", "is", "matches", "has") or (self.peek(), self.peek(1)) == ("!", "is"):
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
        if self.take("&", "*", "&&"):
            if self.take("mut") and self._unary():
                return self.refused("it changes a value through `&mut`")
            return self._unary()
        if operator := self.take("-", "!"):
            return self.node("unary", self._unary(), text=operator)
        if self.peek() in ("|", "||", "forall", "exists", "choose"):
            word = self.take("forall", "exists", "choose") or "lambda"
            binders = [] if self.take("||") or not self.take("|") else self.listed(self._binder, "|")
            if self.take("->"):
                self.type()
            return self.node(word, *binders, self.expression(braces_end=self._braces_end))
        return self._suffixes(self._primary())

    def _binder(self) -> Expr:
        name = self.word()
        return self.node("binder", self.type() if self.take(":") else ABSENT, text=name)

    def _primary(self) -> Expr:
        if self.peek() == "{":
            return self.block()
        is_word, text = self.token().is_word, self.next()
        if text[0].isdigit():
            digits, suffix, *_ = *re.split(r"([ui](?:8|16|32|64|size)|int|nat)$", text), ""
            number = self.node("number", text=digits)
            if suffix:
                return self.node("cast", number, self.node("builtin", text=_BUILTIN.get(suffix, suffix)))
            return number
        if text in ("true", "false") or (text[0] == text[-1] == "'"):
            return self.node("bool" if is_word else "char", text=text)
        if text == "(":
            return self.parenthesised(self.expression)
        if text == "[":
            return self.node("display", *self.listed(self.expression, "]"), text="seq")
        if text in ("if", "match"):
            return self._if() if text == "if" else self._match()
        if text in ("while", "for", "loop"):
            raise self.refusal("it has a loop")
        if not is_word or text in ("return", "unsafe"):
            raise self.refusal(f"`{text[:20]}` cannot be translated here yet")
        if self.peek() == "!" and self.peek(1) in CLOSERS:
            return self._macro(text)
        return self._path(self.node("name", text=text))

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

        def item() -> Expr:
            first = self.expression()
            return self.node("tuple", first, self.expression()) if self.take("=>") else first

        return self.node("display", *self.listed(item, closer), text=_DISPLAYS[name])

    def _suffixes(self, value: Expr) -> Expr:
        while word := self.take(".", "->", "@", "(", "["):
            if word == "@":
                value = self.node("call", self.node("dot", value, text="view"))
            elif word in (".", "->"):
                value = self.node("dot", value, text=self.next())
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
        self.take("&", "ref")
        if self.take("("):
            return self.parenthesised(self.pattern)
        if not self.token().is_word or self.peek() in ("true", "false"):
            value = self.node("number", text=f"-{self.next()}") if self.take("-") else self._primary()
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

    def _if(self, rest: bool = False) -> Expr:
        """With `rest`, it may be a statement that returns, and then what follows it is its `else`."""
        pattern = self.pattern() if self.take("let") else None
        if pattern:
            self.expect("=")
        test, then = self.expression(braces_end=True), self.block()
        if self.take("else"):
            otherwise = self._if() if self.take("if") else self.block()
        elif rest and self._has_returned:
            self.take(";")
            otherwise = self._statements()
        else:
            raise self.refusal("an `if` is used for its effect")
        return self._choice(test, pattern, then, otherwise) if pattern else self.node("if", test, then, otherwise)

    def _match(self) -> Expr:
        subject, cases = self.expression(braces_end=True), []
        self.expect("{")
        outer, self._braces_end = self._braces_end, False
        while not self.take("}"):
            self.take("|")
            pattern, guard = self.pattern(), self.expression() if self.take("if") else ABSENT
            self.expect("=>")
            cases.append(self.node("case", pattern, guard, self.block() if self.peek() == "{" else self.expression()))
            self.take(",")
        self._braces_end = outer
        return self.node("match", subject, *cases)

    def block(self) -> Expr:
        self.expect("{")
        found = self._statements()
        self.expect("}")
        return found

    def _statements(self) -> Expr:
        self._has_returned = False
        while self.peek() in _PROOF_WORDS or (self.peek(), self.peek(1)) in (("let", "ghost"), ("let", "tracked")):
            self.skip_to(*(["{"] if self.peek() == "proof" else [";", "{"] if self.peek() == "assert" else [";"]))
            self.skip()
            self.take(";")
        if self.take("let"):
            if self.take("mut"):
                raise self.refusal("it has a variable that changes")
            pattern, type_ = self.pattern(), self.type() if self.take(":") else ABSENT
            self.expect("=")
            self._in_value += 1
            value = self.expression()
            self._in_value -= 1
            self.expect(";")
            return self.node("let", pattern, type_, value, self._statements())
        if not self._in_value and self.take("return"):
            value = self.expression()
            self.take(";")
            self._has_returned = True
            return value
        start = self.at
        if self.take("if") and (found := self.attempt(lambda: self._if(rest=True))) and self.peek() == "}":
            return found
        self.at = start
        value = self.expression()
        if self.peek() != "}":
            raise self.refusal("it has a statement with an effect")
        self._has_returned = False
        return value
