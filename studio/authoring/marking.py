"""Mark many declarations as one edit, with one build."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from studio.authoring.api import api_edit
from studio.authoring.outline import Located
from studio.authoring.region import helper_edit
from studio.authoring.spec import spec_edit
from studio.authoring.unbuilt import UnbuiltWorkbench
from studio.authoring.wiring import bundle_fields
from studio.authoring.workbench import Near, Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.tokens import last_part


class MarkAs(StrEnum):
    API = "api"
    SPEC = "spec"
    HELPER = "helper"

    @property
    def noun(self) -> str:
        return "API" if self is MarkAs.API else self.value


@dataclass(frozen=True)
class Marking:
    name: str
    role: MarkAs
    near: Near = None


class MarkingRefusedError(InputError):
    """Some of the declarations cannot be marked, so none was."""

    def __init__(self, refusals: dict[Marking, InputError], *, is_one_of_many: bool = True) -> None:
        self.refusals = refusals
        causes = "; ".join(_naming(marking.name, error.cause) for marking, error in refusals.items())
        first = next(iter(refusals.values()))
        super().__init__(f"nothing was marked: {causes}" if is_one_of_many else causes, first.file, first.line)


class _Step(NamedTuple):
    marking: Marking
    target: Located  # in the task as it was before any step


_EDITS = {MarkAs.API: api_edit, MarkAs.SPEC: spec_edit, MarkAs.HELPER: helper_edit}


def mark_many(task: Task, job: Job, markings: Sequence[Marking]) -> Edit:
    """Mark all of them or none: APIs, then specs, then helpers. The result is that of marking one by one."""
    return many_edit(Workbench(task, job), markings)


def many_edit(workbench: Workbench, markings: Sequence[Marking]) -> Edit:
    if not markings:
        raise InputError("there is nothing to mark")
    if len(markings) == 1:
        return _only_edit(workbench, markings[0])
    run = _Run(workbench.task, markings)
    steps = run.steps(workbench)
    marked = run.marked(workbench, steps)
    if run.refusals:
        raise MarkingRefusedError({marking: run.refusals[marking] for marking in markings if marking in run.refusals})
    return workbench.task.edit_to(marked, f"Mark {tally([step.marking.role for step in steps])}")


def tally(roles: Sequence[MarkAs]) -> str:
    """As in "2 APIs and 1 spec"."""
    counts = Counter(roles)
    parts = [f"{counts[role]} {role.noun}{'s' if counts[role] > 1 else ''}" for role in MarkAs if counts[role]]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _only_edit(workbench: Workbench, marking: Marking) -> Edit:
    try:
        return _EDITS[marking.role](workbench, marking.name, marking.near)
    except InputError as error:
        raise MarkingRefusedError({marking: error}, is_one_of_many=False) from error


def _naming(name: str, cause: str) -> str:
    return cause if f"{last_part(name)}`" in cause else f"`{name}`: {cause}"


class _Run:
    def __init__(self, task: Task, markings: Sequence[Marking]) -> None:
        self._original, self._markings = task, markings
        self._names = sorted({marking.name for marking in markings})
        self.refusals: dict[Marking, InputError] = {}

    def steps(self, workbench: Workbench) -> list[_Step]:
        reader = UnbuiltWorkbench(workbench, self._names)
        found: dict[tuple[str, str], _Step] = {}
        for marking in self._markings:
            try:
                target = reader.locate(marking.name, marking.near)
                earlier = found.setdefault((target.outline.file, target.definition.name), _Step(marking, target))
                if earlier.marking.role is not marking.role:
                    raise target.refusal(f"is given two roles, {earlier.marking.role.noun} and {marking.role.noun}")
            except InputError as error:
                self.refusals[marking] = error
        apis, specs, helpers = ([step for step in found.values() if step.marking.role is role] for role in MarkAs)
        # A `mutual` block moves whole. A helper's users go first, since it follows them into their slot.
        places = {(step.target.outline.file, step.target.command.span): step for step in reversed(helpers)}
        return [*apis, *_users_first(specs), *(places[place] for place in sorted(places, reverse=True))]

    def marked(self, workbench: Workbench, steps: Sequence[_Step]) -> Task:
        """Where the steps fail together, halving finds the one that needs another form, or is refused."""
        if len(steps) > 1:
            with suppress(InputError):
                return self._all_at_once(workbench, steps)
            first = self.marked(workbench, steps[: len(steps) // 2])
            rest = workbench if first is workbench.task else Workbench(first, workbench.job)
            return self.marked(rest, steps[len(steps) // 2 :])
        for step in steps:
            try:
                return _after(workbench, step)
            except InputError as error:
                # The error's own line is one of a version that the curator never sees.
                is_moved = workbench.task is not self._original
                place = (step.target.outline.file, step.target.line) if is_moved else (error.file, error.line)
                self.refusals[step.marking] = InputError(error.cause, *place)
        return workbench.task

    def _all_at_once(self, built: Workbench, steps: Sequence[_Step]) -> Task:
        workbench = UnbuiltWorkbench(built, self._names)
        # The errors in a theorem's proof go with that proof, and must not excuse new ones.
        tolerated = Counter(error.file for error in built.build.errors)
        tolerated -= Counter(
            file for step in steps if step.marking.role is MarkAs.SPEC for file in _failing(step.target)
        )
        for done, step in enumerate(steps):
            built.job.report(f"Marking {step.marking.name}", done, len(steps))
            workbench.marks_apis = step.marking.role is MarkAs.API
            workbench.advance(_after(workbench, step))
            if step.marking.role is MarkAs.API:
                workbench.new_routes[step.target.definition.name] = _newest_route(workbench.task, step.target)
        if Counter(error.file for error in built.errors_in(workbench.task)) - tolerated:
            raise InputError("they do not build together")
        return workbench.task


def _after(workbench: Workbench, step: _Step) -> Task:
    """Earlier steps move the lines, so a step goes by its file and full name."""
    name, file = step.target.definition.name, step.target.outline.file
    return workbench.task.apply(_EDITS[step.marking.role](workbench, name, (file, 0)))


def _failing(target: Located) -> list[str]:
    """Its file, once for each error in it."""
    first, last = map(target.outline.line, target.command.span)
    return [target.outline.file for problem in target.outline.problems if first <= problem.line <= last]


def _newest_route(task: Task, api: Located) -> str:
    package = task.manifest.package_of(next(it for it in task.manifest.modules if it.impl == api.outline.file))
    return f"impl.{package.repo_impl_field}.{bundle_fields(task, package)[-1]}"


def _users_first(specs: Sequence[_Step]) -> list[_Step]:
    """A theorem can become a spec only once no proof uses it."""
    seen: set[Marking] = set()

    def after_its_users(step: _Step) -> Iterator[_Step]:
        if step.marking not in seen:
            seen.add(step.marking)
            for other in specs:
                if other.target.command.uses(step.target.command):
                    yield from after_its_users(other)
            yield step

    return [ordered for step in specs for ordered in after_its_users(step)]
