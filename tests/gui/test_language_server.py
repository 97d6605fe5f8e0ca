"""Against the real server, on a task saved with CRLF and a BOM in a path with a space and an accent."""

import os
import signal
from contextlib import suppress

import psutil
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication

from studio.gui.editor.notes import NoteLayer
from studio.gui.theme import current_theme
from studio.task.curation import PROOFS
from tests.support import bytes_in, copy_case, proof_task, saved

IMPL, SPEC, TEST = (f"SoundSort/{name}.lean" for name in ("Impl/Core", "Spec/Core", "Test"))


@pytest.fixture
def folder(curator, tmp_path):
    folder = copy_case("sound-sort", tmp_path, windows=True)
    curator.window.settings.change(check_by_itself=False, complete_by_itself=False)
    curator.open(folder, with_server=True)
    return folder


def append(curator, file, text):
    editor = curator.window.tabs.open_file(file)
    editor.moveCursor(editor.textCursor().MoveOperation.End)
    editor.insertPlainText(text)
    return editor


def squiggled(editor):
    return [cursor.selectedText() for cursor in editor.layer("messages")]


def colour_at(editor, line, word):
    block = editor.document().findBlockByNumber(line - 1)
    at = len(block.text().partition(word)[0].encode("utf-16-le")) // 2
    editor.viewport().repaint()
    return [
        span.format.foreground().color()
        for span in block.layout().formats()
        if span.start <= at < span.start + span.length
    ][-1:]


def test_diagnostics_progress_goals_and_colours_stay_right_after_astral_letters(curator, folder):
    before = bytes_in(folder.parent)
    editor = curator.elaborated(IMPL)
    append(curator, IMPL, "\n#eval IO.sleep 1500\ndef 𝔸𝔸 (𝔹 count : Nat) : Nat := 𝔹 + missing + count\n")
    last = editor.blockCount() - 1
    curator.wait(lambda: any(first <= last <= end for first, end in editor.unfinished))
    curator.wait(lambda: squiggled(editor) == ["missing"] and not editor.unfinished)
    assert [(note.mark.shape, note.inline) for note in editor.notes.at(last)] == [("✗", "Unknown identifier `missing`")]
    curator.wait(lambda: colour_at(editor, last, "count") == [current_theme().colour("variable")])

    append(curator, IMPL, "theorem both (𝔸 : Prop) (h : 𝔸) : 𝔸 ∧ 1 < 2 := by refine ⟨?_, ?_⟩; exact h; decide\n")
    curator.elaborated(IMPL, "⟨?_, ?_⟩; ")
    curator.wait(lambda: "2 goals" in curator.window.goals.toPlainText())
    assert "h : 𝔸\n⊢ 1 < 2" in curator.window.goals.toPlainText().replace("\u2028", "\n")
    curator.elaborated(IMPL, "h; decide")
    curator.wait(lambda: curator.window.goals.toPlainText() == "✓ No goals")
    assert bytes_in(folder.parent) == before


def test_hover_and_completion(curator, folder):
    card = curator.window.assistance.card.text
    editor = append(
        curator, IMPL, "\n/-- Has <img src=x> in its *doc*. -/\ndef 𝔸𝔸 : Nat → Nat := id\ndef use := (𝔸𝔸 1, 𝔸𝔸 2)\n"
    )
    curator.elaborated(IMPL, "1, ")
    curator.run("hover")
    curator.wait(lambda: "𝔸𝔸 : Nat → Nat" in card.toPlainText())
    assert "Has <img src=x> in its doc." in card.toPlainText() and "\\bbA" in card.toPlainText()
    curator.elaborated(IMPL, "𝔸𝔸 : Nat ")
    point = editor.cursorRect().center() + QPoint(3, 0)
    QApplication.sendEvent(editor.viewport(), QHelpEvent(QHelpEvent.Type.ToolTip, point, editor.mapToGlobal(point)))
    assert "Type → as \\to" in card.toPlainText()

    curator.window.settings.change(complete_by_itself=True)
    append(curator, IMPL, "def other (𝔸 : List Nat) := 𝔸")
    curator.type(".isEm")
    curator.wait(lambda: editor.completions.isVisible() and "Bool" in editor.completions.detail.text())
    assert editor.completions.listed[0]["label"] == "isEmpty"
    curator.type("\t")
    assert curator.controller.task.text(IMPL).endswith(":= 𝔸.isEmpty")
    assert not editor.completions.isVisible()


