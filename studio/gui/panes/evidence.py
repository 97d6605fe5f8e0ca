"""Evidence as rich text: a counterexample with both sides of what failed, and a wrong implementation that survives."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import permutations
from textwrap import dedent, indent

from studio.checks.verdicts import CONJUNCT, Counterexample, KillMatrix, Mutant
from studio.editing.differences import differing_spans
from studio.gui.lean_html import lean
from studio.gui.rich_text import box, prose, section
from studio.gui.theme import current_theme
from studio.lean.evidence import Assignment, Fact

_ROUTE = re.compile(r"(?<![\w.])impl\.\w+\.")


def without_routes(statement: str) -> str:
    """An API is shown by its name alone, as in a counterexample."""
    return _ROUTE.sub("", statement)


def counterexample_html(example: Counterexample) -> str:
    return "".join([_input_html(example.assignment), *map(_fact_html, example.facts)])


def survivor_html(mutant: Mutant) -> str:
    shown = box("".join(diff_rows(mutant.reference, mutant.text)) if mutant.reference else lean(mutant.text))
    if not mutant.results:
        return shown + (prose(mutant.difference) if mutant.difference else "")
    sides = _values_html(list(zip(("It gives", "The reference gives"), mutant.results, strict=True)), (0, 1))
    return shown + _input_html(mutant.input) + section("Results") + box(*sides)


def survivors_html(matrix: KillMatrix) -> str:
    """One survivor for each cause."""
    parts = []
    for first, *others in matrix.survivors_by_cause:
        more = f" (and {len(others)} more do)" if others else ""
        cause = f"{first.cause[:1].upper()}{first.cause[1:]}. " if first.cause else ""
        parts += [prose(f"{cause}This wrong implementation meets every spec{more}:"), survivor_html(first)]
    return "".join(parts)


def coverage_html(matrix: KillMatrix) -> str:
    """The inputs that an API's specs leave open on purpose, and the branches that no input reached."""
    parts = []
    if matrix.assumed:
        parts += [section("Assumed precondition"), box(*map(lean, matrix.assumed))]
    if matrix.coverage and matrix.coverage.branches:
        branches, unreached = matrix.coverage.branches, matrix.coverage.unreached
        parts += [section("Branches"), prose(f"Inputs reached {branches - len(unreached)} of {branches}.")]
        parts += [prose(f"Not reached: in `{branch.definition}`, where {branch.condition}.") for branch in unreached]
    return "".join(parts)


def diff_rows(old_text: str, new_text: str) -> Iterator[str]:
    """The changed lines, with the changed words marked."""
    old, new = old_text.split("\n"), new_text.split("\n")
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            sides = [dedent("\n".join(lines)).strip("\n") for lines in (old[old_start:old_end], new[new_start:new_end])]
            signed = [indent(text, f"{sign} ") for text, sign in zip(sides, "−+", strict=True)]
            spans = differing_spans(*(indent(text, "  ") for text in sides))
            yield from (lean(*shown) for shown in zip(signed, spans, ("bad", "good"), strict=True) if shown[0])


def _input_html(assignment: Assignment) -> str:
    lines = [f"{name} = {value}" for name, value in assignment if name != CONJUNCT]
    return section("Input") + box(lean("\n".join(lines))) if lines else ""


def _fact_html(fact: Fact) -> str:
    heading = section("This holds" if fact.holds else "This fails")
    values = [(f"{term} is", value) for term, value in fact.values]
    return heading + box(lean(fact.text), *_values_html(values, _compared(fact)))


def _compared(fact: Fact) -> tuple[int, int] | None:
    """Which of its values are the two sides of its relation, if both are there."""
    text, terms = " ".join(fact.text.split()), [" ".join(term.split()) for term, _ in fact.values]
    for left, right in permutations(range(len(terms)), 2):
        if re.fullmatch(rf"\(?{re.escape(terms[left])} \S+ {re.escape(terms[right])}(\) = true)?", text):
            return left, right
    return None


def _values_html(values: Sequence[tuple[str, str]], compared: tuple[int, int] | None) -> list[str]:
    """Each under its caption, with the difference between two of them marked."""
    spans = dict(zip(compared, differing_spans(*(values[at][1] for at in compared)), strict=True)) if compared else {}
    style = f"color: {current_theme().muted}; margin: 0"
    return [
        f"<p style='{style}'>{escape(caption)}</p>{lean(value, spans.get(at, ()))}"
        for at, (caption, value) in enumerate(values)
    ]
