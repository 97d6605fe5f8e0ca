"""Compare two versions of a task. The old specs and code are run beside the new, to show what each change does."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from studio.analysis.checking import check_task
from studio.analysis.queries import Queries
from studio.analysis.task_analysis import ask_about
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Finding, Severity
from studio.checks.report import Report
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.strength import describe_difference
from studio.checks.testing import Tested
from studio.checks.verdicts import Verdict, show_assignment
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.protocol import MutantRow
from studio.release.changes import task_changes
from studio.release.index import task_entry
from studio.repairs.clauses import clauses
from studio.repairs.copies import between, copied
from studio.repairs.syntax import Node, ParsedFile
from studio.repairs.trials import HOLDING, Trials, TrialSpec, renamed
from studio.review.changes import Change, Direction, TaskChanges
from studio.task.model import Task

_OLD = "Earlier"
_NOT_SHOWN = "No input or wrong implementation was found that tells the two versions apart"


def compare_versions(old: Task | None, new: Task, job: Job) -> TaskChanges:
    if old and old.revision == new.revision:
        return TaskChanges(new.id)
    after = check_task(new, job)
    if old is None:
        return TaskChanges(new.id, is_new=True, gained=_missing_from(None, after))
    if old.manifest_violations:
        raise InputError(f"the earlier version of {new.id} has a manifest that is not valid, so it cannot be compared")
    before = check_task(old, job)
    found = task_changes(task_entry(old, before, "", {}), task_entry(new, after, "", {}))
    changes = [
        _described(Change(it["kind"], it["name"], it["change"]), old, new, before, after) for it in found["changes"]
    ]
    if before.items and after.items and any(change.how == "changed" for change in changes):
        earlier = ask_about(old, job, _elaborated)

        async def explain(queries: Queries) -> list[Change]:
            return await gather(*map(_Versions(earlier, Trials(queries)).explained, changes))

        job.report("Running both versions")
        changes = ask_about(new, job, explain, may_lose_work=True)
    gained, lost = _missing_from(before, after), _missing_from(after, before)
    return TaskChanges(new.id, False, tuple(changes), gained, lost, tuple(found["scores_differ_in"]))


async def _elaborated(queries: Queries) -> ElaboratedTask:
    return queries.elaborated


def _missing_from(other: Report | None, report: Report) -> tuple[Finding, ...]:
    known = {(finding.code, finding.subject) for finding in other.findings} if other else set()
    return tuple(
        it for it in report.findings if it.severity is not Severity.INFO and (it.code, it.subject) not in known
    )


def _described(change: Change, old: Task, new: Task, before: Report, after: Report) -> Change:
    def text(task: Task, report: Report) -> str:
        if change.kind == "spec":
            return next(
                (item.statement for item in report.items if (item.kind, item.name) == ("spec", change.name)), ""
            )
        return next((api.type or "" for _, api in task.manifest.apis if api.name == change.name), "")

    return replace(change, before=text(old, before), after=text(new, after)) if change.kind != "reference" else change


class _Versions:
    def __init__(self, old: ElaboratedTask, trials: Trials) -> None:
        self._old, self._trials = old, trials
        now = trials.environment.declarations
        declarations = old.environment.declarations
        self._changed = {
            name for name, it in declarations.items() if name not in now or now[name].spelling != it.spelling
        }

    async def explained(self, change: Change) -> Change:
        if change.how == "changed" and change.kind == "reference":
            return replace(change, evidence=await self._reference(change.name))
        old, new = next((it for it in self._old.specs if it.name == change.name), None), self._trials.spec(change.name)
        if change.how != "changed" or change.kind != "spec" or not (old and new):
            return change
        shown = [found async for found in self._spec(old, new)]
        directions = {direction for direction, _ in shown}
        direction = Direction.BOTH if len(directions) > 1 else next(iter(directions), None)
        return replace(change, direction=direction, evidence=tuple(text for _, text in shown) or (_NOT_SHOWN,))

    async def _copy(self, root: str) -> tuple[str, dict[str, ParsedFile]]:
        """Text that declares the old version of a definition beside the new."""
        chain = between(self._old.environment, self._old.task, root, {root, *self._changed})
        lines = {found.file: [it.line for it in chain if it.file == found.file] for found in chain}
        files = {path: await self._trials.parsed(path, lines[path], self._old.task.text(path)) for path in lines}
        return copied(_OLD, chain, files), files

    async def _reference(self, name: str) -> tuple[str, ...]:
        old, new = (
            next((it for it in version.apis if it.api.name == name), None)
            for version in (self._old, self._trials.elaborated)
        )
        if not (old and old.declaration and new and new.field):
            return ()
        text, _ = await self._copy(old.declaration.name)
        rows = await self._trials.try_variants(
            new, [(f"{_OLD}.{old.declaration.display_name}", text)], {}, guards=False
        )
        if not rows:
            return ("The old code could not be run beside the new",)
        if rows[0].input is None:
            return ("It gives the same result on every input that was tested",)
        at = f"At {show_assignment(rows[0].input)} it" if rows[0].input else "It"
        return (
            f"{at} gave {rows[0].results[0]}, and now gives {rows[0].results[1]}"
            if rows[0].results
            else f"{at} differs",
        )

    async def _spec(self, old: ResolvedSpec, new: ResolvedSpec) -> AsyncIterator[tuple[Direction, str]]:
        trials, (text, files) = self._trials, await self._copy(old.lean_name)
        projections = {field.projection for field in old.fields}
        fields = frozenset(it.field for it in trials.elaborated.apis if it.field and it.field.projection in projections)
        trial = TrialSpec(replace(renamed(new, f"{_OLD}.{old.lean_name}"), fields=fields), text)
        earlier, now = await trials.test(trial), await trials.queries.tested(new)
        for direction, false, holding, was in (
            (Direction.WEAKER, earlier, now, "old"),
            (Direction.STRONGER, now, earlier, "new"),
        ):
            if (example := _counterexample(false)) is not None and holding.result.verdict in HOLDING:
                yield direction, f"The reference breaks only the {was} one{f', at {example}' if example else ''}"
        for bound in (it for it in trials.elaborated.apis if it.field in fields | new.fields):
            under_old = await trials.mutant_rows(bound, {}, {trial: earlier}) or []
            under_new = await trials.mutant_rows(bound, {new: now}, {}) or []
            for witness in _accepted_only_by(under_new, under_old) if _counterexample(earlier) is None else ():
                yield Direction.WEAKER, f"It now accepts a wrong `{bound.api.name}` that it rejected: {witness}"
            for witness in _accepted_only_by(under_old, under_new) if _counterexample(now) is None else ():
                yield Direction.STRONGER, f"It now rejects a wrong `{bound.api.name}` that it accepted: {witness}"
        # With another conclusion, fewer inputs need not mean that less is asked.
        command = files[old.declaration.file].command_at(old.declaration.line)
        if _conclusions(command) == _conclusions((await trials.written(new)).command):
            for direction, one, other, verb in (
                (Direction.WEAKER, trial.spec, new, "no longer speaks"),
                (Direction.STRONGER, new, trial.spec, "now speaks too"),
            ):
                if (reach := await trials.reach(one, other, text)) and reach.input:
                    yield (
                        direction,
                        f"It {verb} of {reach.lost} in {reach.met} inputs, such as {show_assignment(reach.input)}",
                    )


def _counterexample(tested: Tested) -> str | None:
    example = tested.result.counterexample if tested.result.verdict is Verdict.REFUTED else None
    return show_assignment(example.assignment) if example else None


def _conclusions(command: Node) -> list[list[str]]:
    return [clause.path[-1].bare.text.split() for clause in clauses(command.statement)] if command.statement else []


def _accepted_only_by(accepting: list[MutantRow], rejecting: list[MutantRow]) -> Iterator[str]:
    rejected = {row.key for row in rejecting if False in row.passes}
    if row := next((row for row in accepting if all(row.passes) and row.key in rejected), None):
        code = f"the reference with one change ({row.label})" if row.reference else f"`{row.text}`"
        yield f"{code}. {describe_difference(row.input, row.results)}"
