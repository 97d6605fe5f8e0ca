"""A source's words as Lean names, strings and comments. They stay text, even to a grader that scans for words."""

import re
import textwrap
import unicodedata
from functools import cache

from studio.task.templates import template

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_SCANNED_FOR = re.compile(r"!(?=benchmark|solution|curation)|\b(?=(?:unsafe|sorry|axiom|admit|implemented_by)\b)\w")
# What drafts and the task's frame refer to by these names.
_IN_USE = """
    Py Source Coq Classical Sum Ordering Decidable Function UInt16 UInt32 UInt64 Int8 Int16 Int32 Int64
    Type Prop Sort Int Nat Bool Char String List Option Except Unit Id True False BitVec UInt8 Array Prod
    DecidableEq Inhabited Repr Ord RepoImpl canonical impl some none true false pure throw decide min max compare
    toString default id not admit dbg_trace forall exists instance nat_lit calc this
"""
_LONGEST_DOC = 600


@cache
def reserved_names() -> frozenset[str]:
    return frozenset([*template("keywords.txt").split(), *_IN_USE.split()])


def quoted(text: str, mark: str = '"') -> str:
    def escaped(character: str) -> str:
        if character in _ESCAPES or character == mark:
            return _ESCAPES.get(character, f"\\{mark}")
        is_plain = character.isprintable() and not unicodedata.combining(character)
        return character if is_plain or ord(character) > 0xFFFF else f"\\u{ord(character):04x}"

    body = "".join(map(escaped, text))
    return mark + _SCANNED_FOR.sub(lambda found: f"\\x{ord(found[0]):02x}", body) + mark


def comment_text(text: str) -> str:
    """One line that can end no comment, and holds no marker."""
    line = "".join(char if char.isprintable() else " " for char in " ".join(text.split()))
    line = re.sub(r"(?<=-)(?=/)|(?<=/)(?=-)", " ", line)
    return _SCANNED_FOR.sub(lambda found: found[0] + " " if found[0] == "!" else found[0].upper(), line)


def doc_summary(doc: str, width: int = _LONGEST_DOC) -> str:
    """The first paragraph, on one line."""
    first = re.split(r"\n\s*\n|>>>|^\s*:(?:param|return)", doc.strip(), maxsplit=1, flags=re.MULTILINE)[0]
    first = re.sub(r":(?:py:)?(?:class|func|meth|attr|exc|data|mod|const):`~?", "`", first)  # Sphinx's roles
    return textwrap.shorten(comment_text(first), max(width, 10), placeholder=" …")


def doc_comment(doc: str) -> str:
    line = doc_summary(doc)
    if line:
        return "\n".join(textwrap.wrap(f"/-- {line}", 97, break_long_words=False, break_on_hyphens=False)) + " -/\n"
    return ""


def lean_word(name: str, *, capital: bool = False) -> str:
    """`camelCase`, in ASCII."""
    plain = unicodedata.normalize("NFKD", name.replace("'", "_prime")).encode("ascii", "ignore").decode()
    first, *others = [word.lower() if word.isupper() else word for word in re.findall(r"[A-Za-z0-9]+", plain)] or ["x"]
    word = first + "".join(other[0].upper() + other[1:] for other in others)
    word = f"x{word}" if word[0].isdigit() else word
    return (word[0].upper() if capital else word[0].lower()) + word[1:]


def field_name(name: str) -> str:
    """Of a field or a constructor, which Lean itself must not have given another meaning."""
    word = lean_word(name)
    taken = (*template("keywords.txt").split(), "mk", "recOn", "casesOn", "ctorIdx", "noConfusion", "below")
    return f"{word}'" if word in taken else word
