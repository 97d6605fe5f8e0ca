"""The commands that act on the open task and its panes, in menu order."""

from functools import partial

from studio.gui.actions import TaskActions
from studio.gui.audit_actions import AuditActions
from studio.gui.commands import Command
from studio.gui.controller import Controller
from studio.gui.evidence_actions import EvidenceActions
from studio.gui.layout import Panes, Stage
from studio.gui.release_actions import ReleaseActions


def task_commands(controller: Controller, panes: Panes, do: TaskActions) -> list[Command]:
    evidence, release = EvidenceActions(controller, panes, do), ReleaseActions(controller, panes, do)

    def is_open() -> bool:
        return controller.task is not None

    file, edit = partial(Command, menu="&File", enabled=is_open), partial(Command, menu="&Edit")
    mark = partial(Command, menu="&Mark", enabled=do.can_mark)
    task = partial(Command, menu="&Task", enabled=do.can_change)
    check, view = partial(Command, menu="&Check", enabled=is_open), partial(Command, menu="&View")
    stages = [
        view(
            f"stage_{stage.name.lower()}",
            f"{stage.name.title()} Stage",
            partial(panes.show_stage, stage),
            f"Ctrl+{stage + 1}",
        )
        for stage in Stage
    ]
    return [
        file("save", "&Save", controller.save, "Ctrl+S"),
        file("close_tab", "&Close Tab", lambda: panes.tabs.close_tab(panes.tabs.currentIndex()), "Ctrl+W"),
        edit("undo", "Undo", do.undo, "Ctrl+Z", enabled=do.can_undo),
        edit("redo", "Redo", do.redo, "Ctrl+Shift+Z; Ctrl+Y", enabled=do.can_redo),
        mark("mark_api", "Mark as &API", do.mark_api, "Ctrl+Shift+A"),
        mark("mark_region", "Mark as Editable &Region", do.mark_region, "Ctrl+Shift+R"),
        mark("mark_api_region", "Mark as &Helpers of an API…", do.mark_region_for_api),
        mark("mark_spec", "Mark as &Spec", do.mark_spec, "Ctrl+Shift+S"),
        mark("unmark", "&Unmark", do.unmark, "Ctrl+Shift+X", starts_group=True),
        task("new_module", "New &Module…", do.new_module, "Ctrl+Shift+N"),
        task("properties", "&Properties…", do.edit_properties, "Alt+Return"),
        task("source", "Choose the &Source Folder…", do.choose_source),
        task("render", "Write the Solver's &Copy…", do.write_solver_copy, starts_group=True),
        task("export", "&Export…", release.export, "Ctrl+E"),
        task("verify", "&Verify a Release…", release.verify),
        check("check", "&Check", do.check, "F5"),
        check("check_afresh", "Check from &Nothing", partial(do.check, use_cache=False), "Ctrl+F5"),
        check("check_all", "Check Every &Task", release.check_all, enabled=do.can_change),
        check("cancel", "C&ancel", controller.cancel, "Shift+F5"),
        check("next_finding", "Next &Finding", panes.next_finding, "F8", starts_group=True),
        check("fix", "Fi&x…", evidence.fix_chosen, "Ctrl+.", enabled=evidence.can_fix),
        check("fix_all", "All &Quick Fixes…", evidence.fix, enabled=do.can_change),
        check("waive", "&Waive…", do.waive, enabled=do.can_waive),
        check("withdraw", "Withdraw Waiver", do.withdraw_waiver, enabled=do.can_withdraw),
        check("pin", "&Pin Input", evidence.pin, enabled=evidence.can_pin, starts_group=True),
        check("unpin", "Unpin Inputs", evidence.unpin, enabled=evidence.can_unpin),
        check("keep", "&Keep Proof", evidence.keep, enabled=evidence.can_keep),
        check("keep_all", "Keep All Proofs", evidence.keep_all, enabled=do.can_change),
        check("write_proof", "Write a Proof", evidence.write_proof, "Ctrl+B", enabled=evidence.can_write_proof),
        check("aids", "Generators and Wrong Implementations", evidence.edit_aids, enabled=do.can_change),
        *AuditActions(controller, panes, do).commands(),
        *stages,
        view("next_pane", "Next Pane", panes.focus_next, "F6", starts_group=True),
        view("next_tab", "Next Tab", partial(panes.tabs.cycle, 1), "Ctrl+PgDown"),
        view("previous_tab", "Previous Tab", partial(panes.tabs.cycle, -1), "Ctrl+PgUp"),
    ]
