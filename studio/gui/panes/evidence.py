"""Evidence as rich text: a counterexample with both sides of what failed, and a wrong implementation that survives."""

from html import escape

from studio.checks.verdicts import CONJUNCT, Counterexample, Mutant
from studio.editing.differences import differing_spans
from studio.gui.lean_html import lean
from studio.gui.rich_text import box, prose, section
from studio.gui.theme import current_theme
from studio.lean.evidence import Assignment, Fact


def counterexample_html(example: Counterexample) -> str:
    return "".join([_input_html(example.assignment), *map(_fact_html, example.facts)])


def survivor_html(mutant: Mutant) -> str:
    if mutant.reference:
        gone, new = differing_spans(mutant.reference, mutant.text)
        shown = box(_diff_html(mutant.reference, gone, "−", "bad") + _diff_html(mutant.text, new, "+", "good"))
    else:
        shown = box(lean(mutant.text))
    if not mutant.results:
        return shown + (prose(mutant.difference) if mutant.difference else "")
    sides = _sides((("It gives", mutant.results[0]), ("The reference gives", mutant.results[1])), is_lean=False)
    return shown + _input_html(mutant.input) + section("Results") + box(*sides)


def _diff_html(text: str, spans: list[tuple[int, int]], sign: str, role: str) -> str:
    """Its changed lines."""
    lines, offset = [], 0
    for line in text.split("\n"):
        own = [
            (start - offset + 2, end - offset + 2)
            for start, end in spans
            if start < offset + len(line) and end > offset
        ]
        if own:
            lines.append(lean(f"{sign} {line}", [(max(start, 2), end) for start, end in own], role))
        offset += len(line) + 1
    return "".join(lines)


def _input_html(assignment: Assignment) -> str:
    lines = [f"{name} = {value}" for name, value in assignment if name != CONJUNCT]
    return section("Input") + box(lean("\n".join(lines))) if lines else ""


def _fact_html(fact: Fact) -> str:
    heading = section("This holds" if fact.holds else "This fails")
    return heading + box(lean(fact.text), *_sides(fact.values, is_lean=True))


def _sides(values: Assignment, *, is_lean: bool) -> list[str]:
    """The last two are the sides of a comparison, whose difference is marked."""
    spans: list[list[tuple[int, int]]] = [[] for _ in values]
    if len(values) >= 2:
        spans[-2:] = differing_spans(values[-2][1], values[-1][1])
    style = f"color: {current_theme().muted}; margin: 0"
    return [
        f"<p style='{style}'>{escape(term)}{' is' if is_lean else ''}</p>{lean(value, marked)}"
        for (term, value), marked in zip(values, spans, strict=True)
    ]
