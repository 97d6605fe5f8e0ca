"""Pygments lexers for the languages that a curator reads."""

from pathlib import PurePath
from typing import ClassVar

from pygments.lexer import Lexer, RegexLexer, words
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, Text
from pygments.util import ClassNotFound

# Pygments would take these for Verilog and Lean 3.
_BY_SUFFIX = {".v": "coq", ".lean": "lean4"}
_DAFNY_KEYWORDS = (
    "abstract assert assume by calc case class const constructor datatype decreases else ensures exists export false "
    "for forall function ghost if import in include invariant lemma match method modifies module new newtype old "
    "opaque opened predicate reads refines requires return returns reveal static then this trait true type var while "
    "witness"
)
_DAFNY_TYPES = "array bool char imap int iset map multiset nat object real seq set string"


class DafnyLexer(RegexLexer):
    tokens: ClassVar = {
        "root": [
            (r"//.*", Comment.Single),
            (r"/\*", Comment.Multiline, "comment"),
            (r'"(\\.|[^"\\\n])*"', String),
            (r"'(\\.|[^'\\])'", String.Char),
            (words(_DAFNY_KEYWORDS.split(), suffix=r"(?![\w'?])"), Keyword),
            (words(_DAFNY_TYPES.split(), suffix=r"(?![\w'?])"), Keyword.Type),
            (r"\d\w*", Number),
            (r"\w[\w'?]*", Name),
            (r"\s+|.", Text),
        ],
        "comment": [
            (r"/\*", Comment.Multiline, "#push"),
            (r"\*/", Comment.Multiline, "#pop"),
            (r"[^*/]+|[*/]", Comment.Multiline),
        ],
    }


def lexer_for(path: str) -> Lexer:
    suffix = PurePath(path).suffix
    if suffix == ".dfy":
        return DafnyLexer()
    try:
        return get_lexer_by_name(_BY_SUFFIX[suffix]) if suffix in _BY_SUFFIX else get_lexer_for_filename(path)
    except ClassNotFound:
        return get_lexer_by_name("text")
