"""What a repair must show on a copy of the task before it is offered."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from studio.checks.findings import Code, Finding, Severity, counted, listed
from studio.checks.report import Report
from studio.checks.verdicts import KillMatrix, Mutant, SpecResult, Verdict

_FALSE = (Verdict.REFUTED, Verdict.UNSATISFIABLE)


def _key(finding: Finding) -> tuple[Code, str]:
    return finding.code, finding.subject


def _faults(report: Report) -> dict[tuple[Code, str], Finding]:
    """A kept proof may break under the right repair, so that is only told."""
    faults = (it for it in report.findings if it.severity is not Severity.INFO and it.code is not Code.PROOF_BROKEN)
    return {_key(finding): finding for finding in faults}


@dataclass(frozen=True)
class Comparison:
    """The checks of a task before and after a repair."""

    before: Report
    after: Report
    mends_false_spec: bool = False

    @property
    def new(self) -> list[Finding]:
        known = _faults(self.before)
        return [it for key, it in _faults(self.after).items() if key not in known and it not in self.uncovered]

    @property
    def uncovered(self) -> list[Finding]:
        """A false spec rejects mutants along with the reference, and so hides a weakness that was there before."""
        false = {spec.name for spec in self.before.specs if spec.verdict in _FALSE and self.mends_false_spec}
        apis = {matrix.api for matrix in self.before.grids if not false.isdisjoint(matrix.specs)}
        known = _faults(self.before)
        return [
            it
            for it in self.after.findings
            if it.code is Code.API_WEAK and it.subject in apis and _key(it) not in known
        ]

    @property
    def gone(self) -> list[Finding]:
        left = _faults(self.after)
        return [finding for key, finding in _faults(self.before).items() if key not in left]

    def objection(self, findings: Collection[Finding]) -> str | None:
        """Why this is no repair of these findings, if it is none."""
        gone = set(map(_key, self.gone))
        if not self.after.complete:
            return "its check was interrupted"
        if left := [finding.subject for finding in findings if _key(finding) not in gone]:
            return f"the finding on {listed(left)} stays"
        if self.new:
            return f"it brings {self.new[0].code} on `{self.new[0].subject}`: {self.new[0].message}"
        if revived := list(self._revived()):
            return f"a wrong `{revived[0]}` that was rejected would pass"
        return None

    def evidence(self, findings: Collection[Finding]) -> Iterator[str]:
        others = len(self.gone) - len(findings)
        subject = "The finding is" if len(findings) == 1 else f"All {len(findings)} findings are"
        more = f", with {counted(others, 'other')}" if others > 0 else ""
        yield f"{subject} gone{more}, and it brings in no other fault"
        for spec in self._restated()[:4]:
            kills = self._kills(spec.name)
            yield f"`{spec.name}` is {spec.summary}" + (f", and rejects {counted(kills, 'mutant')}" if kills else "")
        killed = sum(len(self._killed(matrix)) for matrix in self.before.grids)
        if killed:
            yield (
                f"None of the {killed} mutants that were killed survives"
                if killed > 1
                else "The mutant that was killed still is"
            )
        for finding in self.uncovered:
            yield f"The false spec hid that `{finding.subject}` is weak, which is then reported: {finding.message}"
        known = set(map(_key, self.before.findings))
        for finding in (it for it in self.after.findings if it.code is Code.SPEC_GIVES_CODE and _key(it) not in known):
            yield f"A remark on `{finding.subject}` is new: {finding.message}"
        if any(it.code is Code.PROOF_BROKEN and _key(it) not in known for it in self.after.findings):
            yield "A proof in `Proofs.lean` no longer checks"
        was_waived = {_key(finding) for finding in self.before.findings if finding.waiver}
        if lapsed := [it.subject for it in self.after.findings if _key(it) in was_waived and not it.waiver]:
            yield f"The waivers on {listed(lapsed)} lapse"

    def _restated(self) -> list[SpecResult]:
        """The specs that are new or worded anew, or that were false."""
        meanings = {item.name: item.meaning for item in self.before.items if item.kind == "spec"}
        changed = {
            item.name for item in self.after.items if item.kind == "spec" and meanings.get(item.name) != item.meaning
        }
        changed |= {spec.name for spec in self.before.specs if spec.verdict in _FALSE}
        return [spec for spec in self.after.specs if spec.name in changed and spec.verdict not in _FALSE]

    def _kills(self, spec: str) -> int:
        return sum(passes is False for matrix in self.after.grids for _, passes in matrix.column(spec))

    def _killed(self, matrix: KillMatrix) -> list[Mutant]:
        """A false spec rejects the reference too, so its kills show nothing."""
        false = {spec.name for spec in self.before.specs if spec.verdict in _FALSE}
        columns = [index for index, spec in enumerate(matrix.specs) if spec not in false]
        return [mutant for mutant in matrix.mutants if any(mutant.passes[index] is False for index in columns)]

    def _revived(self) -> Iterator[str]:
        """The same change at two places of the code has one key, so survivors are counted."""
        for old in self.before.grids:
            killed = Counter(mutant.key for mutant in self._killed(old))
            spared = Counter(mutant.key for mutant in old.mutants) - killed
            for new in (matrix for matrix in self.after.grids if matrix.api == old.api):
                if (Counter(mutant.key for mutant in new.mutants if mutant.survives) - spared) & killed:
                    yield old.api
