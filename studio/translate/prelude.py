"""The definitions that give Lean a source language's meaning. A task gets only those that it uses."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from studio.folders import bundled
from studio.task.tokens import code_tokens

_DEFINED = re.compile(r"^(?:noncomputable )?(?:def|abbrev|structure|inductive|class) (\S+)", re.MULTILINE)
_GENERATED = "Py.Table."


@cache
def _written() -> dict[str, str]:
    """Each paragraph, by the first name that it defines."""
    files = sorted((bundled("resources") / "preludes").glob("*.lean"))
    paragraphs = (block.strip() + "\n" for file in files for block in file.read_text("utf-8").split("\n\n"))
    return {found[1]: paragraph for paragraph in paragraphs if (found := _DEFINED.search(paragraph))}


class Prelude:
    def __init__(self) -> None:
        self.pieces = dict(_written())
        self.generate: Callable[[str], str] | None = None  # makes a table of characters

    def needed_by(self, texts: Iterable[str]) -> list[str]:
        """Each after those that it uses."""
        found: dict[str, None] = {}

        def visit(text: str, own: str = "") -> None:
            for word in dict.fromkeys(token.text for token in code_tokens(text) if "." in token.text):
                name = self._piece_of(word)
                if name and name != own and name not in found:
                    visit(self.pieces[name], name)
                    found[name] = None

        for text in texts:
            visit(text)
        return list(found)

    def _piece_of(self, word: str) -> str | None:
        table = ".".join(word.split(".")[:3])
        if word.startswith(_GENERATED) and table not in self.pieces and self.generate:
            self.pieces[table] = self.generate(table)
        return next((name for name in (word, word.rpartition(".")[0]) if name in self.pieces), None)
