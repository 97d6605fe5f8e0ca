"""Repairs as rich text: each with its edit, its evidence, and a link that applies it."""

from collections.abc import Iterator

from studio.checks.findings import counted, listed
from studio.gui.panes.evidence import diff_rows
from studio.gui.repair_finder import RepairFinder
from studio.gui.rich_text import box, link, muted, prose, section
from studio.gui.theme import current_theme
from studio.repairs.search import Repair
from studio.task.curation import TESTING, testing_text
from studio.task.manifest import MANIFEST
from studio.task.model import Task

_MOST_ROWS = 8


def repairs_html(finder: RepairFinder, task: Task) -> str:
    parts = [section("Repairs"), *(_repair_html(task, *numbered) for numbered in enumerate(finder.repairs))]
    if finder.is_searching:
        parts.append(f"<p style='color: {current_theme().muted}'>Searching… {link('repair:stop', 'Stop')}</p>")
    elif not finder.is_complete:
        parts.append(muted("The search was stopped."))
    elif not finder.repairs:
        parts.append(muted("No edit that was tried passed its check on a copy of the task."))
    return "".join(parts)


def _repair_html(task: Task, position: int, repair: Repair) -> str:
    heading = prose(repair.title).replace("<p>", f"<p><b>{position + 1}. ", 1).replace("</p>", "</b></p>")
    subjects = [finding.subject for finding in repair.findings]
    about = prose(f"For {listed(subjects, 3)}.") if len(subjects) > 1 else ""
    rows = list(_rows(task, repair))
    more = [muted(f"And {counted(len(rows) - _MOST_ROWS, 'more change')}.")] if len(rows) > _MOST_ROWS else []
    evidence = prose(" ".join(f"{line}." for line in repair.evidence))
    actions = (
        f"<p>{link(f'repair:apply/{position}', 'Apply')} · {link(f'repair:diff/{position}', 'Show the diff…')}</p>"
    )
    return heading + about + box(*rows[:_MOST_ROWS], *more) + evidence + actions


def _rows(task: Task, repair: Repair) -> Iterator[str]:
    """The manifest only follows the specs, and the header of a new `Testing.lean` says nothing of the repair."""
    for change in (change for change in repair.edit.changes if change.path != MANIFEST):
        before = change.before.text if change.before else _starting_text(task, change.path)
        yield from diff_rows(before.rstrip(), change.after.text.rstrip() if change.after else "")


def _starting_text(task: Task, path: str) -> str:
    return testing_text(task) if path == TESTING else ""
