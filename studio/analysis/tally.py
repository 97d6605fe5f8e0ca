"""A report in the making. Workers add to it from their own threads, and each addition is published."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from studio.checks.findings import Finding, Severity
from studio.checks.pending import with_source_blame
from studio.checks.report import Report, with_waivers
from studio.checks.verdicts import SpecResult
from studio.errors import InputError
from studio.task.curation import Waiver, waivers
from studio.task.model import Task


def readable_waivers(task: Task) -> list[Waiver]:
    """A curation record that cannot be read is a finding, and waives nothing."""
    with suppress(InputError):
        return waivers(task)
    return []


class Tally:
    def __init__(self, task: Task, on_update: Callable[[Report], None] | None, *, verdicts_are_findings: bool) -> None:
        self.findings: list[Finding] = []
        self.results: dict[str, SpecResult] = {}
        self._names = (
            [] if task.manifest_violations else list(dict.fromkeys(spec.name for _, spec in task.manifest.specs))
        )
        self._task, self._on_update = task, on_update
        self._verdicts_are_findings = verdicts_are_findings
        self._waivers = readable_waivers(task)
        self._base = Report(task.id, task.content_hash, task.revision)
        self._lock = threading.Lock()

    def add(self, findings: Iterable[Finding | None]) -> None:
        if found := list(filter(None, findings)):
            with self._lock:
                self.findings += found
                self._publish()

    def record(self, result: SpecResult) -> SpecResult:
        with self._lock:
            if self.results.get(result.name) != result:
                self.results[result.name] = result
                self._publish()
        return result

    def note(self, **facts: Any) -> None:
        """Set fields of the report."""
        with self._lock:
            self._base = replace(self._base, **facts)
            if "items" in facts:
                self._publish()

    def report(self) -> Report:
        specs = tuple(self.results[name] for name in self._names if name in self.results)
        found = (spec.finding() for spec in specs if self._verdicts_are_findings)
        about_specs = [with_source_blame(finding, self._task) for finding in found if finding]
        findings = sorted(
            dict.fromkeys(self.findings + about_specs), key=lambda each: list(Severity).index(each.severity)
        )
        return with_waivers(replace(self._base, findings=tuple(findings), specs=specs), self._waivers)

    def _publish(self) -> None:
        if self._on_update:
            self._on_update(self.report())
