"""Syntax colours from Pygments."""

from collections.abc import Iterator

from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType, is_token_subtype
from PySide6.QtGui import QSyntaxHighlighter, QTextDocument

from studio.gui.editor.lexers import lexer_for
from studio.gui.theme import current_theme
from studio.task.tokens import Kind, comment_depth, tokenize_once

# Start, length and theme role.
Run = tuple[int, int, str]
_ROLES = (
    (Generic.Inserted, "good"),
    (Generic.Deleted, "bad"),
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
_IN_STRING = 1000  # the state of a line that ends inside a string; lower states count open comments
_LONGEST_LINE = 5000
_LONGEST_FILE = 500_000


def utf16_length(text: str) -> int:
    """Qt counts UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _role(kind: _TokenType) -> str | None:
    return next((role for family, role in _ROLES if is_token_subtype(kind, family)), None)


class Highlighter(QSyntaxHighlighter):
    """Text that is being edited is lexed line by line; a text given in advance is lexed whole, which is exact."""

    def __init__(self, document: QTextDocument, path: str, fixed_text: str | None = None) -> None:
        super().__init__(document)
        self._lexer = lexer_for(path)
        self._is_lean = path.endswith(".lean")
        is_fixed = fixed_text is not None and len(fixed_text) < _LONGEST_FILE and not self._is_lean
        self._fixed = self._lex_whole(fixed_text or "") if is_fixed else None

    def highlightBlock(self, text: str) -> None:
        number = self.currentBlock().blockNumber()
        if len(text) > _LONGEST_LINE:
            self.setCurrentBlockState(self.previousBlockState())
            return
        if self._fixed is not None:
            runs = self._fixed[number] if number < len(self._fixed) else []
        else:
            runs = list(self._lean_runs(text) if self._is_lean else self._lex(text))
        theme = current_theme()
        for start, length, role in runs:
            self.setFormat(utf16_length(text[:start]), utf16_length(text[start : start + length]), theme.colour(role))

    def _lex(self, line: str) -> Iterator[Run]:
        for start, kind, value in self._lexer.get_tokens_unprocessed(line + "\n"):
            if role := _role(kind):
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

    def _lean_runs(self, line: str) -> Iterator[Run]:
        """Our tokenizer finds comments and strings, since Pygments trips on `'"'`, and Pygments colours the rest."""
        state = max(self.previousBlockState(), 0)
        carried = '"' if state == _IN_STRING else "/- " * state
        code, state = line, 0
        for token in tokenize_once(f"{carried}{line}\n"):
            if token.kind in (Kind.COMMENT, Kind.STRING):
                start, end = max(token.start - len(carried), 0), token.end - len(carried)
                yield start, end - start, "muted" if token.kind is Kind.COMMENT else "string"
                code = code[:start] + " " * (end - start) + code[end:]
                if end > len(line):
                    state = comment_depth(token.text) if token.kind is Kind.COMMENT else _IN_STRING
        self.setCurrentBlockState(state)
        yield from self._lex(code)
