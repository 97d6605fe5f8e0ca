"""Find checked repairs: group the findings, take each group's candidates in their order, and check each on a copy."""

import logging
from asyncio import to_thread
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from studio.analysis.checking import check_task
from studio.analysis.queries import Queries
from studio.analysis.task_analysis import ask_about
from studio.checks.causes import by_cause
from studio.checks.findings import Code, Finding, counted
from studio.checks.next_steps import next_steps
from studio.checks.report import Report
from studio.checks.verdicts import THEOREM_KINDS, Verdict
from studio.lean.job import Job, Progress
from studio.repairs import empty_specs, opaque, routing
from studio.repairs.checking import Comparison
from studio.repairs.false_specs import FalseSpec
from studio.repairs.patch import Candidate, Patch, joined_titles
from studio.repairs.trials import Trials
from studio.repairs.weak_apis import WeakApi
from studio.task.edit import Edit
from studio.task.kept_proofs import without_theorems
from studio.task.manifest import Spec
from studio.task.model import Task

_log = logging.getLogger(__name__)
FALSE_SPECS = (Code.SPEC_REFUTED, Code.SPEC_UNSATISFIABLE, Code.SPEC_CONFLICT)
_WEAK = (Code.API_WEAK, Code.API_UNCONSTRAINED)
_REWORDED = (Code.SPEC_VACUOUS, Code.SPEC_TRIVIAL, Code.SPEC_PARTLY_VACUOUS, Code.SPEC_DEFAULT_VALUE)
_REMOVED = (Code.SPEC_VACUOUS, Code.SPEC_TRIVIAL, Code.SPEC_DUPLICATE)
_TOGETHER = (Code.SPEC_BYPASS, Code.SPEC_OPAQUE, Code.SPEC_DUPLICATE)
REPAIRABLE = frozenset({*FALSE_SPECS, *_WEAK, *_REWORDED, *_TOGETHER})
MOST_OFFERED, _MOST_CHECKED = 3, 6
# With more, a weakness that a repair uncovers is left for a repair of its own, which would be too long to wait for.
_FEW_SPECS = 4
_EITHER_SIDE = "Either side could be wrong: there is a repair of the spec, and one of the reference"


@dataclass(frozen=True)
class Repair:
    findings: tuple[Finding, ...]
    title: str
    edit: Edit
    evidence: tuple[str, ...]
    changes_reference: bool = False


def is_repairable(finding: Finding) -> bool:
    return finding.code in REPAIRABLE and not finding.is_remark


def in_groups(report: Report, findings: Sequence[Finding]) -> list[list[Finding]]:
    """Findings that one edit mends stay together. Causes come before their effects, and removals last."""
    order = [finding for step in next_steps([replace(it, waiver=None) for it in findings]) for finding in step.findings]
    wanted = [finding for finding in order if is_repairable(finding)]
    false = {finding.subject for finding in wanted if finding.code in FALSE_SPECS[:2]}
    # A conflict is mended with the spec in it that the reference breaks.
    wanted = [it for it in wanted if it.code is not Code.SPEC_CONFLICT or false.isdisjoint(it.members)]
    groups = [
        [finding for finding in wanted if finding.code is code] for code in (Code.SPEC_BYPASS, Code.SPEC_DUPLICATE)
    ]
    for group in by_cause(
        [finding for finding in wanted if finding.code not in (Code.SPEC_BYPASS, Code.SPEC_DUPLICATE)]
    ):
        item = report.item(group[0].subject)
        is_about_no_api = group[0].code is Code.SPEC_TRIVIAL and item and not item.apis
        groups += [group] if group[0].code in _TOGETHER or is_about_no_api else [[finding] for finding in group]
    return sorted(filter(None, groups), key=lambda group: wanted.index(group[0]))


async def _candidates(trials: Trials, report: Report, group: Sequence[Finding]) -> AsyncIterator[Candidate]:
    first = group[0]
    specs = [spec for finding in group if (spec := trials.spec(finding.subject))]
    sources: list[AsyncIterator[Candidate]] = []
    if first.code in _WEAK:
        apis = [it for it in trials.elaborated.apis if (it.api.name, it.module.impl) == (first.subject, first.file)]
        sources = [WeakApi(trials, it, report).candidates() for it in apis if it.field and it.declaration]
    elif first.code in FALSE_SPECS:
        for name in first.members or [first.subject]:
            result, spec = report.spec(name), trials.spec(name)
            if spec and result and result.verdict in (Verdict.REFUTED, Verdict.UNSATISFIABLE):
                sources.append(FalseSpec(trials, await trials.written(spec), result).candidates())
    elif first.code is Code.SPEC_OPAQUE:
        sources = [opaque.made_total(trials, specs)]
    elif first.code in _REWORDED and specs and specs[0].fields:
        sources = [empty_specs.reworded(trials, specs[0], first.code)]
    elif first.code in (Code.SPEC_BYPASS, Code.SPEC_TRIVIAL) and specs:
        routes = routing.api_routes(trials) if first.code is Code.SPEC_BYPASS else await routing.helper_routes(trials)
        if routed := await routing.routed(trials, specs, routes):
            yield routed
    for source in sources:
        async for candidate in source:
            yield candidate
    if first.code in _REMOVED and specs:
        yield await empty_specs.removed(trials, specs)


