import gc
import re
import weakref

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QPushButton, QWidget

from studio.gui.editor.code_view import CodeView
from studio.gui.jobs import Lane
from studio.gui.theme import apply_theme, current_theme
from studio.workspace.tasks import trust
from tests.support import TEST, bytes_in, copy_case, proof_task, saved

IMPL = "SoundSort/Impl/Core.lean"


@pytest.fixture
def folder(tmp_path):
    return copy_case("sound-sort", tmp_path, windows=True)


def press(curator, title):
    (button,) = [
        button for button in curator.window.notices.content.findChildren(QPushButton) if button.text() == title
    ]
    button.click()


def test_no_lean_runs_until_the_folder_is_trusted(curator, folder):
    curator.window.open_path(folder)
    curator.settle()
    assert curator.controller.report.lean is None
    press(curator, "Trust and Check")
    curator.settle()
    assert curator.controller.report.complete
    assert curator.window.workspace.rows[0].cells == ("sound-sort", "clean")


def test_typing_and_undo_touch_no_other_byte(curator, qtbot, folder):
    (folder / IMPL).write_bytes((folder / IMPL).read_bytes() + "-- 𝔸\u00a0\u2029\r x\n".encode())
    before = bytes_in(folder)
    curator.window.open_path(folder)
    editor = curator.put_cursor(IMPL, "foldr")
    qtbot.keyClicks(editor, "X")
    qtbot.keyClick(editor, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert bytes_in(folder) == before | {IMPL: before[IMPL].replace(b"foldr", b"X")}
    qtbot.keyClick(editor, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert editor.exact_text() == curator.controller.task.text(IMPL)
    curator.run("save")
    assert bytes_in(folder) == before


def test_a_broken_task_opens_and_can_be_mended(curator, qtbot, qtmodeltester, folder):
    manifest = folder / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'"codeproof"', b'"<b>oops"'))
    curator.window.open_path(folder)
    curator.settle()
    qtmodeltester.check(curator.window.findings.model())
    curator.run("next_finding")
    assert (curator.window.tabs.editor.path, curator.window.tabs.editor.line) == ("manifest.json", 7)
    assert "<b>oops" in curator.window.inspector.text.toPlainText()
    qtbot.keyClicks(curator.put_cursor("manifest.json", "<b>oops"), "codeproof")
    curator.settle()
    assert [entry.title for entry in curator.window.outline.nodes] == ["Core", "Files"]


def test_a_change_outside_is_noticed_and_never_overwritten(curator, qtbot, folder):
    curator.window.open_path(folder)
    editor = curator.put_cursor(IMPL, "foldr")
    qtbot.keyClicks(editor, "mine")
    (folder / IMPL).write_text("-- theirs\n")
    qtbot.waitUntil(lambda: "changed outside" in curator.window.notices.text, timeout=30_000)
    curator.run("save")
    assert (folder / IMPL).read_text() == "-- theirs\n"
    press(curator, "Take the Disk's")
    assert editor.exact_text() == "-- theirs\n"


def test_cancel_stops_a_check(curator, qtbot, folder):
    (folder / IMPL).write_bytes((folder / IMPL).read_bytes() + b"#eval IO.sleep 600000\n")
    trust(folder)
    curator.window.open_path(folder)
    qtbot.waitUntil(lambda: "Building the reference" in curator.window.status.label.text(), timeout=60_000)
    curator.window.status.cancel_button.click()
    curator.window.jobs.shut_down(Lane.CHECK)
    curator.settle()
    # Which of the two depends on whether the layout's results came before the click.
    assert re.search("(Partly|Not) checked", curator.window.status.label.text())


