import json

from PySide6.QtCore import Qt

IMPL, SPEC, TEST = "Scores/Impl/Core.lean", "Scores/Spec/Core.lean", "Scores/Test.lean"
CODE = """
def larger (a b : Nat) : Nat := if a < b then b else a

def best : List Nat → Nat
  | [] => 0
  | score :: rest => larger score (best rest)
"""
THEOREMS = """
theorem best_nil : best [] = 0 := rfl

theorem best_cons (x : Nat) (xs : List Nat) : best (x :: xs) = min x (best xs) := sorry
"""


def test_plain_lean_is_marked_refuted_mended_and_exported(curator, qtbot, tmp_path):
    window, controller = curator.window, curator.controller
    (tmp_path / "upstream").mkdir()
    (tmp_path / "upstream/scores.py").write_text("def best(scores):\n    return max(scores, default=0)\n")
    curator.fill("new_task", {"Name": "scores", "In folder": tmp_path, "Source folder": tmp_path / "upstream"})
    qtbot.waitUntil(lambda: hasattr(window.source.viewer.content, "exact_text"))
    assert "default=0" in window.source.viewer.content.exact_text()

    window.tabs.open_file(IMPL, 2).insertPlainText(CODE)
    window.tabs.open_file(SPEC, 99).insertPlainText(THEOREMS)
    window.tabs.open_file(TEST, 99).insertPlainText("#guard best [3, 9, 4] == 9\n")
    curator.mark("mark_api", IMPL, "score :: rest")
    curator.mark("mark_region", IMPL, "def larger")
    curator.mark("mark_spec", SPEC, "best_nil")
    curator.mark("mark_spec", SPEC, "best_cons")
    curator.run("undo")
    assert "theorem best_cons" in window.tabs.editor.exact_text()
    assert len(controller.task.manifest.specs) == 1
    curator.run("redo")
    curator.settle()

    curator.run("stage_validate")
    curator.run("next_finding")
    assert window.findings.rows[0].cells[:2] == ("spec.refuted", "spec_best_cons")
    assert window.tabs.editor.textCursor().block().text().startswith("def spec_best_cons")
    assert "x = 0 xs = [1] This fails best (x :: xs) = min x (best xs)" in " ".join(
        window.inspector.text.toPlainText().split()
    )

    curator.run("stage_release")
    window.release.destination.path = tmp_path / "release"
    qtbot.mouseClick(window.release.export_button, Qt.MouseButton.LeftButton)
    curator.settle()
    assert "nothing was exported" in window.notices.text
    assert not (tmp_path / "release").exists()

    curator.run("stage_author")
    qtbot.keyClicks(curator.put_cursor(SPEC, "min"), "max")
    assert controller.is_stale
    curator.settle()
    assert [row.cells[1] for row in window.specs.rows] == ["proved, kernel-checked"] * 2

    curator.run("stage_release")
    assert window.release.headline.text() == "✓ Ready to export"
    qtbot.mouseClick(window.release.export_button, Qt.MouseButton.LeftButton)
    curator.settle()
    (released,) = json.loads((tmp_path / "release/release.json").read_text())["tasks"]
    assert [spec["verdict"] for spec in released["specs"]] == ["proved", "proved"]
    assert "= max x" in (tmp_path / "release/benchmarks/scores" / SPEC).read_text()
