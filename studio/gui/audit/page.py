"""The three pages of the Audit stage."""

from PySide6.QtWidgets import QTabWidget

from studio.gui.audit.auditor import Auditor
from studio.gui.audit.inbox_page import InboxPage
from studio.gui.audit.scores_page import ScoresPage
from studio.gui.audit.trial_page import TrialPage
from studio.gui.controller import Controller
from studio.operations.audit.inbox import NEEDS_ATTENTION


class AuditPage(QTabWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__(documentMode=True)
        self.auditor = Auditor(controller)
        self.inbox = InboxPage(self.auditor, controller)
        self.scores, self.trial = ScoresPage(self.auditor, controller.jobs), TrialPage(self.auditor, controller.jobs)
        for page, title in ((self.inbox, "Inbox"), (self.scores, "Scores"), (self.trial, "Trial run")):
            self.addTab(page, title)
        self.auditor.entries_changed.connect(self._count)

    def _count(self) -> None:
        waiting = sum(entry.state in NEEDS_ATTENTION for entry in self.auditor.entries)
        self.setTabText(0, f"Inbox ({waiting:,})" if waiting else "Inbox")
