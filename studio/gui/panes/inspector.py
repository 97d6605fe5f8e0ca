"""What the cursor is in: Lean's goal in a proof, the evidence for a spec, and the specs and examples of an API."""

import re

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTabWidget

from studio.checks.findings import Code, Finding
from studio.checks.items import Item
from studio.checks.verdicts import KillMatrix, Mutant, SpecResult
from studio.gui import dialogs
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.lean_html import lean
from studio.gui.panes.evidence import counterexample_html, coverage_html, survivor_html, survivors_html, without_routes
from studio.gui.panes.goals import GoalPane
from studio.gui.panes.repairs import repairs_html
from studio.gui.repair_finder import RepairFinder
from studio.gui.rich_text import box, code, hint, link, muted, prose, section, status, title
from studio.gui.selection import Selection
from studio.gui.theme import PENDING, Mark, current_theme, finding_mark, review_mark, verdict_mark
from studio.gui.widgets import HtmlView, column, flow, named_panel
from studio.operations.author.reviews import Review

_MOST_EXAMPLES = 6
_HINT = (
    "<p>Put the cursor in a spec or an API to see what is known of it.</p>"
    "<p>To build a task, write ordinary Lean and mark its declarations:</p>"
    "<p><b>API</b>: a <code>def</code> that solvers write.</p><p><b>Spec</b>: a theorem that they prove.</p>"
    "<p><b>Region</b>: helpers that they may replace.</p>"
)
_OF_FINDINGS = {
    "fix": "Fix…",
    "repair": "Find Repairs",
    "answer": "Answer…",
    "waive": "Waive…",
    "withdraw": "Withdraw Waiver",
}
_OF_SPECS = {"pin": "Pin Input", "keep": "Keep Proof", "write_proof": "Write a Proof"}
_OF_APIS = {"playground": "Call…", "suggest": "Suggest Specs"}
_OF_PLAIN_LEAN = {"mark_api": "Mark as API", "mark_spec": "Mark as Spec", "mark_region": "Mark as Region"}


