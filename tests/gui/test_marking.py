from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from studio.gui.marking_form import MarkingForm
from tests.support import IMPL, SPEC, plain_task, saved

CODE = "def inc (n : Nat) := n + 1\n\ndef f (n : Nat) := inc n\n\ndef g (n : Nat) := n\n"
THEOREMS = "\ntheorem a (n : Nat) : n < Demo.f n := sorry\n\ntheorem b (n : Nat) : Demo.g n = n := rfl\n"
CONTROL_SHIFT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


def open_unchecked(curator, task, folder):
    curator.window.settings.change(check_by_itself=False)
    curator.open(saved(task, folder))
    return curator.controller.session


def press(curator, key, modifiers=Qt.KeyboardModifier.NoModifier):
    curator.qtbot.keyClick(QApplication.focusWidget(), key, modifiers)


def test_a_selection_is_marked_as_one_step(curator, tmp_path):
    session = open_unchecked(curator, plain_task(CODE, THEOREMS), tmp_path / "demo")
    for file, line, key, label in ((IMPL, 5, Qt.Key.Key_A, "Mark 2 APIs"), (SPEC, 1, Qt.Key.Key_S, "Mark 2 specs")):
        curator.window.navigator.go_to(file, line, focus=True)
        press(curator, Qt.Key.Key_End, CONTROL_SHIFT)
        press(curator, key, CONTROL_SHIFT)
        curator.settle()
        assert (curator.window.notices.text, session.undo_label) == ("", label)
    for _ in range(2):
        press(curator, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert session.unsaved.changes == ()


def test_the_form_takes_keys_and_clicks_and_keeps_the_choices_through_a_refusal(curator, qtbot, tmp_path):
    broken = "\ndef h (n : Nat) := n\n\ntheorem used : h 1 = 1 := rfl\n\ntheorem user : 1 = h 1 := used.symm\n"
    session = open_unchecked(curator, plain_task(CODE + broken), tmp_path / "demo")
    curator.window.navigator.go_to(IMPL, 1, focus=True)
    press(curator, Qt.Key.Key_M, CONTROL_SHIFT)
    curator.wait(lambda: curator.window.findChild(MarkingForm))
    form = curator.window.findChild(MarkingForm)
    qtbot.waitUntil(form.roles.hasFocus)
    assert [choice.role for choice in form.roles.choices] == ["helper", "api", "api", "api", "spec", "spec"]
    assert all(control.accessibleName() for control in (form.roles, *form.findChildren(QComboBox)))

    of_g = form.roles.choices[2]
    qtbot.mouseClick(of_g, Qt.MouseButton.LeftButton)
    popup = of_g.view()
    qtbot.waitUntil(popup.isVisible)
    qtbot.wait(QApplication.doubleClickInterval())  # a combo box ignores a click that follows at once
    leave = popup.visualRect(popup.model().index(of_g.findText("Leave"), 0)).center()
    qtbot.mouseClick(popup.viewport(), Qt.MouseButton.LeftButton, pos=leave)
    qtbot.waitUntil(form.roles.hasFocus)
    press(curator, Qt.Key.Key_End)
    curator.type("l")
    assert form.mark_button.text() == "Mark 2 APIs, 1 spec and 1 helper"

    curator.type("\n")
    curator.wait(form.problem.isVisible)
    assert ("Demo.used" in form.problem.text(), session.unsaved.changes) == (True, ())
    assert "is used by Demo.user" in form.roles.currentItem().text(2)
    curator.type("l\n")
    curator.wait(lambda: session.undo_label)
    assert (session.undo_label, curator.window.notices.text) == ("Mark 2 APIs and 1 helper", "")
    qtbot.waitUntil(lambda: curator.window.findChild(MarkingForm) is None)
