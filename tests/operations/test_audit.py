import json
import os
import shutil

import pytest

from studio.analysis.options import CheckOptions
from studio.lean.job import Job
from studio.operations.audit import inbox
from studio.operations.audit.exchange import export_findings
from studio.operations.audit.importing import import_runs
from studio.operations.audit.inbox import Triage
from studio.operations.audit.recheck import recheck_workspace
from studio.operations.release.export import export_release
from studio.operations.validate.history import check_and_record
from studio.release.bundle import ExportRefusedError
from studio.task.curation import PROOFS
from studio.task.reading import read_task
from studio.task.saving import save_edit
from tests.grading.support import CASES, SAMPLES, write_run
from tests.support import IMPL, SPEC, proof_task, replaced, saved

# No literal in the task hints at 7,433, where `rare` goes wrong, so only a solver finds it.
RARE = "fun n => if n * n % 100003 = 47833 then 0 else n"


def edit(folder, file, old, new):
    task = read_task(folder)
    save_edit(folder, task.edit_to(replaced(task, file, old, new), "Edit"))


def states(workspace):
    assert recheck_workspace(workspace, Job()) == []
    return {(entry.kind, *entry.specs): entry.state for entry in inbox.entries(workspace)}


def disproof(tmp_path, name, spec, proof, helpers="", others=()):
    statuses = dict.fromkeys(others, "unfilled") | {spec: "passed"}
    return write_run(tmp_path / name, "demo", statuses, kind="disprove", proof=proof, helpers=helpers)


@pytest.fixture
def rare(tmp_path):
    task = proof_task({"rare": ("Nat → Nat", RARE)}, {"spec_keeps": "∀ n, 0 < n → 0 < impl.demo.rare n"})
    return saved(task, tmp_path / "tasks" / "demo")


def test_importing_again_or_from_a_copy_changes_nothing_and_runs_merge(tmp_path):
    workspace = shutil.copytree(CASES / "Tally", tmp_path / "tasks" / "Tally").parent
    assert import_runs(workspace, [SAMPLES], Job(), "first").new_runs == 2
    before = inbox.entries(workspace)
    again = import_runs(workspace, [SAMPLES, shutil.copytree(SAMPLES, tmp_path / "moved")], Job(), "first")
    assert (again.new_runs, again.known_runs, inbox.entries(workspace)) == (0, 4, before)
    import_runs(workspace, [tmp_path / "moved"], Job(), "second")
    assert [entry.sources for entry in inbox.entries(workspace)] == [{"first": 1, "second": 1}] * 4
    assert {inbox.dossier(entry.id).proof_count for entry in before} == {1}
    assert inbox.entries(tmp_path / "moved") == []


def test_a_bogus_finding_is_told_from_an_outdated_one(tmp_path):
    specs = {name: f"impl.demo.one = 1 ∨ {index} = 9" for index, name in enumerate(("spec_a", "spec_b", "spec_c"))}
    folder = saved(proof_task({"one": ("Nat", "1")}, specs), tmp_path / "tasks" / "demo")
    cheat = disproof(tmp_path, "cheat", "spec_a", "  exact wish.elim", "axiom wish : False", specs)
    forged = disproof(tmp_path, "forged", "spec_b", "  unfold spec_b; decide", others=specs)
    earlier = disproof(tmp_path, "earlier", "spec_c", "  unfold spec_c; decide", others=specs)
    for file in earlier.iterdir():
        os.utime(file, (0, 0))
    import_runs(folder, [cheat, forged, earlier], Job())
    expected = {("disprove", "spec_a"): "bogus", ("disprove", "spec_b"): "bogus", ("disprove", "spec_c"): "outdated"}
    assert states(folder) == expected
    edit(folder, SPEC, "one = 1 ∨ 2", "one = 0 ∨ 2")
    assert states(folder) == expected | {("disprove", "spec_c"): "open"}