class Inspector(QTabWidget):
    item_wanted = Signal(object)
    help_wanted = Signal(str)  # a page of the manual, with a heading after `#`

    def __init__(self, controller: Controller, selection: Selection, goals: GoalPane, finder: RepairFinder) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Inspector")
        self._controller, self._selection, self._goals = controller, selection, goals
        self._finder = finder
        self._mutant: Mutant | None = None
        self._has_goal = False
        self.text = HtmlView("Evidence")
        titles = _OF_PLAIN_LEAN | _OF_APIS | _OF_SPECS | _OF_FINDINGS | {"review": "Reviewed"}
        self._buttons = {command: CommandButton(command, text, hides=True) for command, text in titles.items()}
        self._evidence = named_panel("page", column(self.text, flow(*self._buttons.values(), margin=4), stretch=0))
        self._evidence.setFocusProxy(self.text)
        self.addTab(self._evidence, "Evidence")
        self.addTab(goals, "Goals")
        self.text.anchorClicked.connect(self._follow_link)
        selection.changed.connect(self._follow_selection)
        goals.changed.connect(self._follow_goals)
        controller.reported.connect(self.refresh)
        finder.changed.connect(self._follow_repairs)

    def show_mutant(self, mutant: Mutant) -> None:
        self._selection.select(None)
        self._mutant = mutant
        self.refresh()

    def show_evidence(self) -> None:
        self.setCurrentWidget(self._evidence)

    def refresh(self) -> None:
        spec, item, findings = self._selection.spec, self._selection.item, self._selection.findings
        parts = [self._spec_html(spec, item)] if spec else [self._api_head(item)] if item else []
        verdict = spec.finding() if spec else None
        for finding in findings:
            if verdict and finding.code is verdict.code:  # shown above, but for what the source adds to it
                added = finding.message.removeprefix(verdict.message.rstrip(".")).lstrip(". ")
                parts.append((prose(added) if added else "") + self._finding_foot(finding))
            else:
                parts.append(self._finding_html(finding))
        wanted, task = self._finder.wanted, self._controller.task
        if wanted and task and {self._selection.name, *(finding.subject for finding in findings)} & {*wanted.subjects}:
            parts.append(f"<a name='repairs'></a>{repairs_html(self._finder, task)}")
        parts += [self._spec_foot(spec, item)] if spec else [self._api_foot(item)] if item else []
        if any(map(self._controller.is_outdated, [spec] if spec else [item, *findings])) and parts:
            parts.insert(0, status(Mark("↺", "muted"), "Stale: the task has changed since this was checked."))
        if self._mutant:
            fate = "Meets every spec" if self._mutant.survives else "Some spec rejects it"
            if self._mutant.is_within_room:
                fate = "Differs only outside the assumed precondition, or in how a state is laid out"
            parts = [title("A wrong implementation"), muted(fate), survivor_html(self._mutant)]
        for commands, is_offered in ((_OF_APIS, item and item.kind == "api"), (_OF_PLAIN_LEAN, not parts)):
            for command in commands:
                self._buttons[command].offer(bool(is_offered))
        if any(finding.code is Code.GUARD_MISSING for finding in findings):
            self._buttons["playground"].offer(True)
        self.text.show_html("".join(parts) or f"<div style='color: {current_theme().muted}'>{_HINT}</div>")

    def _follow_selection(self) -> None:
        self._mutant = None
        self.refresh()
        if not self._goals.wants_attention:
            self.show_evidence()

    def _follow_repairs(self) -> None:
        """The page grows at its end while the search runs, so the reader keeps their place."""
        scrolled = self.text.verticalScrollBar().value()
        self.refresh()
        if self._finder.wanted and len(self._finder.repairs) <= 1 and self._finder.is_searching:
            self.show_evidence()
            self.text.scrollToAnchor("repairs")
        elif self._finder.wanted:
            self.text.verticalScrollBar().setValue(scrolled)

    def _act_on_repair(self, action: str, _: str, position: str) -> None:
        if action == "stop":
            self._finder.stop()
        elif action == "apply":
            self._finder.apply(int(position))
        else:
            edit = self._finder.repairs[int(position)].edit
            dialogs.ask_to_apply(self.window(), "Repair", edit.label, edit.diff(), lambda: self._controller.apply(edit))

    def _follow_goals(self) -> None:
        """A tab that the curator chose stays until the cursor enters or leaves a proof."""
        if self._has_goal != self._goals.wants_attention:
            self._has_goal = self._goals.wants_attention
            self.setCurrentWidget(self._goals if self._has_goal else self._evidence)

    def _follow_link(self, url: QUrl) -> None:
        report = self._controller.report
        if url.scheme() == "manual":
            self.help_wanted.emit(url.toString().removeprefix("manual:"))
        elif url.scheme() == "repair":
            self._controller.attempt(lambda: self._act_on_repair(*url.path().partition("/")))
        elif report and (item := report.item(url.path())):
            self.item_wanted.emit(item)

    def _spec_html(self, spec: SpecResult, item: Item | None) -> str:
        mark = verdict_mark(spec.verdict, stale=self._controller.is_outdated(spec))
        parts = [title(spec.name, "spec"), status(mark, spec.summary[:1].upper() + spec.summary[1:])]
        if item and item.description:
            parts.append(prose(item.description))
        if spec.reason:
            parts.append(prose(spec.reason))
        if spec.counterexample:
            parts.append(counterexample_html(spec.counterexample))
        if spec.blame:
            parts += [section("Which is wrong?"), prose(spec.blame), box(lean(spec.witness)) if spec.witness else ""]
        return "".join(parts)

    def _spec_foot(self, spec: SpecResult, item: Item | None) -> str:
        parts = []
        if item:
            parts += [section("Statement"), box(lean(without_routes(item.statement))), *map(hint, item.hints)]
            parts += [] if item.description else [muted("It has no description.")]
            parts += [
                section("APIs"),
                f"<p>{', '.join(link(f'item:{name}', name) for name in item.apis) or 'None'}</p>",
            ]
        if spec.proof:
            parts += [section("The proof that the kernel accepted"), box(lean(spec.proof))]
        elif spec.sketch:
            parts += [section("How far the search got"), box(lean(spec.sketch))]
        if spec.stock_tactic:
            parts.append(hint(f"`{spec.stock_tactic}` alone proves it, so it will not tell solvers apart."))
        if spec.lemmas:
            parts += [section("Lemmas"), *(box(lean(lemma.text)) for lemma in spec.lemmas)]
        return "".join([*parts, self._review_html()])

    def _api_head(self, api: Item) -> str:
        signature = api.signature
        types = [*(parameter.type.text for parameter in signature.inputs), signature.result.text] if signature else []
        arrows = box(lean(" → ".join(f"({text})" if "→" in text else text for text in types))) if types else ""
        return title(api.name, "API") + (prose(api.description) if api.description else "<p></p>") + arrows

    def _api_foot(self, api: Item) -> str:
        report, task = self._controller.report, self._controller.task
        lines = []
        for spec in (item for item in self._controller.items if api.name in item.apis):
            result = report.spec(spec.name) if report else None
            mark = verdict_mark(result.verdict, stale=self._controller.is_outdated(result)) if result else PENDING
            colour = getattr(current_theme(), mark.role)
            lines.append(f"<span style='color: {colour}'>{mark.shape}</span> {link(f'item:{spec.name}', spec.name)}")
        tests = task.text(task.manifest.test) if task and task.manifest.test in task.documents else ""
        guards = re.findall(rf"^#guard +((?:\w+\.)*{re.escape(api.name)}\b.*)", tests, re.MULTILINE)[:_MOST_EXAMPLES]
        examples = section("Examples") + box(*map(lean, guards)) if guards else ""
        coverage = coverage_html(matrix) if (matrix := self._matrix_of(api.name)) else ""
        return f"{section('Specs')}<p>{'<br>'.join(lines) or 'None yet'}</p>{examples}{coverage}{self._review_html()}"

    def _matrix_of(self, api: str) -> KillMatrix | None:
        report = self._controller.report
        return next((matrix for matrix in report.grids if matrix.api == api), None) if report else None

    def _review_html(self) -> str:
        review = self._selection.review
        return "" if review is Review.NONE else status(review_mark(review), review)

    def _finding_html(self, finding: Finding) -> str:
        matrix = self._matrix_of(finding.subject)
        if finding.code is Code.API_WEAK and matrix and matrix.survivors_by_cause:
            body = survivors_html(matrix)
        else:
            body = prose(finding.message) + (box(code(finding.evidence)) if finding.evidence else "")
        heading = title(finding.subject) if not self._selection.name and finding.subject else ""
        return heading + status(finding_mark(finding), finding.code) + body + self._finding_foot(finding)

    def _finding_foot(self, finding: Finding) -> str:
        waiver = muted(f"Waived: {finding.waiver}") if finding.waiver else ""
        return f"{waiver}<p>{link(f'manual:findings.md#{finding.code}', f'About {finding.code}')}</p>"
