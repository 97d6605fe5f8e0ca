"""Quick fixes: the repairs that need no judgement, as one edit."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from studio.authoring.fixes import project, slots
from studio.authoring.region import mark_helper
from studio.authoring.unmark import unmark
from studio.authoring.workbench import Workbench
from studio.checks.findings import Code, QuickFix
from studio.checks.hiding import hideable, is_hidden, needed_by
from studio.checks.leaks import find_leaks
from studio.errors import InputError
from studio.lean.environment import Declaration
from studio.lean.job import Job
from studio.operations.operation import Operation
from studio.task.edit import Edit
from studio.task.model import Task


@dataclass(frozen=True)
class AppliedFixes:
    edit: Edit
    done: tuple[str, ...]
    refused: tuple[str, ...]  # fixes that would have broken the build, with the cause


def _move_each(workbench: Workbench, helpers: list[Declaration], move: Callable[..., Edit], *, hide: bool) -> Task:
    task = workbench.task
    for helper in helpers:
        # A `where` helper or a derived instance moves with its declaration.
        place = Workbench(task, workbench.job).place_of(helper) if helper.kind not in ("constructor", "field") else None
        if place and (task.markup(helper.file).slot_at(place[1]) is not None) != hide:
            task = task.apply(move(task, workbench.job, name=helper.display_name, near=place))
    return task


def _freeze_needed_helpers(workbench: Workbench) -> Task:
    frozen = [
        declared for declared in workbench.environment.declarations.values() if not is_hidden(workbench.task, declared)
    ]
    reached = needed_by(frozen, workbench.environment, workbench.apis)
    needed = [declared for declared in reached if is_hidden(workbench.task, declared)]
    return _move_each(workbench, needed, unmark, hide=False)


def _hide_leaking_helpers(workbench: Workbench) -> Task:
    """Move helpers that give the reference away into slots. One that frozen text needs too is left to the curator."""
    task, environment = workbench.task, workbench.environment
    sources = [
        leak.source for leak in find_leaks(task, environment, workbench.apis, workbench.resemblance) if leak.is_called
    ]
    movable = hideable(sources, task, environment, workbench.apis)
    return _move_each(workbench, movable[::-1], mark_helper, hide=True)


# In the order in which they are applied, each with the codes of the findings that may have it.
_FIXES: dict[QuickFix, tuple[Callable[[Workbench], Task], tuple[Code, ...]]] = {
    QuickFix.RENAME_MODULES: (project.rename_reserved_modules, (Code.BUILD_FAILED,)),
    QuickFix.DROP_REQUIRES: (project.drop_unused_requires, (Code.LAYOUT_REMARK,)),
    QuickFix.FREEZE_HEADERS: (slots.freeze_headers, (Code.RENDER_BROKEN,)),
    QuickFix.LIST_SLOTS: (slots.list_unlisted_slots, (Code.MARKER_INVALID, Code.RENDER_BROKEN, Code.MANIFEST_MISMATCH)),
    QuickFix.COMPLETE_MANIFEST: (project.complete_manifest, (Code.MANIFEST_INVALID, Code.LAYOUT_REMARK)),
    QuickFix.COPY_TYPES: (project.copy_signature_types, (Code.MANIFEST_MISMATCH,)),
    QuickFix.EXPORT_NAMES: (project.export_hidden_names, (Code.RENDER_BROKEN,)),
    QuickFix.ADD_JOINT_COMMAND: (project.add_joint_command, (Code.RENDER_JOINT,)),
    QuickFix.FREEZE_HELPERS: (_freeze_needed_helpers, (Code.RENDER_BROKEN,)),
    QuickFix.HIDE_HELPERS: (_hide_leaking_helpers, (Code.LEAK_REFERENCE,)),
    QuickFix.COMPLETE_HUB: (project.complete_hub, (Code.LAYOUT_REMARK,)),
}


def _require_fixable(_: Task, wanted: Collection[Code | QuickFix] | None) -> None:
    if wanted is not None and not wanted:
        raise InputError("there is no quick fix for this; it needs your judgement")


def apply_fixes(task: Task, job: Job, codes: Collection[Code | QuickFix] | None = None) -> AppliedFixes:
    """Apply every fix that applies, or only those that are named, or that answer some finding codes."""
    workbench = Workbench(task, job)
    done, refused = [], []
    for fix, (apply, answered) in _FIXES.items():
        if codes is not None and {fix, *answered}.isdisjoint(codes):
            continue
        if fix is QuickFix.DROP_REQUIRES and fix not in (codes or ()):
            continue  # solvers may import from a package that the task does not
        job.report(fix)
        try:
            changed = apply(workbench)
        except InputError as error:
            refused.append(f"{fix}: {error}")
            continue
        if changed.documents != workbench.task.documents:
            done.append(fix.value)
            workbench = Workbench(changed, job)
    return AppliedFixes(task.edit_to(workbench.task, "Quick fixes"), tuple(done), tuple(refused))


FIX = Operation("fix", "Fix", apply_fixes, runs_code=True, require=_require_fixable)