def test_forms_change_the_task_and_show_what_is_wrong(curator, folder):
    curator.window.open_path(folder)
    form = curator.fill("new_module", {"Name": "lower"})
    assert "not a module name" in form.problem.text()
    form.reject()
    curator.fill("new_module", {"Name": "Deep.Extra"})
    curator.fill("properties", {"Lean version": "4.29.1", "Trusted axioms": "A.b, c"})
    task = curator.controller.task
    assert curator.window.tabs.editor.path == "SoundSort/Impl/Deep/Extra.lean"
    assert (task.pinned_lean, task.manifest.trusted_axioms) == ("4.29.1", ("A.b", "c"))


def test_a_finding_is_waived_with_a_reason(curator, tmp_path):
    trust(tmp_path)
    curator.window.open_path(copy_case("failing-guard", tmp_path))
    curator.settle()
    curator.run("next_finding")
    form = curator.fill("waive", {"Reason": ""})
    assert "needs a reason" in form.problem.text()
    form.reject()
    curator.fill("waive", {"Reason": "known"})
    curator.settle()
    assert curator.controller.report.ok
    curator.run("withdraw")
    assert not curator.controller.report.ok


def test_withdrawing_a_waiver_leaves_the_others_of_its_file(curator, tmp_path):
    task = proof_task({"one": ("Nat", "1")}, {})
    guards = "import Demo.Impl.Core\n#guard Demo.one == 2\n#guard Demo.one == 3\n"
    curator.open(saved(task.with_texts({TEST: guards}), tmp_path / "demo"))

    def failures():
        return [finding for finding in curator.controller.report.findings if finding.code == "guard.failed"]

    for index in range(2):
        curator.window.findings.picked.emit(failures()[index])
        curator.fill("waive", {"Reason": f"reason {index}"})
        curator.settle()
    curator.run("withdraw")
    assert [finding.waiver for finding in failures()] == ["reason 0", None]


def test_the_solvers_view_follows_the_mode(curator, folder):
    curator.window.open_path(folder)
    view = curator.window.solver_view
    curator.run("solver_view")
    assert "  sorry\n" in view.viewer.content.exact_text()
    view.modes.setCurrentText("proof")
    assert "xs.foldr place []" in view.viewer.content.exact_text()


def test_commands_can_be_searched(curator, qtbot):
    curator.run("search")
    qtbot.keyClicks(curator.window.picker.field, "drk th\r")
    assert current_theme().colour("base").lightness() < 128


def test_no_widget_is_collected_while_the_theme_changes(qtbot):
    class Allocating(QWidget):
        def changeEvent(self, event):
            if event.type() == QEvent.Type.StyleChange:
                was_there = unused() is not None
                self.litter = [[] for _ in range(20_000)]
                collected.append(was_there and unused() is None)

    apply_theme("Light")
    collected, widget = [], Allocating()
    qtbot.addWidget(widget)
    widget.ensurePolished()
    gc.collect()
    cycle = QWidget()
    cycle.itself, unused = cycle, weakref.ref(cycle)
    del cycle
    apply_theme("Dark")
    assert set(collected) == {False} and gc.isenabled()


@pytest.mark.parametrize(
    ("path", "text", "word", "role"),
    [
        ("a.lean", "def q := '\"'\ntheorem t", "theorem", "keyword"),
        ("a.lean", "/- a /- b -/\ndef -/", "def", "muted"),
        ("a.lean", '-- 𝔸\n"𝔸𝔸" ++ fun', "fun", "keyword"),
        ("a.py", '"""\nimport\n"""', "import", "string"),
        ("a.dfy", "/* x */\nlemma L()", "lemma", "keyword"),
        ("a.v", "\nFixpoint f", "Fixpoint", "keyword"),
    ],
)
def test_highlighting(qtbot, path, text, word, role):
    view = CodeView(path, text)
    qtbot.addWidget(view)
    view.show()
    block = view.document().findBlockByNumber(1)
    qtbot.waitUntil(lambda: bool(block.layout().formats()))
    at = len(block.text().partition(word)[0].encode("utf-16-le")) // 2
    colours = [
        span.format.foreground().color()
        for span in block.layout().formats()
        if span.start <= at < span.start + span.length
    ]
    assert colours == [current_theme().colour(role)]
