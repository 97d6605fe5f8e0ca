"""Keeping proofs, pinning inputs and withdrawing waivers, on reports that need no Lean."""

import pytest

from studio.checks.findings import Code, Finding
from studio.checks.report import Report, waived
from studio.checks.verdicts import KEPT, Counterexample, SpecResult, Verdict
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.author.editing import NEW_MODULE
from studio.operations.operation import NothingToDoError
from studio.operations.validate.saved_proofs import KEEP, KEEP_ALL, PIN, UNPIN, WRITE_PROOF
from studio.operations.validate.waivers import WAIVE, WITHDRAW
from studio.task.curation import PROOFS, remove_waivers, waivers
from studio.workspace.open_task import OpenTask
from tests.support import SPEC, proof_task, saved

HEADER = "import Demo.Spec.Core\n"
ONE = SpecResult("spec_one", Verdict.PROVED, proof="rfl")
TWO = SpecResult("spec_two", Verdict.PROVED, proof="exact prove_one")
PROOF_OF_ONE = "theorem prove_one : spec_one canonical := by\n  rfl\n"
PROOF_OF_TWO = "theorem prove_two : spec_two canonical := by\n  exact prove_one\n"


@pytest.fixture
def opened(tmp_path):
    task = proof_task({"f": ("Nat", "1")}, {"spec_one": "impl.demo.f = 1", "spec_two": "impl.demo.f = 1"})
    opened = OpenTask(saved(task, tmp_path / "demo"), recovers=False)
    take_as_checked(opened)
    return opened


def take_as_checked(opened):
    opened.report = Report(opened.task.id, opened.task.content_hash, opened.task.revision, specs=(ONE, TWO))


def perform(opened, operation, *arguments):
    opened.apply(operation.prepare(opened, *arguments)(Job()))


def write(opened, path, text):
    opened.apply(opened.task.edit_to(opened.task.with_texts({path: text}), "Write"))
    if path == PROOFS:
        take_as_checked(opened)


@pytest.mark.parametrize("stub", ["by\n  sorry", "sorry"])
def test_a_kept_proof_takes_the_place_of_a_stub(opened, stub):
    later = "\ntheorem mine : spec_one canonical := prove_one\n"
    write(opened, PROOFS, f"{HEADER}theorem prove_one : spec_one canonical := {stub}\n{later}")
    perform(opened, KEEP, [ONE], opened.report)
    assert opened.task.text(PROOFS) == HEADER + PROOF_OF_ONE + later


def test_a_proof_that_replaces_a_stub_comes_after_its_lemmas(opened):
    write(opened, PROOFS, f"{HEADER}theorem prove_two : spec_two canonical := by\n  sorry\n")
    perform(opened, KEEP_ALL, opened.report)
    assert opened.task.text(PROOFS).split() == (HEADER + PROOF_OF_ONE + PROOF_OF_TWO).split()


def test_a_name_that_is_only_mentioned_does_not_stop_a_proof_from_being_kept(opened):
    write(opened, PROOFS, f"{HEADER}#check prove_one\n")
    perform(opened, KEEP, [ONE], opened.report)
    assert PROOF_OF_ONE in opened.task.text(PROOFS)


def test_a_broken_proof_is_named_and_never_overwritten(opened):
    write(opened, PROOFS, f"{HEADER}theorem prove_one : spec_one canonical := by\n  unfold spec_one\n  sorry\n")
    with pytest.raises(InputError, match="does not count") as refusal:
        perform(opened, KEEP, [ONE], opened.report)
    assert (refusal.value.file, refusal.value.line) == (PROOFS, 2)


def test_an_operation_says_why_it_is_not_available(opened):
    refuted = SpecResult("spec_one", Verdict.REFUTED, counterexample=Counterexample((("n", "0"),), ()))
    assert isinstance(UNPIN.refusal(opened, "spec_one"), NothingToDoError)
    perform(opened, PIN, refuted)
    take_as_checked(opened)
    assert UNPIN.refusal(opened, "spec_one") is None
    assert isinstance(PIN.refusal(opened, refuted), NothingToDoError)
    assert isinstance(KEEP.refusal(opened, [SpecResult("spec_one", Verdict.PROVED, proof=KEPT)]), NothingToDoError)
    assert "no proof was found" in str(KEEP.refusal(opened, [refuted]))
    assert "proved already" in str(WRITE_PROOF.refusal(opened, ONE))
    write(opened, SPEC, opened.task.text(SPEC) + "\n")
    assert "check it again" in str(KEEP.refusal(opened, [ONE]))
    write(opened, "manifest.json", "{}")
    assert NEW_MODULE.refusal(opened).file == "manifest.json"


def test_one_of_two_waivers_with_the_same_code_and_subject_is_withdrawn(opened):
    first, second = (Finding(Code.GUARD_FAILED, "Test.lean", message) for message in ("1 = 2", "2 = 3"))
    perform(opened, WAIVE, [first, second], "known")
    assert waivers(opened.task.apply(remove_waivers(opened.task, first.code, first.subject))) == []
    perform(opened, WITHDRAW, [first])
    assert [finding.waiver for finding in waived([first, second], waivers(opened.task))] == [None, "known"]
    assert "is waived" in str(WITHDRAW.refusal(opened, [first]))
