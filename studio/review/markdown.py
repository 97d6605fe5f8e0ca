"""The changes of some tasks, as Markdown for a pull request."""

import re
from collections.abc import Iterator, Sequence

from studio.checks.causes import by_cause
from studio.checks.findings import Finding, listed
from studio.review.changes import TaskChanges

_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")
_PLAIN = ",.;:'\"?/=%()"


def _code(text: str) -> str:
    """As inline code, whatever backticks it holds."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{' '.join(text.split())}{padding}{fence}"


def _prose(text: str) -> str:
    """What stands in backticks stays code. Nothing else is taken for markup, a link or a mention."""

    def plain(words: str) -> str:
        return _MARKUP.sub(lambda mark: mark[0] if mark[0] in _PLAIN else f"\\{mark[0]}", words).replace("@", "@\u200b")

    pieces = " ".join(text.split()).split("`")
    return "".join(_code(piece) if index % 2 and piece else plain(piece) for index, piece in enumerate(pieces))


def _findings(title: str, findings: Sequence[Finding]) -> Iterator[str]:
    if findings:
        yield f"\n**{title}**\n"
    for first, *others in by_cause(findings):
        subjects = listed([finding.subject for finding in (first, *others)]) if first.subject else ""
        yield f"- {first.severity} {_code(first.code)} {_prose(subjects)}: {_prose(first.message)}"


def _task(task: TaskChanges) -> Iterator[str]:
    yield f"\n### {_code(task.id)}\n\n{task.headline}"
    if task.changes:
        yield ""
    for change in task.changes:
        yield f"- {change.kind.capitalize()} {_code(change.name)}: **{change.summary}**"
        if change.before != change.after:
            sides = (("Was", change.before), ("Now", change.after))
            yield from (f"  - {label}: {_code(text)}" for label, text in sides if text)
        yield from (f"  - {_prose(line)}." for line in change.evidence)
    yield from _findings("Findings gained", task.gained)
    yield from _findings("Findings lost", task.lost)


def changes_markdown(tasks: Sequence[TaskChanges], since: str) -> str:
    changed = [task for task in tasks if not task.is_same]
    lines = [f"## Changes since {_code(since)}", *(line for task in changed for line in _task(task))]
    if same := [task.id for task in tasks if task.is_same]:
        lines.append(f"\nNo change in meaning or in findings: {_prose(listed(same, 20))}.")
    return "\n".join([*lines, ""])
