"""What release 3f91bdc wrote, in `stored/`, opens whole. Its database is kept as SQL, with the folder left open."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from studio.gui.settings import Settings
from studio.operations.assistant.configuration import stored_configuration
from studio.operations.validate.history import last_report

STORED = Path(__file__).parent / "stored"
TASK = "tasks/demo"
pytestmark = pytest.mark.xdist_group("stored")


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("STUDIO_DATA_DIR", str(tmp_path / "data"))
    with closing(sqlite3.connect(tmp_path / "data" / "studio.db")) as database:
        database.executescript((STORED / "data" / "studio.sql").read_text("utf-8").replace("{folder}", str(tmp_path)))


def edit_spec(old, new):
    file = Path(TASK, "Demo/Spec/Core.lean")
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def audit_states(studio):
    found = json.loads(studio("audit", "list", "--workspace", "tasks", "--json").out)["findings"]
    return {(finding["kind"], finding["state"], finding["triage"]) for finding in found}


def test_waivers_reviews_proofs_and_pins_stand_until_their_cause_changes(studio):
    (report,) = json.loads(studio("check", TASK, "--json").out)["tasks"]
    faults = [finding for finding in report["findings"] if finding["severity"] != "info"]
    assert [finding["waiver"] for finding in faults] == ["Known, and kept on purpose"] * 7
    assert "Proofs.lean" in report["specs"][0]["proof"]
    assert studio("review", TASK).out.count("  reviewed") == 4
    edit_spec("length ≤ xs.length", "length ≤ xs.length + 1")
    edit_spec("< 40", "< 42")
    assert studio("review", TASK).out.count("  reviewed") == 3
    assert "error spec.refuted" in studio("check", TASK, status=1).out


def test_a_release_verifies_and_only_real_changes_show_since_it(studio):
    studio("verify", "release")

    def changes(version):
        studio("export", TASK, "--out", version, "--version", version, "--since", "release")
        found = json.loads(Path(version, "release.json").read_text("utf-8"))["changes"]
        return [(change["name"], change["change"]) for task in found["changed"] for change in task["changes"]]

    studio("audit", "triage", 2, "intended", "--comment", "Kept on purpose", "--workspace", "tasks")
    assert changes("2") == []
    edit_spec("0 ≤ impl", "0 ≤ 1 + impl")
    studio("waive", TASK, "spec.trivial", "--reason", "Still so")
    assert changes("3") == [("spec_natural", "changed")]


def test_the_history_and_the_inbox_keep_their_entries(studio, tmp_path):
    assert (
        last_report(tmp_path / TASK).summary == "0 errors, 0 warnings, 7 waived; specs: 3 proved, 1 refuted, 1 unknown"
    )
    assert studio("history", TASK).out.count("\n") == 4
    assert audit_states(studio) == {("disprove", "intended", "intended"), ("joint_unsat", "open", "fix-spec")}
    with Path(TASK, "Demo/Spec/Core.lean").open("a") as file:
        file.write("-- A remark has the findings looked at again.\n")
    assert audit_states(studio) == {("disprove", "intended", "intended"), ("joint_unsat", "open", "fix-spec")}


def test_exported_findings_are_imported_with_their_decisions(studio):
    Path("data/studio.db").unlink()
    studio("audit", "import", "findings.json", "--workspace", "tasks")
    assert audit_states(studio) == {("disprove", "intended", "intended"), ("joint_unsat", "open", "fix-spec")}


def test_settings_are_read(qapp):
    now = Settings(qapp).now
    assert (now.theme, now.font_size, now.check_by_itself) == ("Dark", 13, False)
    assert (stored_configuration().command, stored_configuration().rounds) == ("cat", 2)
