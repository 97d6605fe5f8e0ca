import json
import shutil
from pathlib import Path

from studio.grading.schedule import SlotId
from tests.grading.support import CASES, SAMPLES, bodies_of, tally, write_copy, write_run
from tests.support import bytes_in


def test_grade_then_import_list_triage_and_score(studio):
    task = shutil.copytree(CASES / "Tally", "tasks/Tally")
    before = bytes_in(Path(task))
    write_copy(tally(), "proof", bodies_of("ok_proof"), Path("copy"))
    report = json.loads(studio("grade", task, "copy", "--mode", "proof", "--json", "--out", "runs/one").out)
    assert report["summary"]["passed_specs"] == 5
    assert report == json.loads(Path("runs/one/report.json").read_bytes())
    assert "| Core | spec_top_bounds | passed | prove |" in Path("runs/one/report.md").read_text("utf-8")
    assert "5 of 5 specs passed" in studio("grade", task, "runs/one/artifact.json", "--mode", "proof").out
    write_copy(tally(), "proof", {SlotId("Tally/Proof/Core.lean", "global_aux"): "#eval IO.sleep 600000"}, Path("slow"))
    assert "ran out of time" in studio("grade", task, "slow", "--mode", "proof", "--limit", 1, "--json").out
    assert "no such file" in studio("grade", task, "nowhere", "--mode", "proof", status=2).err
    assert "not a solver's copy" in studio("grade", task, "tasks", "--mode", "proof", status=1).err

    (write_run(Path("runs/cut"), "tally", {}) / "report.json").write_text('{"benchmark_id": ')
    (write_run(Path("runs/alien"), "tally", {}) / "report.json").write_text('{"tests": 3}')
    output = studio("audit", "import", "runs", "--workspace", "tasks", status=1)
    assert "cut/report.json:1: not valid JSON" in output.err and "alien/report.json:1" in output.err
    findings = json.loads(studio("audit", "list", "--json", "--workspace", "tasks").out)["findings"]
    assert [(finding["task"], finding["kind"], finding["specs"], finding["state"]) for finding in findings] == [
        ("tally", "disprove", [spec], "open") for spec in ("spec_double_grows", "spec_double_negative")
    ]
    studio("audit", "triage", findings[0]["id"], "fix-reference", "--comment", "off by one")
    assert "triaged: fix-reference  off by one" in studio("audit", "show", findings[0]["id"]).out
    assert "no finding 99" in studio("audit", "show", 99, status=1).err
    groups = json.loads(studio("scores", "runs/one", SAMPLES, "--json", "--lemmas").out)["groups"]
    assert [(group["mode"], group["specs_passed"], group["full_solves"], group["tasks"]) for group in groups] == [
        ("proof", 10, 2, 2),
        ("codeproof", 5, 1, 1),
    ]
    assert bytes_in(Path(task)) == before


def test_a_trial_is_stopped_at_its_limit_and_what_it_left_is_graded(studio):
    solve = "sed -i '/@start proof def=prove_top_example/{n;s/sorry/rfl/}' Tally/Proof/Core.lean"
    arguments = ("trial", CASES / "Tally", "--mode", "proof", "--minutes", "0.03", "--out", "run", "--")
    output = studio(*arguments, "sh", "-c", f"{solve}; command -v lake; sleep 600")
    assert "was stopped at its limit" in output.err and "1 of 5 specs passed" in output.out
    assert Path("run/log.txt").read_text().endswith("/lake\n")
    assert "sh  " in studio("scores", "run").out
    missing = studio("trial", CASES / "Tally", "--mode", "proof", "--", "./no-such-agent", status=2)
    assert "cannot be run" in missing.err
