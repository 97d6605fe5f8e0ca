"""Rust's types, read from tokens whose attributes have been set aside."""

import re

from studio.sources.scanning import SourceToken
from studio.sources.verus import SYNTAX
from studio.translate.parsing import Cursor, Expr

_SYMBOLS = r"\d\w*|<==>|==>|<==|[=!]~~?=|===|!==|&&&|\|\|\||::|==|!=|<=|>=|&&|\|\||\.\.=?|=>|<<=?|>>=?|[-+*/%^|&]="
BUILTIN = {"Seq": "seq", "Vec": "seq", "Set": "set", "Map": "map", "ISet": "iset", "IMap": "imap"}
BUILTIN |= {"Multiset": "multiset", "Ghost": "ghost", "usize": "u64", "isize": "i64"}
BUILTIN |= {name: name for name in ("Option", "int", "nat", "bool", "char")}
_ONCE_INFINITE = {"Set": "ISet", "Map": "IMap", "set": "iset", "map": "imap", "to_set": "to_iset"}


class VerusTypeParser(Cursor):
    def __init__(self, text: str, first_line: int, *, has_finite_sets: bool = True) -> None:
        super().__init__(text, SYNTAX, _SYMBOLS, first_line)
        self.attributes: set[str] = set()
        self.attribute_contract: list[SourceToken] = []  # what the item's `#[verus_spec(…)]` holds
        self._renamed = {} if has_finite_sets else _ONCE_INFINITE
        self._drop_attributes()

    def _current(self, name: str) -> str:
        """What today's Verus calls it."""
        return self._renamed.get(name, name)

    def _drop_attributes(self) -> None:
        kept: list[SourceToken] = []
        while self.peek():
            if self.peek() == "#" and "[" in (self.peek(1), self.peek(2)):
                start = self.at
                self.skip_to("[")
                self.skip()
                self.attributes |= {token.text for token in self.tokens[start : self.at]}
                if not kept:
                    self.attribute_contract += self._verus_spec(start, self.at)
            else:
                kept.append(self.token())
                self.at += 1
        self.tokens, self.at = kept, 0

    def _verus_spec(self, start: int, end: int) -> list[SourceToken]:
        for at in range(start, end - 1):
            if (self.tokens[at].text, self.tokens[at + 1].text) == ("verus_spec", "("):
                self.at = at + 1
                self.skip()
                found, self.at = self.tokens[at + 2 : self.at - 1], end
                return found
        return []

    def type(self) -> Expr:
        if self.take("&", "&&"):
            if self.peek().startswith("'"):
                self.next()
            if self.take("mut") and self.type():
                return self.refused("it keeps or returns a `&mut` reference")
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
            trait = self.type()
            return trait if trait.op == "refused" else self.refused(f"it uses a trait, `{trait.text}`, as a type")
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
        path[-1] = self._current(path[-1]) if path[-1] in BUILTIN else path[-1]
        if path[-1] in BUILTIN or re.fullmatch(r"[ui](8|16|32|64|128)", path[-1]):
            return self.node("builtin", *arguments, text=BUILTIN.get(path[-1], path[-1]))
        return self.node("type", *arguments, text=".".join(path))

    def _type_argument(self) -> Expr | None:
        return None if self.peek().startswith("'") and self.next() else self.type()
