"""The results that stand while a task is edited and checked again."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache

from studio.analysis.edit_reach import moved_line, touched_declarations
from studio.analysis.options import Effort
from studio.analysis.report_builder import ReportBuilder
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Finding
from studio.checks.items import Item
from studio.checks.report import Report
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import pinned_assignments
from studio.checks.verdicts import KEPT, KillMatrix, SpecResult, Verdict
from studio.errors import InputError
from studio.task.curation import PROOFS, RECORD, read_record
from studio.task.model import Task


@dataclass(frozen=True)
class _KnownVerdict:
    result: SpecResult
    spec: ResolvedSpec
    elaborated: ElaboratedTask  # the last version in which it was seen to stand
    code_key: str  # of all the code, in the version that gave the result

    def stands_in(self, task: Task) -> bool:
        before, name = self.elaborated.task, self.spec.name
        touched = touched_declarations(self.elaborated, task)
        if touched is None or any(declaration.name in touched for declaration in self.spec.support):
            return False
        if self.result.proof == KEPT and before.documents.get(PROOFS) != task.documents.get(PROOFS):
            return False
        return before.documents.get(RECORD) == task.documents.get(RECORD) or (
            pinned_assignments(before, name) == pinned_assignments(task, name)
        )

    def is_replaced_by(self, other: "_KnownVerdict", is_final: bool, effort: Effort) -> bool:
        """A check gets to each verdict in steps. Those on the way to what is known already are not shown."""
        if self.result.rests_on != other.result.rests_on or not self.stands_in(other.elaborated.task):
            return True
        if not is_final:
            return other.result.verdict is Verdict.REFUTED and self.result.counterexample is None
        # A proof that took deep effort is not lost to a standard check of the same code.
        is_deep_proof = self.result.verdict is Verdict.PROVED and self.result.proof != KEPT
        is_shallower = effort is Effort.STANDARD and other.result.verdict is Verdict.TESTED
        return not (is_deep_proof and is_shallower and self.code_key == other.code_key)


class StandingResults:
    """Each part of a report, with the version of the task that it was last found of. Safe for any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._verdicts: dict[str, _KnownVerdict] = {}
        # Results that hold for just one version: previews, stored ones, and those of specs that were not checked.
        self._passing: dict[str, tuple[SpecResult, Task | None]] = {}
        self._topics: dict[str, tuple[tuple[Finding, ...], Task | None]] = {}
        self._matrices: dict[int, tuple[KillMatrix, Task | None]] = {}
        self._items: tuple[tuple[Item, ...], Task | None] = ((), None)
        self._header: tuple[Report, Task | None] | None = None
        self._is_quick = False

    def start_from(self, task: Task, report: Report) -> None:
        version = task if report.revision == task.revision else None
        of_specs = {(found.code, found.subject) for spec in report.specs if (found := spec.finding())}
        others = (found for found in report.findings if (found.code, found.subject) not in of_specs)
        findings = tuple(replace(found, waiver=None) for found in others)
        with self._lock:
            self._verdicts, self._items = {}, (report.items, version)
            self._passing = {result.name: (result, version) for result in report.specs}
            self._matrices = {position: (matrix, version) for position, matrix in enumerate(report.grids)}
            self._topics, self._header = {"stored": (findings, version)}, (report, version)

    def take_preview(self, task: Task, result: SpecResult) -> None:
        with self._lock:
            self._passing[result.name] = (result, task)

    def take(self, builder: ReportBuilder, effort: Effort) -> None:
        """Take in what a check has found so far."""
        task, elaborated = builder.task, builder.elaborated
        specs = {spec.name: spec for spec in elaborated.specs} if elaborated else {}
        with self._lock:
            for name, result in builder.results.items():
                self._take_result(result, specs.get(name), builder, effort)
            if builder.is_finished:
                self._topics, self._matrices = {}, {}
            self._topics |= {topic: (findings, task) for topic, findings in builder.topics.items()}
            self._matrices |= {position: (matrix, task) for position, matrix in builder.matrices.items()}
            earlier, version = self._header or (builder.header, None)
            if builder.is_finished or not (earlier.complete and _has_same_evidence(version, task)):
                self._header = (builder.header, task)
            # The items of a version that builds are kept until there are others.
            if builder.header.items or (builder.is_finished and elaborated and not elaborated.unresolved):
                self._items = (builder.header.items, task)
            self._is_quick = builder.is_quick

    def _take_result(
        self, result: SpecResult, spec: ResolvedSpec | None, builder: ReportBuilder, effort: Effort
    ) -> None:
        name, is_final = result.name, result.name in builder.final
        if spec is None or builder.elaborated is None:
            self._passing[name] = (result, builder.task)
            return
        passing, version = self._passing.get(name, (result, None))
        if not is_final and passing.verdict is Verdict.PROVED and version is builder.task:
            return
        self._passing.pop(name, None)
        known = self._verdicts.get(name)
        new = _KnownVerdict(result, spec, builder.elaborated, builder.elaborated.keys.of_all_code([spec.lean_name]))
        if known and not known.is_replaced_by(new, is_final, effort):
            kept = replace(known.result, file=result.file, line=result.line)
            new = replace(new, result=kept, code_key=known.code_key)
        self._verdicts[name] = new

    def edited_spec(self, task: Task, focus: str | None) -> str | None:
        """The spec whose own text has changed since it was checked: that in focus, if there are several."""
        with self._lock:
            edited = [
                name
                for name, known in self._verdicts.items()
                if known.spec.lean_name in (touched_declarations(known.elaborated, task) or ())
            ]
        return focus if focus in edited else next(iter(edited), None)

    def report_for(self, task: Task) -> Report | None:
        with self._lock:
            if self._header is None:
                return None
            builder, stale = ReportBuilder(task), list[object]()
            builder.is_quick = self._is_quick
            for name in self._verdicts.keys() | self._passing.keys():
                builder.results[name], stands = self._result_in(task, name)
                if not stands:
                    stale += [builder.results[name], builder.finding_of(builder.results[name])]
            for topic, (findings, version) in self._topics.items():
                builder.put(topic, (_moved(finding, version, task) for finding in findings))
                if not _has_same_evidence(version, task):
                    stale += builder.topics[topic]
            for position, (matrix, version) in self._matrices.items():
                builder.matrices[position] = matrix
                if not _has_same_evidence(version, task):
                    stale.append(matrix)
            items, version = self._items
            if version:
                items = tuple(
                    replace(item, line=moved_line(version, task, item.file, item.line) or 0) for item in items
                )
            if not _has_same_evidence(version, task):
                stale += items
            header, version = self._header
        is_behind = not _has_same_evidence(version, task)
        header = replace(header, items=items, is_behind=is_behind, complete=header.complete and not is_behind)
        builder.header = replace(header, content_hash=task.content_hash, revision=task.revision)
        report, outdated = builder.report(), set(stale)
        waived = [found for found in report.findings if found.waiver and replace(found, waiver=None) in outdated]
        return replace(report, stale=frozenset(outdated - {None}).union(waived))

    def _result_in(self, task: Task, name: str) -> tuple[SpecResult, bool]:
        """A spec's best result, and whether it stands in this version."""
        known, (passing, version) = self._verdicts.get(name), self._passing.get(name, (None, None))
        stands = known is not None and known.stands_in(task)
        if passing and not stands and (known is None or _has_same_evidence(version, task)):
            return passing, _has_same_evidence(version, task)
        assert known
        line = moved_line(known.elaborated.task, task, known.result.file, known.result.line)
        return replace(known.result, line=line), stands


def _moved(finding: Finding, version: Task | None, task: Task) -> Finding:
    line = moved_line(version, task, finding.file, finding.line) if version else finding.line
    return finding if line == finding.line else replace(finding, line=line, range=None)


def _has_same_evidence(version: Task | None, task: Task) -> bool:
    return version is not None and _evidence_inputs(version) == _evidence_inputs(task)


@lru_cache(maxsize=8)
def _evidence_inputs(task: Task) -> tuple[str, str]:
    """All of a task and its curation folder but the waivers and reviews, which no search reads."""
    try:
        record = {key: value for key, value in read_record(task).items() if key not in ("waivers", "reviewed")}
    except InputError:
        return task.revision, ""
    return task.with_documents({RECORD: None}).revision, repr(record)
