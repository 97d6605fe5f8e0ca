"""Quick fixes: the repairs that need no judgement, as one edit."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from studio.authoring.fixes import project, slots
from studio.authoring.region import mark_helper
from studio.authoring.unmark import unmark
from studio.authoring.workbench import Workbench
from studio.checks.findings import Code
from studio.checks.leaks import find_leaks, is_hidden
from studio.errors import InputError
from studio.lean.bindings import api_definitions
from studio.lean.environment import Declaration
from studio.lean.job import Job
from studio.operations.operation import Operation
from studio.task.edit import Edit
from studio.task.model import Task


@dataclass(frozen=True)
class Fix:
    title: str
    answers: tuple[Code, ...]
    apply: Callable[[Workbench], Task]


@dataclass(frozen=True)
class AppliedFixes:
    edit: Edit
    done: tuple[str, ...]
    refused: tuple[str, ...]  # fixes that would have broken the build, with the cause


def _needed_by_frozen_text(bench: Workbench, roots: Collection[Declaration]) -> list[Declaration]:
    """List what `roots` depend on, short of the APIs: their code is the solver's to replace."""
    environment = bench.environment
    apis = api_definitions(bench.apis)
    found = {root.name: root for root in roots if root.name not in apis}
    queue = list(found.values())
    for declaration in queue:
        for name in declaration.uses:
            if name not in found and name not in apis and name in environment.declarations:
                found[name] = environment.declarations[name]
                queue.append(found[name])
    return sorted(queue, key=lambda declared: (declared.file, declared.line))


def _move_each(bench: Workbench, helpers: list[Declaration], move: Callable[..., Edit], *, hide: bool) -> Task:
    task = bench.task
    for helper in helpers:
        # A `where` helper or a derived instance moves with its declaration.
        place = Workbench(task, bench.job).place_of(helper) if helper.kind not in ("constructor", "field") else None
        if place and (task.markup(helper.file).slot_at(place[1]) is not None) != hide:
            task = task.apply(move(task, bench.job, name=helper.display_name, near=place))
    return task


def _freeze_needed_helpers(bench: Workbench) -> Task:
    frozen = [declared for declared in bench.environment.declarations.values() if not is_hidden(bench.task, declared)]
    needed = [declared for declared in _needed_by_frozen_text(bench, frozen) if is_hidden(bench.task, declared)]
    return _move_each(bench, needed, unmark, hide=False)


def _hide_leaking_helpers(bench: Workbench) -> Task:
    """Move helpers that give the reference away into slots. One that frozen text needs too is left to the curator."""
    task, environment = bench.task, bench.environment
    sources = [leak.source for leak in find_leaks(task, environment, bench.apis, bench.resemblance) if leak.is_called]
    frozen = [declared for declared in environment.declarations.values() if not is_hidden(task, declared)]
    leaking = [helper for helper in _needed_by_frozen_text(bench, sources) if not is_hidden(task, helper)]
    algorithm = [helper for helper in leaking if helper.kind in ("def", "partial")]
    others = [declared for declared in frozen if declared not in algorithm]
    needed = {declared.name for declared in _needed_by_frozen_text(bench, others)}
    movable = [helper for helper in algorithm if helper.name not in needed and helper.file in task.manifest.impl_files]
    return _move_each(bench, movable[::-1], mark_helper, hide=True)


FIXES = (
    Fix("Rename modules that Lean refuses", (Code.BUILD_FAILED,), project.rename_reserved_modules),
    Fix("Drop a `require` that nothing imports", (Code.LAYOUT_REMARK,), project.drop_unused_requires),
    Fix("Move `def` headers out of `code` slots", (Code.RENDER_BROKEN,), slots.freeze_headers),
    Fix(
        "List the unlisted slots",
        (Code.MARKER_INVALID, Code.RENDER_BROKEN, Code.MANIFEST_MISMATCH),
        slots.list_unlisted_slots,
    ),
    Fix("Let the stubs see names in namespaces", (Code.RENDER_BROKEN,), project.export_hidden_names),
    Fix("Add the `joint_unsat` command", (Code.RENDER_JOINT,), project.add_joint_command),
    Fix("Freeze helpers that specs need", (Code.RENDER_BROKEN,), _freeze_needed_helpers),
    Fix("Hide helpers that give the reference away", (Code.LEAK_REFERENCE,), _hide_leaking_helpers),
    Fix("Import every listed file in the hub", (Code.LAYOUT_REMARK,), project.complete_hub),
)


def _require_fixable(_: Task, codes: Collection[Code] | None) -> None:
    if codes is not None and not any(code in fix.answers for fix in FIXES for code in codes):
        raise InputError("there is no quick fix for this; it needs your judgement")


def apply_fixes(task: Task, job: Job, codes: Collection[Code] | None = None) -> AppliedFixes:
    """Apply every fix that applies, or only those that answer some finding codes."""
    bench = Workbench(task, job)
    done, refused = [], []
    for fix in FIXES:
        if codes is not None and set(codes).isdisjoint(fix.answers):
            continue
        job.report(fix.title)
        try:
            changed = fix.apply(bench)
        except InputError as error:
            refused.append(f"{fix.title}: {error}")
            continue
        if changed.documents != bench.task.documents:
            done.append(fix.title)
            bench = Workbench(changed, job)
    return AppliedFixes(task.edit_to(bench.task, "Quick fixes"), tuple(done), tuple(refused))


FIX = Operation("fix", "Fix", apply_fixes, runs_code=True, require=_require_fixable)
