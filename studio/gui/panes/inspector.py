"""The evidence for one spec or finding, and what can be done about it."""

import re
from dataclasses import replace
from html import escape

from PySide6.QtWidgets import QFrame, QPushButton, QTextBrowser, QWidget

from studio.checks.findings import Finding, listed
from studio.checks.items import Item
from studio.checks.verdicts import Mutant, SpecResult
from studio.gui.controller import Controller
from studio.gui.rich_text import code, hint, muted, prose, status
from studio.gui.theme import current_theme, finding_mark, review_mark, verdict_mark
from studio.gui.widgets import column, row
from studio.operations.author.reviews import Review, review_of, reviews

_ROUTE = re.compile(r"(?<![\w.])impl\.\w+\.")  # an API is shown by its name alone, as in a counterexample
_HINT = (
    "<p>Choose a spec or a finding to see its evidence.</p>"
    "<p>To build a task, write ordinary Lean, put the cursor in a declaration, and mark it:</p>"
    "<p><b>API</b> for a <code>def</code> that solvers write<br><b>Region</b> for helpers that they may replace<br>"
    "<b>Spec</b> for a theorem that they prove</p>"
)


class Inspector(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._spec_name: str | None = None
        self._finding: Finding | None = None
        self._html = ""
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("Evidence")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.document().setDocumentMargin(10)
        self._buttons = row(None, margin=6)
        self.setLayout(column(self.text, self._buttons))
        controller.opened.connect(lambda: self.show_spec(None))
        controller.reported.connect(self.refresh)

    @property
    def spec(self) -> SpecResult | None:
        report = self._controller.report
        return report.spec(self._spec_name) if report and self._spec_name else None

    @property
    def item(self) -> Item | None:
        return next((item for item in self._controller.items if item.name == self._spec_name), None)

    def is_reviewed(self) -> bool:
        return self._review() is Review.CURRENT

    def _review(self) -> Review:
        task, item = self._controller.task, self.item
        return review_of(reviews(task), item) if task and item else Review.NONE

    @property
    def findings(self) -> list[Finding]:
        """Those on show, as the latest report has them."""
        report, chosen = self._controller.report, self._finding
        found = report.findings if report else ()
        if chosen:
            return [
                each
                for each in found
                if (each.code, each.subject, each.basis) == (chosen.code, chosen.subject, chosen.basis)
            ][:1]
        return [each for each in found if each.subject == self._spec_name]

    def add_button(self, button: QPushButton) -> None:
        self._buttons.insertWidget(self._buttons.count() - 1, button)

    def show_spec(self, name: str | None) -> None:
        """An API's name shows the findings about it."""
        self._spec_name, self._finding = name, None
        self.refresh()

    def show_finding(self, finding: Finding) -> None:
        report = self._controller.report
        is_about_spec = report is not None and report.spec(finding.subject) is not None
        self._spec_name, self._finding = (finding.subject, None) if is_about_spec else (None, finding)
        self.refresh()

    def show_mutant(self, mutant: Mutant) -> None:
        self._spec_name = self._finding = None
        self._html = f"<h3>{escape(mutant.label)}</h3>{code(mutant.text)}{code(mutant.difference)}"
        self.text.setHtml(self._html)

    def refresh(self) -> None:
        spec = self.spec
        parts = [self._spec_html(spec)] if spec else [self._api_html(self.item)] if self.item else []
        parts += [
            self._finding_html(finding, brief=spec is not None and spec.finding() == replace(finding, waiver=None))
            for finding in self.findings
        ]
        if spec and spec.proof:
            parts += [muted(f"The proof that it is {spec.verdict}, which the kernel accepted:"), code(spec.proof)]
        if parts and self._controller.is_stale:
            parts.insert(0, muted("Stale: the task has changed since this was checked."))
        page = "".join(parts) or f"<div style='color: {current_theme().muted}'>{_HINT}</div>"
        if page != self._html:
            self._html = page
            self.text.setHtml(page)

    def _spec_html(self, spec: SpecResult) -> str:
        parts = [
            f"<h3>{escape(spec.name)}</h3>",
            status(verdict_mark(spec.verdict, stale=self._controller.is_stale), spec.summary),
        ]
        if spec.reason:
            parts.append(prose(spec.reason))
        if spec.counterexample:
            parts.append(code(spec.counterexample.describe()))
        if item := self.item:
            parts += [*map(hint, item.hints), prose(item.description) if item.description else muted("No description.")]
            parts += [code(_ROUTE.sub("", item.statement)), self._review_html()]
        if spec.blame:
            parts += [prose(spec.blame), code(spec.witness)]
        return "".join(parts)

    def _api_html(self, api: Item) -> str:
        specs = [item.name for item in self._controller.items if api.name in item.apis]
        signature = api.signature
        types = [*(each.type.text for each in signature.inputs), signature.result.text] if signature else []
        return "".join(
            [
                f"<h3>{escape(api.name)}</h3>",
                prose(api.description) if api.description else "",
                code(" → ".join(f"({each})" if "→" in each else each for each in types)),
                prose(f"constrained by {listed(specs, 8)}.") if specs else "",
                self._review_html(),
            ]
        )

    def _review_html(self) -> str:
        review = self._review()
        return "" if review is Review.NONE else status(review_mark(review), review)

    def _finding_html(self, finding: Finding, *, brief: bool) -> str:
        waiver = muted(f"Waived: {finding.waiver}") if finding.waiver else ""
        if brief:
            return waiver
        title = f"<h3>{escape(finding.subject)}</h3>" if self._finding and finding.subject else ""
        evidence = code(finding.evidence) if finding.evidence else ""
        return f"{title}{status(finding_mark(finding), finding.code)}{prose(finding.message)}{evidence}{waiver}"
