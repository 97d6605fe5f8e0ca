"""The commands that check the open task, and act on what a check found."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.checks.findings import Finding, QuickFix, counted
from studio.checks.verdicts import SpecResult
from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.navigation import Navigator, Stage
from studio.gui.performer import Performer
from studio.gui.selection import Selection
from studio.operations.author.fixes import FIX, AppliedFixes
from studio.operations.setup.packages import FETCH_PACKAGES
from studio.operations.validate.saved_proofs import EDIT_TESTING, KEEP, KEEP_ALL, PIN, UNPIN, WRITE_PROOF
from studio.operations.validate.waivers import WAIVE, WITHDRAW, still_to_waive
from studio.task.curation import PROOFS, TESTING
from studio.task.manifest import Spec


@dataclass
class ValidateActions:
    parent: QWidget
    controller: Controller
    do: Performer
    navigator: Navigator
    tabs: EditorTabs
    selection: Selection
    chosen_findings: Callable[[], list[Finding]]
    next_finding: Callable[[], None]

    def commands(self) -> list[MenuCommand]:
        selection, controller, chosen = self.selection, self.controller, self.chosen_findings
        check = partial(MenuCommand, menu="&Task", enabled=lambda: controller.task)
        offer = partial(self.do.command, menu="&Findings")
        return [
            check("check", "&Check", self._check, "F5"),
            check("check_afresh", "Check from &Nothing", partial(self._check, use_cache=False), "Ctrl+F5"),
            check("cancel", "C&ancel", controller.cancel, "Shift+F5"),
            self.do.command(FETCH_PACKAGES, self._fetch_packages, key="P", menu="&Task"),
            check("next_finding", "Next &Finding", self.next_finding, "F8", menu="&Go"),
            offer(
                FIX,
                self._fix,
                "Ctrl+.",
                on=lambda: self._fixes_of(chosen()),
                key="x",
                asks=True,
            ),
            offer(
                replace(FIX, name="fix_all", title="All Quick Fixes"),
                lambda _: self._fix(),
                on=self._all_fixes,
                key="Q",
                asks=True,
            ),
            offer(WAIVE, self._waive, on=lambda: still_to_waive(chosen()), key="W", asks=True),
            offer(WITHDRAW, on=chosen),
            offer(PIN, on=lambda: selection.spec, key="P", starts_group=True),
            offer(UNPIN, on=lambda: selection.name),
            offer(KEEP, self._keep, on=lambda: selection.spec and [selection.spec], key="K"),
            offer(KEEP_ALL, on=lambda: controller.report),
            offer(WRITE_PROOF, self._write_proof, "Ctrl+B", on=lambda: selection.spec),
            offer(EDIT_TESTING, self._edit_testing),
        ]

    def _all_fixes(self) -> list[QuickFix]:
        report = self.controller.report
        return self._fixes_of(report.findings) if report else []

    def _fixes_of(self, findings: Iterable[Finding]) -> list[QuickFix]:
        """A stale finding may have been mended already."""
        standing = (finding for finding in findings if finding.fixes and not self.controller.is_outdated(finding))
        return list(dict.fromkeys(fix for finding in standing for fix in finding.fixes))

    def _check(self, *, use_cache: bool = True) -> None:
        if self.do.may_run_code([self.controller.open_task.folder]):
            self.controller.check(use_cache=use_cache)

    def _fetch_packages(self) -> None:
        self.do.run(FETCH_PACKAGES, lambda _: self._check())

    def _fix(self, fixes: list[QuickFix] | None = None) -> None:
        self.do.run(FIX, self._offer_fixes, fixes)

    def _offer_fixes(self, fixes: AppliedFixes) -> None:
        if not fixes.done:
            raise StudioError("; ".join(fixes.refused) or "There is no quick fix for this; it needs your judgement.")
        note = "\n".join([*(f"✓ {title}" for title in fixes.done), *(f"✗ {cause}" for cause in fixes.refused)])
        apply = partial(self.controller.apply, fixes.edit)
        dialogs.ask_to_apply(self.parent, "Quick Fixes", note, fixes.edit.diff(), apply)

    def _waive(self, findings: list[Finding]) -> None:
        first = findings[0]
        what = f"{first.code} on {first.subject}" if len(findings) == 1 else counted(len(findings), "finding")
        note = f"Let {what} through. The reason goes into the release; the waiver lapses if the cause changes."
        dialogs.ask_text(self.parent, "Waive", note, "Reason", lambda text: self.do.change(WAIVE, findings, text))

    def _keep(self, results: list[SpecResult]) -> None:
        if report := self.controller.report:
            self.do.change(KEEP, results, report)

    def _write_proof(self, spec: SpecResult) -> None:
        """Open the spec's theorem, with its goal in view and its `sorry` ready to be typed over."""
        self.do.run(WRITE_PROOF, self.controller.open_task.apply, spec)
        self.navigator.show_stage(Stage.AUTHOR)
        if editor := self.tabs.open_file(PROOFS, 1):
            editor.find(f"theorem {Spec(spec.name, ()).theorem('prove')} ")
            proof = editor.line + 1
            editor.go_to_line(proof, 2)
            if editor.text.lines[proof - 1 : proof] == ["  sorry"]:
                editor.setTextCursor(editor.cursor_at((proof - 1, len("  sorry")), (proof - 1, 2)))

    def _edit_testing(self) -> None:
        self.do.run(EDIT_TESTING, self.controller.open_task.apply)
        self.navigator.go_to(TESTING, None)