def test_definitions_and_references_cross_files_and_reach_core_lean(curator, folder, qtbot):
    tabs = curator.window.tabs
    append(curator, TEST, '\n#guard ("𝔸𝔸", SoundSort.sort []).2.isEmpty\n')
    # A server that has just started may have no answer yet.
    for _ in range(5):
        editor = curator.elaborated(TEST, '"𝔸𝔸", SoundSort.so')
        place = editor.cursorRect().center()
        qtbot.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, place)
        with suppress(qtbot.TimeoutError):
            qtbot.waitUntil(lambda: tabs.view.path == IMPL, timeout=20_000)
            break
    assert tabs.view.path == IMPL
    assert tabs.view.textCursor().block().text().startswith("def SoundSort.sort")

    curator.elaborated(IMPL)
    curator.run("references")
    curator.wait(lambda: curator.window.search.hits.rows)
    hits = [row.value for row in curator.window.search.hits.rows]
    assert {hit.file for hit in hits} == {IMPL, TEST, "SoundSort/Harness.lean"}
    curator.window.search.hits.entered.emit(hits[-1])
    assert (tabs.view.path, tabs.view.textCursor().selectedText()) == (TEST, "SoundSort.sort")

    curator.elaborated(TEST, ".2.isEm")
    curator.run("definition")
    curator.wait(lambda: tabs.editor is None)
    assert tabs.view.isReadOnly() and tabs.view.path.endswith("Init/Data/List/Basic.lean")
    assert "def isEmpty" in tabs.view.textCursor().block().text()
    curator.run("back")
    assert tabs.view.path == TEST


def test_an_edited_import_refreshes_what_depends_on_it(curator, folder):
    editor = append(curator, TEST, "\n#guard fresh == 1\n")
    curator.wait(lambda: "fresh" in squiggled(editor))
    append(curator, IMPL, "\ndef fresh := 1\n")
    curator.elaborated(TEST)
    curator.wait(lambda: squiggled(editor) == [])
    append(curator, IMPL, "def broken := (\n")
    curator.elaborated(TEST)
    curator.wait(lambda: squiggled(editor) == ["import"])
    assert "last good version" in editor.notes.at(1)[0].detail


def test_a_crashed_server_or_worker_restarts_and_loses_nothing(curator, folder):
    service = curator.window.language
    editor = append(curator, IMPL, "\ndef unsaved := first\n")
    curator.wait(lambda: squiggled(editor) == ["first"])
    family = psutil.Process(service.connection.pid).children(recursive=True)
    os.killpg(service.connection.pid, signal.SIGKILL)
    append(curator, IMPL, "def more := second\n")
    curator.wait(lambda: sorted(squiggled(editor)) == ["first", "second"])
    curator.wait(lambda: not any(process.is_running() and process.status() != "zombie" for process in family))

    version = service.files[IMPL].version
    for member in psutil.Process(service.connection.pid).children(recursive=True):
        if "--worker" in member.cmdline():
            member.kill()
    curator.wait(lambda: IMPL in service.files and service.files[IMPL].version > version)
    curator.wait(lambda: sorted(squiggled(editor)) == ["first", "second"])
    curator.run("undo")
    assert "second" not in curator.controller.task.text(IMPL)


def test_an_auto_bound_name_gets_a_hint(curator, folder):
    editor = append(
        curator, IMPL, "\nset_option autoImplicit true in\ntheorem slip (xs : List Nat) : xs = sx := sorry\n"
    )
    curator.wait(lambda: editor.notes.of(NoteLayer.HINTS))
    assert [(line, note.inline) for line, note in editor.notes.of(NoteLayer.HINTS)] == [
        (editor.blockCount() - 1, "auto-bound: sx")
    ]


def test_the_proof_bench_shows_the_goal_and_the_verdict_turns_to_proved(curator, tmp_path):
    helper = "def size : List Nat → Nat | [] => 0 | _ :: rest => size rest + 1"
    task = proof_task(
        {"count": ("List Nat → Nat", "size")},
        {"spec_some": "∀ k, ∃ n, k < n ∧ impl.demo.count (List.replicate n 0) = n"},
        helpers=helper,
    )
    curator.open(saved(task, tmp_path / "demo"), with_server=True)
    curator.window.settings.change(complete_by_itself=False)
    assert curator.controller.report.spec("spec_some").verdict != "proved"
    curator.window.selection.select("spec_some")
    curator.run("write_proof")
    curator.wait(lambda: "⊢ spec_some canonical" in curator.window.goals.toPlainText())
    curator.type(
        "have all (n) : size (List.replicate n 0) = n := by\ninduction n <;> simp_all [size, List.replicate]\n"
    )
    curator.type("\b\bexact fun k => \\<>k + 1, by omega, all _")
    curator.settle()
    assert curator.controller.report.spec("spec_some").verdict == "proved"
    editor = curator.put_cursor(PROOFS, "theorem prove_some")
    # The check can finish before the server does, whose note on the earlier text covers the verdict until then.
    curator.wait(lambda: editor.line not in dict(editor.notes.of(NoteLayer.LEAN)))
    assert editor.notes.at(editor.line)[0].inline == "proved, kernel-checked"
