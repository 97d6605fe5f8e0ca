"""The one tokenizer for Lean text. It finds comments, strings and words; what they mean is Lean's to say."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

DECLARING_KEYWORDS = ("def", "abbrev", "theorem", "instance", "structure", "inductive", "class", "opaque", "axiom")


class Kind(Enum):
    COMMENT = auto()
    STRING = auto()
    WORD = auto()
    NUMBER = auto()
    SYMBOL = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    line: int
    column: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


_LETTER = r"A-Za-z_À-ÖØ-öø-ſα-κμ-ωΑ-ΟΡΤ-Ωϊ-ϻἀ-῾℀-⅏𝒜-𝖟"
_PART = rf"(?:«[^»\n]*»|[{_LETTER}][{_LETTER}0-9'!?₀-₉ₐ-ₜᵢ-ᵪⱼ]*)"
_NAME = re.compile(rf"{_PART}(?:\.{_PART})*")
_TOKEN = re.compile(
    rf"""(?P<COMMENT>--[^\n]*|/-)
      |(?P<STRING>r(?P<hashes>\#*)".*?(?:"(?P=hashes)|\Z)|[smf]!"|"(?:\\.|[^"\\])*+"?|'(?:\\[^\n][0-9a-fA-F]{{0,4}}|[^'\\\n])')
      |(?P<WORD>\#?{_NAME.pattern})
      |(?P<NUMBER>[0-9][0-9a-zA-Z_]*)
      |(?P<SYMBOL>:=|=>|\S)""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/-|-/")
_INTERPOLATION_STARTS = ('s!"', 'm!"', 'f!"')
_INTERPOLATION_EDGE = re.compile(r'\\.|["{}]', re.DOTALL)
_LONG_TEXT = 20_000
_HEADER_WORDS = ("module", "prelude", "public", "meta")


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def tokenize(text: str) -> tuple[Token, ...]:
    return (_of_long_text if len(text) > _LONG_TEXT else _of_short_text)(text)


def _all_tokens(text: str) -> tuple[Token, ...]:
    return tuple(tokenize_once(text))


# Each pause in typing makes another version of a file, and a long one has megabytes of tokens.
_of_short_text, _of_long_text = lru_cache(maxsize=128)(_all_tokens), lru_cache(maxsize=6)(_all_tokens)


def code_tokens(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.kind is not Kind.COMMENT]


def last_part(name: str) -> str:
    return "".join(name_parts(name)[-1:])


def declared_names(text: str) -> list[tuple[str, int]]:
    """List the names that follow a declaring keyword, with their lines. A hint of where to ask Lean, no more."""
    names = (name for keyword, name in pairwise(code_tokens(text)) if keyword.text in DECLARING_KEYWORDS)
    return [(name.text, name.line) for name in names if name.kind is Kind.WORD]


def imports(text: str) -> list[Token]:
    """The module names in a file's header."""
    found = []
    expecting_name = False
    for token in tokenize_once(text):
        if token.kind is Kind.COMMENT or (expecting_name and token.text == "all"):
            continue
        if expecting_name and token.kind is Kind.WORD:
            found.append(token)
            expecting_name = False
        elif token.text == "import":
            expecting_name = True
        elif token.text not in _HEADER_WORDS:
            break
    return found


def name_parts(name: str) -> list[str]:
    return [part.strip("«»") for part in re.findall(r"«[^»]*»|[^.]+", name)]


def join_name(parts: list[str]) -> str:
    return ".".join(part if is_name(part) and "." not in part else f"«{part}»" for part in parts)


def comment_depth(comment: str) -> int:
    """How many block comments are still open at the end of an unfinished one."""
    return 1 + sum(1 if edge == "/-" else -1 for edge in _COMMENT_EDGE.findall(comment, 3))


def tokenize_once(text: str) -> Iterator[Token]:
    """Tokenize lazily, and without the cache."""
    offset = counted = line_start = 0
    line = 1
    while found := _TOKEN.search(text, offset):
        start, offset = found.span()
        if found.group() == "/-":
            offset = _comment_end(text, offset)
        elif found.group() in _INTERPOLATION_STARTS:
            offset = _interpolation_end(text, offset)
        if breaks := text.count("\n", counted, start):
            line += breaks
            line_start = text.rfind("\n", counted, start) + 1
        counted = start
        yield Token(Kind[found.lastgroup or "SYMBOL"], text[start:offset], start, line, start - line_start)


def _comment_end(text: str, offset: int) -> int:
    depth = 1
    # The third character of `/--` opens a doc comment, and cannot start its `-/`.
    for edge in _COMMENT_EDGE.finditer(text, offset + text.startswith("-", offset)):
        depth += 1 if edge.group() == "/-" else -1
        if depth == 0:
            return edge.end()
    return len(text)


def _interpolation_end(text: str, offset: int) -> int:
    closers = ['"']
    for edge in _INTERPOLATION_EDGE.finditer(text, offset):
        if edge.group() == closers[-1]:
            closers.pop()
        elif edge.group() in ('"', "{"):
            closers.append('"' if edge.group() == '"' else "}")
        if not closers:
            return edge.end()
    return len(text)
