"""The commands that repair findings, and those of a second person's review."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.checks.findings import Finding, counted
from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.audit.inbox_page import InboxPage
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.navigation import Navigator, Stage
from studio.gui.panes.review import ChangesPane, ThreadsPane
from studio.gui.performer import Performer
from studio.gui.repair_finder import RepairFinder
from studio.gui.selection import Selection
from studio.operations.audit.inbox import NEEDS_ATTENTION
from studio.operations.validate.repairs import REPAIR, REPAIR_BEST, AppliedRepairs, Wanted
from studio.operations.validate.review import ANSWER, DIFF, threads_of
from studio.repairs.search import FALSE_SPECS, is_repairable
from studio.task.threads import Thread


@dataclass
class ReviewActions:
    parent: QWidget
    controller: Controller
    do: Performer
    navigator: Navigator
    selection: Selection
    finder: RepairFinder
    changes: ChangesPane
    threads: ThreadsPane
    inbox: InboxPage
    chosen_findings: Callable[[], list[Finding]]
    open_task: Callable[[Path], bool]

    def commands(self) -> list[MenuCommand]:
        offer = partial(self.do.command, menu="&Findings")
        task = partial(MenuCommand, menu="&Task", enabled=lambda: self.controller.task)
        return [
            offer(REPAIR, self._find, "Ctrl+Shift+.", on=self._repairable, key="R", starts_group=True),
            offer(REPAIR_BEST, self._repair_all, on=partial(self._repairable, least=2), asks=True),
            offer(ANSWER, self._answer, on=self._open_threads, asks=True),
            MenuCommand(
                "repair_entry", "Find Re&pairs", self._find_for_entry, menu="&Audit", enabled=self._entry_is_open
            ),
            self.do.command(DIFF, partial(self.navigator.show_result, self.changes), menu="&Task", starts_group=True),
            task("threads", "Show the Threads", partial(self.navigator.show_result, self.threads)),
        ]

    def _repairable(self, least: int = 1) -> Wanted | None:
        findings = [it for it in self.chosen_findings() if is_repairable(it) and not self.controller.is_outdated(it)]
        return Wanted.of(findings) if len(findings) >= least else None

    def _find(self, wanted: Wanted) -> None:
        """The inspector shows the repairs beside a finding that they are for."""
        first = next(finding for finding in self.chosen_findings() if finding.subject in wanted.subjects)
        if first not in self.selection.findings or self.navigator.stage is Stage.RELEASE:
            self.navigator.show_finding(first)
        self.finder.find(wanted)

    def _repair_all(self, wanted: Wanted) -> None:
        self.do.run(REPAIR_BEST, self._offer, wanted)

    def _offer(self, found: AppliedRepairs) -> None:
        if not found.repairs:
            raise StudioError("no edit that was tried passed its check on a copy of the task")
        lines = [f"✓ {repair.title.replace('`', '')}" for repair in found.repairs[:12]]
        lines += [f"✓ and {len(found.repairs) - 12} more"] if found.repairs[12:] else []
        lines += [f"✗ No repair was found for {counted(len(found.left), 'finding')}"] if found.left else []
        apply = partial(self.controller.apply, found.edit)
        dialogs.ask_to_apply(self.parent, "Repairs", "\n".join(lines), found.edit.diff(), apply)

    def _entry_is_open(self) -> bool:
        entry = self.inbox.chosen if self.inbox.isVisible() else None
        return entry is not None and entry.state in NEEDS_ATTENTION

    def _find_for_entry(self) -> None:
        """Once a repair is saved, the finding is rechecked as after any other edit."""
        if (entry := self.inbox.chosen) and self.open_task(entry.folder):
            self.inbox.go_to("spec")
            self.selection.select(entry.specs[0])
            self.finder.find(Wanted(FALSE_SPECS, entry.specs))

    def _open_threads(self) -> list[Thread]:
        task = self.controller.task
        return self.threads.chosen or (threads_of(task, self.chosen_findings()) if task else [])

    def _answer(self, chosen: list[Thread]) -> None:
        note = chosen[0].text if len(chosen) == 1 else f"This closes {len(chosen)} threads."
        dialogs.ask_text(self.parent, "Answer", note, "Answer", lambda text: self.do.change(ANSWER, chosen, text))
