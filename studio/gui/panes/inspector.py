"""The evidence for one spec or finding, and what can be done about it."""

import re
from dataclasses import replace
from html import escape

from PySide6.QtWidgets import QWidget

from studio.checks.findings import Finding, listed
from studio.checks.items import Item
from studio.checks.verdicts import Mutant, SpecResult
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.rich_text import code, hint, muted, prose, status
from studio.gui.selection import Selection
from studio.gui.theme import current_theme, finding_mark, review_mark, verdict_mark
from studio.gui.widgets import HtmlView, column, row
from studio.operations.author.reviews import Review

_ROUTE = re.compile(r"(?<![\w.])impl\.\w+\.")  # an API is shown by its name alone, as in a counterexample
_HINT = (
    "<p>Choose a spec or a finding to see its evidence.</p>"
    "<p>To build a task, write ordinary Lean, put the cursor in a declaration, and mark it:</p>"
    "<p><b>API</b> for a <code>def</code> that solvers write<br><b>Region</b> for helpers that they may replace<br>"
    "<b>Spec</b> for a theorem that they prove</p>"
)
_BUTTONS = {
    "fix": "Fix…",
    "pin": "Pin Input",
    "keep": "Keep Proof",
    "write_proof": "Write a Proof",
    "waive": "Waive…",
    "withdraw": "Withdraw Waiver",
    "review": "Review",
}


class Inspector(QWidget):
    def __init__(self, controller: Controller, selection: Selection) -> None:
        super().__init__()
        self._controller, self._selection = controller, selection
        self.text = HtmlView("Evidence")
        buttons = (CommandButton(command, title, hides=True) for command, title in _BUTTONS.items())
        self.setLayout(column(self.text, row(*buttons, None, margin=6)))
        selection.changed.connect(self.refresh)
        controller.reported.connect(self.refresh)

    def show_mutant(self, mutant: Mutant) -> None:
        self._selection.select(None)
        self.text.show_html(f"<h3>{escape(mutant.label)}</h3>{code(mutant.text)}{code(mutant.difference)}")

    def refresh(self) -> None:
        spec, item = self._selection.spec, self._selection.item
        parts = [self._spec_html(spec)] if spec else [self._api_html(item)] if item else []
        for finding in self._selection.findings:
            is_verdict = spec is not None and spec.finding() == replace(finding, waiver=None)
            parts.append(self._finding_html(finding, brief=is_verdict))
        if spec and spec.proof:
            parts += [muted("The kernel accepted this proof of the verdict:"), code(spec.proof)]
        if any(map(self._controller.is_outdated, [spec] if spec else [item, *self._selection.findings])) and parts:
            parts.insert(0, muted("Stale: the task has changed since this was checked."))
        self.text.show_html("".join(parts) or f"<div style='color: {current_theme().muted}'>{_HINT}</div>")

    def _spec_html(self, spec: SpecResult) -> str:
        mark = verdict_mark(spec.verdict, stale=self._controller.is_outdated(spec))
        parts = [f"<h3>{escape(spec.name)}</h3>", status(mark, spec.summary)]
        if spec.reason:
            parts.append(prose(spec.reason))
        if spec.counterexample:
            parts.append(code(spec.counterexample.describe()))
        if item := self._selection.item:
            parts += [*map(hint, item.hints), prose(item.description) if item.description else muted("No description.")]
            parts += [code(_ROUTE.sub("", item.statement)), self._review_html()]
        if spec.blame:
            parts += [prose(spec.blame), code(spec.witness)]
        return "".join(parts)

    def _api_html(self, api: Item) -> str:
        specs = [item.name for item in self._controller.items if api.name in item.apis]
        signature = api.signature
        types = [*(parameter.type.text for parameter in signature.inputs), signature.result.text] if signature else []
        description = prose(api.description) if api.description else ""
        arrows = code(" → ".join(f"({text})" if "→" in text else text for text in types))
        constraints = prose(f"constrained by {listed(specs, 8)}.") if specs else ""
        return f"<h3>{escape(api.name)}</h3>{description}{arrows}{constraints}{self._review_html()}"

    def _review_html(self) -> str:
        review = self._selection.review
        return "" if review is Review.NONE else status(review_mark(review), review)

    def _finding_html(self, finding: Finding, *, brief: bool) -> str:
        waiver = muted(f"Waived: {finding.waiver}") if finding.waiver else ""
        if brief:
            return waiver
        title = f"<h3>{escape(finding.subject)}</h3>" if not self._selection.name and finding.subject else ""
        evidence = code(finding.evidence) if finding.evidence else ""
        return f"{title}{status(finding_mark(finding), finding.code)}{prose(finding.message)}{evidence}{waiver}"
