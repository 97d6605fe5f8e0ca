"""The theorems in `Proofs.lean`, by their words alone."""

from collections.abc import Iterable
from itertools import pairwise, takewhile

from studio.task.curation import PROOFS
from studio.task.edit import spliced
from studio.task.model import Task
from studio.task.source_text import line_end, removal
from studio.task.tokens import Token, code_tokens


def theorem_tokens(text: str, name: str) -> list[Token]:
    """Find a theorem, from its keyword to the next line that is not indented."""
    tokens = code_tokens(text)
    for index, (keyword, word) in enumerate(pairwise(tokens)):
        if keyword.text in ("theorem", "def") and word.text == name:
            return [keyword, *takewhile(lambda token: token.column > 0, tokens[index + 1 :])]
    return []


def without_theorems(task: Task, names: Iterable[str]) -> Task:
    for name in names if PROOFS in task.documents else ():
        if found := theorem_tokens(text := task.text(PROOFS), name):
            task = task.with_texts(
                {PROOFS: spliced(text, [removal(text, found[0].start, line_end(text, found[-1].end))])}
            )
    return task
