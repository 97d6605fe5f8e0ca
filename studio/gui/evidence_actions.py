"""What the curator can do with evidence: fix what it shows, keep it, or help the search for it."""

from functools import partial

from studio.checks.findings import Code
from studio.checks.verdicts import SpecResult, Verdict
from studio.errors import InputError, StudioError
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.operations.author.fixes import AppliedFixes, apply_fixes, may_have_fix
from studio.operations.validate import saved_proofs
from studio.task.curation import PROOFS, TESTING, pinned_inputs, set_pinned_inputs
from studio.task.manifest import Spec


class EvidenceActions:
    def __init__(self, controller: Controller, panes: Panes, on_task: TaskActions) -> None:
        self._controller = controller
        self._panes = panes
        self._on_task = on_task

    @property
    def _spec(self) -> SpecResult | None:
        return self._panes.inspector.spec if self._on_task.can_change() and not self._controller.is_stale else None

    def can_fix(self) -> bool:
        return self._on_task.can_change() and any(may_have_fix(each.code) for each in self._on_task.chosen_findings)

    def fix_chosen(self) -> None:
        self.fix([each.code for each in self._on_task.chosen_findings])

    def fix(self, codes: list[Code] | None = None) -> None:
        if (task := self._controller.task) and self._on_task.may_run_code():
            self._controller.operations.start(
                "Looking for fixes", lambda job: apply_fixes(task, job, codes), self._offer
            )

    def _offer(self, fixes: AppliedFixes) -> None:
        if not fixes.done:
            raise StudioError("; ".join(fixes.refused) or "There is no quick fix for this; it needs your judgement.")
        note = "\n".join([*(f"✓ {title}" for title in fixes.done), *(f"✗ {cause}" for cause in fixes.refused)])
        dialogs.ask_to_apply(
            self._panes, "Quick Fixes", note, fixes.edit.diff(), lambda: self._on_task.apply(lambda _: fixes.edit)
        )

    def _pins(self) -> list[list[list[str]]]:
        try:
            return pinned_inputs(self._controller.task, self._spec.name) if self._controller.task and self._spec else []
        except InputError:
            return []

    def can_pin(self) -> bool:
        example = self._spec.counterexample if self._spec else None
        return (
            example is not None and bool(example.assignment) and list(map(list, example.assignment)) not in self._pins()
        )

    def pin(self) -> None:
        if spec := self._spec:
            self._controller.change(partial(saved_proofs.pin_counterexample, result=spec))

    def can_unpin(self) -> bool:
        return bool(self._pins())

    def unpin(self) -> None:
        if spec := self._spec:
            self._controller.change(partial(set_pinned_inputs, spec=spec.name, inputs=[]))

    def can_keep(self) -> bool:
        return self._spec is not None and saved_proofs.can_keep(self._spec)

    def keep(self) -> None:
        if (spec := self._spec) and (report := self._controller.report):
            self._controller.change(partial(saved_proofs.keep_proofs, report=report, names=[spec.name]))

    def keep_all(self) -> None:
        if report := self._controller.report:
            proved = [spec.name for spec in report.specs if spec.verdict is Verdict.PROVED]
            self._controller.change(partial(saved_proofs.keep_proofs, report=report, names=proved))

    def can_write_proof(self) -> bool:
        return self._spec is not None and self._spec.verdict in (Verdict.TESTED, Verdict.UNKNOWN)

    def write_proof(self) -> None:
        """The proof bench: the spec's theorem, with its goal in view and its `sorry` ready to be typed over."""
        spec = self._spec
        if spec and self._controller.change(partial(saved_proofs.start_proof, name=spec.name)):
            self._panes.show_stage(Stage.AUTHOR)
            if editor := self._panes.tabs.open_file(PROOFS, 1):
                editor.find(f"theorem {Spec(spec.name, ()).theorem('prove')} ")
                proof = editor.line + 1
                editor.go_to_line(proof, 2)
                if editor.text.lines[proof - 1 : proof] == ["  sorry"]:
                    editor.setTextCursor(editor.cursor_at((proof - 1, len("  sorry")), (proof - 1, 2)))

    def edit_aids(self) -> None:
        if self._controller.change(saved_proofs.start_testing_aids):
            self._panes.go_to(TESTING, None)