def test_a_fault_that_tests_miss_gets_its_input_from_the_proof_and_blocks_export(rare, tmp_path):
    assert 7433 * 7433 % 100003 == 47833
    proof = "  intro h\n  exact absurd (h 7433 (by decide)) (by unfold canonical Demo.rare; decide)"
    import_runs(rare, [disproof(tmp_path, "run", "spec_keeps", proof)], Job())
    with pytest.raises(ExportRefusedError) as refusal:
        export_release([read_task(rare)], "1", tmp_path / "release", Job())
    assert [finding.code for finding in refusal.value.blockers["demo"]] == ["audit.open"]
    (entry,) = inbox.entries(rare)
    assert "n = 7433" in inbox.dossier(entry.id).evidence.counterexample

    inbox.triage(entry.id, Triage.INTENDED, "a lesson")
    export_release([read_task(rare)], "1", tmp_path / "release", Job())
    # The proof names the function, so it stops compiling. The fault is still there.
    edit(rare, IMPL, "def Demo.rare", "def Demo.renamed")
    edit(rare, "Demo/Harness.lean", ":= Demo.rare", ":= Demo.renamed")
    assert states(rare) == {("disprove", "spec_keeps"): "open"}
    edit(rare, IMPL, "then 0", "then n * n / n")
    assert states(rare) == {("disprove", "spec_keeps"): "fixed"}


def test_without_an_input_only_a_proof_settles_a_fault_that_tests_missed(rare, tmp_path):
    proof = "  exact fun h => absurd (h secret (by decide)) (by unfold canonical Demo.rare; decide)"
    import_runs(rare, [disproof(tmp_path, "run", "spec_keeps", proof, "def secret := 7433")], Job())
    assert states(rare) == {("disprove", "spec_keeps"): "open"}
    edit(rare, IMPL, "def Demo.rare", "def Demo.renamed")
    edit(rare, "Demo/Harness.lean", ":= Demo.rare", ":= Demo.renamed")
    assert states(rare) == {("disprove", "spec_keeps"): "unsettled"}
    edit(rare, IMPL, RARE, "fun n => n")
    task = read_task(rare)
    kept = "import Demo.Spec.Core\ntheorem prove_keeps : spec_keeps canonical := fun _ h => h\n"
    save_edit(rare, task.edit_to(task.with_texts({PROOFS: kept}), "Prove"))
    assert states(rare) == {("disprove", "spec_keeps"): "fixed"}


def test_the_studios_own_findings_merge_and_pass_between_curators_as_text(tmp_path, monkeypatch):
    mine, theirs = (shutil.copytree(CASES / "Tally", tmp_path / name / "Tally") for name in ("mine", "theirs"))
    check_and_record(read_task(mine), Job(), CheckOptions())
    assert [entry.sources for entry in inbox.entries(mine)] == [{"studio": 1}] * 3
    import_runs(mine, [SAMPLES / "proof"], Job(), "solver")
    found = states(mine)
    assert list(found.values()) == ["open"] * 4
    entry = next(entry for entry in inbox.entries(mine) if entry.specs == ("spec_double_grows",))
    assert entry.sources == {"solver": 1, "studio": 1}
    inbox.triage(entry.id, Triage.REJECTED, "déjà vu")
    file = tmp_path / "findings.json"
    export_findings(mine, file)
    assert str(tmp_path) not in file.read_text("utf-8") and str(SAMPLES) not in file.read_text("utf-8")

    monkeypatch.setenv("STUDIO_DATA_DIR", str(tmp_path / "their data"))
    for _ in range(2):
        assert import_runs(theirs, [file], Job()).shared_findings == 4
    assert states(theirs) == found | {("disprove", "spec_double_grows"): "rejected"}
    (entry,) = [entry for entry in inbox.entries(theirs) if entry.state == "rejected"]
    assert [event.text for event in inbox.dossier(entry.id).history].count("déjà vu") == 1
    file.write_text(json.dumps({"audit_findings_format": 2, "findings": []}))
    assert "audit_findings_format" in str(import_runs(theirs, [file], Job()).skipped[0])
