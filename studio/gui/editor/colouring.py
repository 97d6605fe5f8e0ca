"""Syntax colours for the lines on screen: Pygments, under what the language server knows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType, is_token_subtype
from PySide6.QtGui import QColor, QTextBlock, QTextCharFormat, QTextLayout

from studio.editing.line_states import LONGEST_LINE, LineStates, code_of, scan
from studio.gui.editor.lexers import lexer_for
from studio.gui.theme import Theme
from studio.task.positions import utf16_length
from studio.task.tokens import Kind

# Start, length and theme role.
Run = tuple[int, int, str]
_ROLES = (
    (Generic.Inserted, "good"),
    (Generic.Deleted, "bad"),
    (Generic.Error, "bad"),
    (Generic.Subheading, "muted"),
    (Comment, "muted"),
    (String, "string"),
    (Number, "number"),
    (Keyword.Type, "type"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Builtin, "type"),
    (Name.Tag, "type"),
    (Name.Function, "type"),
    (Name.Class, "type"),
    (Name.Decorator, "keyword"),
)
_SEMANTIC_ROLES = {"keyword": "keyword", "variable": "variable", "property": "type", "function": "type"}
_SEMANTIC_ROLES |= {"leanSorryLike": "bad"}
_LONGEST_FILE = 500_000


def _role(kind: _TokenType) -> str | None:
    return next((role for family, role in _ROLES if is_token_subtype(kind, family)), None)


class Colouring:
    """Lean, and text that is being edited, is lexed line by line. Other text is lexed whole, which is exact."""

    def __init__(self, path: str, text: LineStates, *, is_fixed: bool) -> None:
        self._lexer = lexer_for(path)
        self._text = text
        self._is_lean = path.endswith(".lean")
        whole = "\n".join(text.lines) if is_fixed and not self._is_lean else ""
        self._fixed = self._lex_whole(whole) if 0 < len(whole) < _LONGEST_FILE else None
        # By the text of a line, so that it keeps its colours when lines above it come and go.
        self._semantic: dict[str, tuple[Run, ...]] = {}

    def set_semantic(self, by_line: Mapping[int, Sequence[tuple[int, int, str]]]) -> None:
        self._semantic = {}
        for line, runs in by_line.items():
            if line < len(self._text.lines):
                known = [(at, length, _SEMANTIC_ROLES[kind]) for at, length, kind in runs if kind in _SEMANTIC_ROLES]
                self._semantic[self._text.lines[line]] = tuple(known)

    def apply(self, block: QTextBlock, theme: Theme) -> None:
        number = block.blockNumber()
        line = self._text.lines[number] if number < len(self._text.lines) else ""
        state = self._text.state(number) if self._is_lean else 0
        semantic = () if state else self._semantic.get(line, ())
        key = hash((line, state, semantic, theme.base)) & 0x7FFFFFFF
        if block.userState() == key or len(line) > LONGEST_LINE:
            return
        runs = [
            (utf16_length(line[:start]), utf16_length(line[start : start + length]), role)
            for start, length, role in self.runs(number, line, state)
        ]
        ranges = []
        for start, length, role in (*runs, *semantic):
            ranges.append(QTextLayout.FormatRange())
            ranges[-1].start, ranges[-1].length, ranges[-1].format = start, length, _coloured(getattr(theme, role))
        block.setUserState(key)
        block.layout().setFormats(ranges)

    def runs(self, number: int, line: str, state: int) -> Iterator[Run]:
        if self._fixed is not None:
            yield from self._fixed[number] if number < len(self._fixed) else ()
            return
        if self._is_lean:
            # Our tokenizer finds comments and strings, since Pygments trips on `'"'`.
            for start, end, kind in scan(line, state)[0]:
                yield start, end - start, "muted" if kind is Kind.COMMENT else "string"
            line = code_of(line, state)
        for start, token_type, value in self._lexer.get_tokens_unprocessed(line + "\n"):
            # In small type, Lean's angle brackets are hard to tell from round ones.
            if role := "keyword" if value in ("⟨", "⟩") else _role(token_type):
                yield start, len(value), role

    def _lex_whole(self, text: str) -> list[list[Run]]:
        lines: list[list[Run]] = [[]]
        column = 0
        for _, kind, value in self._lexer.get_tokens_unprocessed(text + "\n"):
            for index, piece in enumerate(value.split("\n")):
                if index:
                    lines.append([])
                    column = 0
                if role := _role(kind):
                    lines[-1].append((column, len(piece), role))
                column += len(piece)
        return lines


@cache
def _coloured(colour: str) -> QTextCharFormat:
    made = QTextCharFormat()
    made.setForeground(QColor(colour))
    return made
