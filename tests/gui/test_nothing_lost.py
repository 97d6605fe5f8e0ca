import shutil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from studio.gui.dialogs import Form
from studio.task.curation import PROOFS
from studio.task.reading import read_task
from tests.support import IMPL, SPEC, TEST, plain_task, proof_task, saved


def with_typing(curator, task, folder):
    curator.window.settings.change(check_by_itself=False)
    curator.open(saved(task, folder))
    curator.window.navigator.go_to(SPEC, 1, focus=True)
    curator.type("-- mine\n")
    return curator.controller.session


def press_save(curator):
    curator.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)


def test_a_folder_that_goes_and_comes_back_is_still_watched(curator, tmp_path):
    task, folder, notices = plain_task(""), tmp_path / "demo", curator.window.notices
    session = with_typing(curator, task, folder)
    mine = session.task.documents
    shutil.rmtree(folder)
    (folder / ".lake").mkdir(parents=True)  # git leaves what it ignores
    curator.wait(lambda: "is gone from the disk" in notices.text)
    shutil.rmtree(folder)
    press_save(curator)
    assert ("nothing was saved" in notices.text, session.task.documents, folder.exists()) == (True, mine, False)

    saved(task.with_texts({TEST: "-- theirs\n"}), folder)
    curator.wait(lambda: session.task.text(TEST) == "-- theirs\n")
    assert (notices.text, session.unsaved.paths) == (f"Changed outside the studio: {TEST}.", [SPEC])
    press_save(curator)
    assert read_task(folder).text(SPEC).startswith("-- mine\n")


def test_save_as_rescues_a_task_whose_folder_is_gone(curator, qtbot, tmp_path):
    window = curator.window
    mine = with_typing(curator, plain_task("").with_texts({PROOFS: "-- kept\n"}), tmp_path / "demo").task
    shutil.rmtree(tmp_path / "demo")
    curator.wait(lambda: window.notices.text)
    qtbot.mouseClick(window.notices.content.findChild(QPushButton), Qt.MouseButton.LeftButton)
    field = window.findChild(Form).fields["Folder"].edit
    qtbot.waitUntil(field.hasFocus)
    qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    curator.type(f"{tmp_path / 'rescued'}\n")
    session = curator.controller.session
    assert (session.folder, session.unsaved.changes, window.notices.text) == (tmp_path / "rescued", (), "")
    assert read_task(session.folder).documents == mine.documents
    assert (window.tabs.editor.path, window.workspace.currentText()) == (SPEC, "rescued")


def test_the_playground_needs_no_check(curator, qtbot, tmp_path):
    apis = {"same": ("Nat → Nat", "id"), "double": ("Nat → Nat", "fun n => 2 * n")}
    curator.window.settings.change(check_by_itself=False)
    curator.open(saved(proof_task(apis, {}), tmp_path / "demo"))
    curator.put_cursor(IMPL, "def Demo.double")
    curator.run("playground")
    playground = curator.window.playground
    curator.wait(lambda: playground.arguments and playground.arguments[0].hasFocus())
    curator.type("21\n")
    curator.wait(lambda: "= 42" in playground.outcome.toPlainText())
    assert curator.controller.items == ()


def test_a_fix_is_not_offered_for_a_finding_that_may_be_mended_already(curator, tmp_path):
    task, window = proof_task({}, {}), curator.window
    with_typing(curator, task.with_texts({"Demo.lean": "import Demo.Harness\n"}), tmp_path / "demo")
    curator.controller.check(quick=True)
    curator.settle()
    assert window.commands.actions["fix_all"].isEnabled()
    window.navigator.go_to("Demo.lean", 1, focus=True)
    curator.type("import Demo.Test\nimport Demo.Spec.Core\n")
    curator.settle()
    assert not window.commands.actions["fix_all"].isEnabled()
