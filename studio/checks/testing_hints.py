"""The curator's `Testing.lean`: generators for hard premises, preconditions, and wrong implementations."""

from collections.abc import Iterable, Iterator
from typing import Any

from studio.checks.findings import Code, Finding
from studio.checks.lab import Answer, Lab
from studio.task.curation import TESTING
from studio.task.source_text import without_imports
from studio.task.tokens import code_tokens


def check_aids(lab: Lab) -> Iterator[Finding]:
    """Must run before any worker has taken the file in."""
    if TESTING in lab.task.documents:
        answer = lab.ask(
            "recheck", lab.task.content_hash, seconds=120, text=without_imports(lab.task.text(TESTING)), claims=[]
        )
        problems: list[dict[str, Any]] = (
            answer.result["problems"]
            if answer.result
            else [{"line": 1, "message": answer.refusal or f"Lean {answer.loss}"}]
        )
        for problem in problems:
            yield Finding(
                Code.CURATION_INVALID,
                TESTING,
                problem["message"].partition("\n")[0],
                TESTING,
                problem["line"],
                problem["message"],
            )


def ask_with_aids(
    lab: Lab, method: str, about: Iterable[str], rests_on: str, *, seconds: float, **parameters: Any
) -> Answer:
    """Only a request about something that the file names depends on the file."""
    text = lab.task.text(TESTING) if TESTING in lab.task.documents else ""
    if {part for token in code_tokens(text) for part in token.text.split(".")}.isdisjoint(about):
        return lab.ask(method, rests_on, seconds=seconds, **parameters)
    return lab.ask(
        method, rests_on + lab.task.content_hash, seconds=seconds, prelude=without_imports(text), **parameters
    )
