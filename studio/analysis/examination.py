"""Gather the evidence about a task's specs and APIs, cheapest first."""

from dataclasses import replace

from studio.analysis.tally import Tally
from studio.checks import leaks, reading, satisfiability, strength, testing, testing_hints, vacuity
from studio.checks.axioms import allowed_axioms
from studio.checks.certificates import KEPT, Prover, as_proved
from studio.checks.findings import Code, Finding, listed
from studio.checks.lab import Lab
from studio.checks.resolved_spec import ResolvedSpec, find_subject
from studio.checks.verdicts import KillMatrix, SpecResult, Verdict
from studio.lean.bindings import bind_apis
from studio.lean.environment import Environment

_CUT_SHORT = "the clock cut its search short, so another run may differ; check from nothing, or waive this to export"


class Examination:
    def __init__(self, lab: Lab, environment: Environment, tally: Tally, seed: int) -> None:
        self._lab = lab
        self._environment = environment
        self._tally = tally
        self._apis = bind_apis(lab.task, environment)
        self._prover = Prover(lab, allowed_axioms(lab.task))
        self._subjects: list[ResolvedSpec] = []
        for module, spec in lab.task.manifest.specs:
            found = find_subject(lab.build, environment, module, spec)
            if isinstance(found, ResolvedSpec):
                self._subjects.append(found)
            else:
                tally.record(found)
        self._options = testing.sampling_options(lab, seed) if self._subjects else testing.plain_options(seed)

    def test_specs(self, first: str | None = None) -> None:
        """`first` is a spec that the curator is waiting for."""
        lab, tally = self._lab, self._tally
        tally.add(vacuity.check_bypass(self._environment, self._apis, subject) for subject in self._subjects)
        if len(self._subjects) == len(lab.task.manifest.specs):
            tally.add(vacuity.check_unconstrained(self._apis, self._subjects))
        if self._environment.harness:
            tally.add(testing_hints.check_aids(lab))
            self._try_axioms()
        lab.each("Testing specs", sorted(self._subjects, key=lambda subject: subject.spec.name != first), self._test)

    def read(self) -> None:
        if self._environment.harness:
            self._tally.note(items=tuple(reading.read_items(self._lab, self._environment, self._apis, self._subjects)))

    def look_deeper(self) -> None:
        if self._environment.declarations:
            self._tally.add(leaks.check_leaks(self._lab, self._environment, self._apis))
        if self._environment.harness is None:
            return
        self._prove()
        grids = self._mutate()
        has_conflict = self._assign_blame(grids)
        bypassing = {finding.subject for finding in self._tally.findings if finding.code is Code.SPEC_BYPASS}
        honest = [subject for subject in self._subjects if subject.spec.name not in bypassing]
        self._tally.add(vacuity.check_opaque(subject, self._result(subject)) for subject in self._subjects)
        self._tally.add(
            self._lab.each(
                "Looking for empty specs",
                honest,
                lambda each: vacuity.check_trivial(self._prover, each, self._result(each), grids),
            )
        )
        results = list(self._tally.results.values())
        slow = [each.name for each in results if each.cut_short and each.verdict is Verdict.TESTED]
        self._tally.add(
            Finding(Code.CHECK_CLOCK, name, _CUT_SHORT)
            for name in (*slow, *(each.api for each in grids if each.cut_short))
        )
        self._tally.note(satisfiable=satisfiability.joint_satisfiability(results, grids, has_conflict=has_conflict))

    def _result(self, subject: ResolvedSpec) -> SpecResult:
        return self._tally.results[subject.spec.name]

    def _with_verdict(self, *verdicts: Verdict) -> list[ResolvedSpec]:
        return [subject for subject in self._subjects if self._result(subject).verdict in verdicts]

    def _try_axioms(self) -> None:
        """A certificate that uses an inconsistent axiom is void."""
        found = vacuity.inconsistent_axioms(self._lab, self._environment, self._options)
        self._tally.add(vacuity.inconsistency_finding(*each) for each in found)
        void = {axiom.name for group, _ in found for axiom in group}
        self._prover = Prover(self._lab, self._prover.allowed_axioms - void)

    def _test(self, subject: ResolvedSpec) -> None:
        result = testing.run_trial(self._lab, subject, self._options)
        self._tally.record(self._prover.replay(subject, self._tally.record(result)))

    def _prove(self) -> None:
        lab, prover, record = self._lab, self._prover, self._tally.record
        assert self._environment.harness
        kept, problems = prover.recheck_kept(self._environment.harness, self._subjects)
        self._tally.add(problems)

        def settle(subject: ResolvedSpec) -> None:
            result = self._result(subject)
            if verdict := kept.get(subject.spec.name):
                result = (
                    as_proved(result, KEPT)
                    if verdict is Verdict.PROVED
                    else replace(result, verdict=verdict, proof=KEPT, reason="")
                )
            result = prover.prove(subject, result)
            record(satisfiability.try_unsatisfiable(prover, subject, result))

        lab.each("Proving specs", self._subjects, settle)
        proved = self._with_verdict(Verdict.PROVED)
        open_specs = self._with_verdict(Verdict.TESTED, Verdict.UNKNOWN)
        lab.each(
            "Proving specs from others",
            open_specs,
            lambda each: record(prover.prove_from_lemmas(each, self._result(each), proved)),
        )

    def _mutate(self) -> list[KillMatrix]:
        results = dict(self._tally.results)
        drawn = self._lab.each(
            "Trying wrong implementations",
            self._apis,
            lambda bound: strength.draw_grid(self._lab, bound, self._subjects, results, self._options),
        )
        grids = list(filter(None, drawn))
        self._tally.note(grids=tuple(grids))
        # A spec that could not be examined might catch the survivor.
        if len(self._subjects) == len(results):
            self._tally.add(
                strength.check_weak(bound, grid) for bound, grid in zip(self._apis, drawn, strict=True) if grid
            )
        constrained = {field for subject in self._subjects for field in subject.fields}
        pairs = zip(self._apis, drawn, strict=True)
        if untried := [
            bound.api.name for bound, grid in pairs if bound.field in constrained and not (grid and grid.mutants)
        ]:
            message = f"no wrong implementation could be run for {listed(untried)}, so their specs may be too weak"
            self._tally.add([Finding(Code.CHECK_INCOMPLETE, "", message)])
        return grids

    def _assign_blame(self, grids: list[KillMatrix]) -> bool:
        """Returns whether some specs conflict."""
        refuted = self._with_verdict(Verdict.REFUTED)
        others = self._with_verdict(Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.UNKNOWN)
        conflicts = self._lab.each(
            "Looking for conflicts",
            refuted,
            lambda each: satisfiability.find_conflict(self._prover, each, self._result(each), others),
        )
        distinct = {
            frozenset(each.spec.name for each in group): (group, proof) for group, proof in filter(None, conflicts)
        }
        self._tally.add(satisfiability.conflict_finding(*each) for each in distinct.values())
        for subject, conflict in zip(refuted, conflicts, strict=True):
            self._tally.record(satisfiability.with_blame(self._result(subject), grids, conflict[0] if conflict else []))
        return bool(distinct)
