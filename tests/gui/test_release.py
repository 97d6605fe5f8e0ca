from studio.operations.release.readiness import read_policy
from tests.support import copy_case


def test_the_workspace_is_checked_listed_by_readiness_and_held_to_a_policy(curator, tmp_path):
    for name in ("sound-sort", "wrong-reference"):
        copy_case(name, tmp_path)
    curator.open(tmp_path)
    pane = curator.window.release.readiness

    def states():
        return [row.cells[:2] for row in pane.table.rows]

    curator.run("check_all")
    curator.wait(lambda: states() == [("sound_sort", "ready"), ("wrong_reference", "blocked")])
    pane.rules["reviewed"].click()
    pane.search.setText("sound")
    curator.wait(lambda: states() == [("sound_sort", "blocked")])
    assert read_policy(tmp_path) == {"reviewed"}


def test_the_tutorial_opens_with_two_findings_in_its_inbox(curator, tmp_path):
    curator.window.settings.change(check_by_itself=False)
    curator.fill("tutorial", {"Folder": tmp_path / "tutorial"})
    curator.wait(lambda: len(curator.window.audit.auditor.entries) == 2)
    assert {entry.specs for entry in curator.window.audit.auditor.entries} == {
        ("spec_capped",),
        ("spec_never_cheaper",),
    }


def test_a_task_with_unsaved_edits_is_not_called_ready(curator, tmp_path):
    curator.open(copy_case("sound-sort", tmp_path))
    table = curator.window.release.readiness.table
    curator.press("Ctrl+5")
    curator.wait(lambda: [row.cells[1] for row in table.rows] == ["ready"])
    curator.press("Ctrl+2")
    curator.put_cursor("SoundSort/Spec/Core.lean", "xs.count x").insertPlainText("0")
    curator.press("Ctrl+5")
    curator.wait(lambda: [row.cells[1] for row in table.rows] == ["unsaved"])