def _outdated_theorems(candidate: Candidate, group: Sequence[Finding]) -> list[str]:
    """Kept proofs that a mended spec is false, and any about a spec that is gone."""
    false = [finding.subject for finding in group if finding.code in FALSE_SPECS]
    kinds = {name: ["disprove", "unsat"] for name in false}
    kinds |= {name: list(THEOREM_KINDS.values()) for name in candidate.patch.removed}
    return [Spec(name, ()).theorem(kind) for name in kinds for kind in kinds[name]]


@dataclass(frozen=True)
class RepairSearch:
    task: Task
    report: Report  # its full check
    job: Job
    most: int = MOST_OFFERED  # for each group

    def run(self, findings: Sequence[Finding], on_repair: Callable[[Repair], object] = lambda _: None) -> list[Repair]:
        """The repairs of each group, the best first. `on_repair` hears of each at once, from another thread."""
        groups = in_groups(self.report, findings)

        async def search(queries: Queries) -> list[Repair]:
            trials, found = Trials(queries), []
            for done, group in enumerate(groups):
                what = group[0].subject if len(group) == 1 else counted(len(group), "finding")
                self.job.report(f"Looking for a repair of {what}", done, len(groups))
                found += await self._repairs(trials, group, on_repair)
            return found

        return ask_about(self.task, self._quiet_job(), search, may_lose_work=True) if groups else []

    def _quiet_job(self) -> Job:
        return replace(self.job.part(), on_progress=lambda _: None)

    async def _repairs(
        self, trials: Trials, group: Sequence[Finding], on_repair: Callable[[Repair], object]
    ) -> list[Repair]:
        found, checked = list[Repair](), list[Patch]()
        async with aclosing(_candidates(trials, self.report, group)) as candidates:  # type: ignore[type-var]
            async for candidate in candidates:
                same_side = sum(repair.changes_reference == candidate.changes_reference for repair in found)
                is_last_resort = bool(candidate.patch.removed)
                # One place is kept for the other side of a false spec, and a removal is offered only if all else fails.
                if (found and is_last_resort) or same_side >= max(1, self.most - (group[0].code in FALSE_SPECS)):
                    continue
                if candidate.patch in checked or (len(checked) >= _MOST_CHECKED and not is_last_resort):
                    continue
                checked.append(candidate.patch)
                if repair := await to_thread(self._checked, candidate, group):
                    if any(other.changes_reference != repair.changes_reference for other in found):
                        repair = replace(repair, evidence=(*repair.evidence, _EITHER_SIDE))
                    found.append(repair)
                    on_repair(repair)
                if len(found) >= self.most:
                    break
        if not found and len(group) > 1:
            for half in (group[: len(group) // 2], group[len(group) // 2 :]):
                found += await self._repairs(trials, half, on_repair)
        elif any(_EITHER_SIDE in repair.evidence for repair in found):
            found = [replace(it, evidence=tuple(dict.fromkeys([*it.evidence, _EITHER_SIDE]))) for it in found]
        return found

    def _checked(self, candidate: Candidate, group: Sequence[Finding]) -> Repair | None:
        self.job.on_progress(Progress(f"Checking on a copy: {candidate.title.replace('`', '')}"))
        copy = without_theorems(candidate.patch.applied_to(self.task), _outdated_theorems(candidate, group))
        title, evidence = candidate.title, candidate.evidence
        comparison = Comparison(self.report, check_task(copy, self._quiet_job()), candidate.may_uncover_weakness)
        for finding in () if comparison.objection(group) else comparison.uncovered:
            if sum(finding.subject in item.apis for item in self.report.items) > _FEW_SPECS:
                continue
            weak = [it for it in comparison.after.findings if it.code in _WEAK and it.subject == finding.subject]
            for repair in RepairSearch(copy, comparison.after, self.job, most=1).run(weak):
                copy, title = copy.apply(repair.edit), joined_titles([title, repair.title])
                evidence += (f"The first part alone would leave `{finding.subject}` weak: {finding.message}",)
                comparison = replace(comparison, after=check_task(copy, self._quiet_job()))
        if objection := comparison.objection(group):
            _log.info("Not offered: %s, since %s", title, objection)
            return None
        evidence = (*comparison.evidence(group), *evidence)
        edit = self.task.edit_to(copy, title.replace("`", ""))
        return Repair(tuple(group), title, edit, evidence, candidate.changes_reference)
