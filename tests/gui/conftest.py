import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QTextCursor
from PySide6.QtWidgets import QApplication, QMessageBox

from studio.gui.dialogs import Form
from studio.gui.jobs import Lane
from studio.gui.window import MainWindow
from studio.workspace.tasks import trust


class Curator:
    """Drives the window through its commands, forms and editor."""

    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.controller = window.controller

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.controller.busy and not self.window.audit.auditor.busy, timeout=240_000)

    def open(self, folder, *, with_server=False):
        self.window.settings.change(language_server=with_server)
        trust(folder)
        self.window.open_path(folder)
        self.settle()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def elaborated(self, file, text=None):
        """The file's editor, once the language server is through with it. The cursor is just after `text`."""
        editor = self.window.tabs.open_file(file)
        if text:
            self.put_cursor(file, text)
            cursor = editor.textCursor()
            cursor.clearSelection()
            editor.setTextCursor(cursor)
        self.wait(lambda: self.window.language.is_settled(file))
        return editor

    def type(self, text):
        for character in text:
            key = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab, "\b": Qt.Key.Key_Backspace}.get(character, character)
            self.qtbot.keyClick(QApplication.focusWidget(), key)

    def click(self, widget, place=None, button=Qt.MouseButton.LeftButton):
        assert widget.isVisible() and widget.isEnabled()
        self.activate(widget.window())
        self.qtbot.mouseClick(widget, button, pos=place or widget.rect().center())

    def activate(self, window):
        """As a window manager would, after a dialog has closed."""
        if not window.isActiveWindow() and window.windowType() != Qt.WindowType.Popup:
            window.activateWindow()
            self.qtbot.waitUntil(window.isActiveWindow)

    def press(self, keys):
        self.qtbot.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def follow_link(self, view, text):
        view.moveCursor(QTextCursor.MoveOperation.Start)
        assert view.find(text), text
        cursor = view.textCursor()
        cursor.setPosition(cursor.selectionStart() + 1)
        self.click(view.viewport(), view.cursorRect(cursor).center())

    def run(self, command):
        action = self.window.commands.actions[command]
        assert action.isEnabled(), command
        action.trigger()

    def fill(self, command, values):
        self.run(command)
        (form,) = [shown for shown in self.window.findChildren(Form) if shown.isVisible()]
        for label, text in values.items():
            getattr(form.fields[label], "edit", form.fields[label]).setText(str(text))
        form.accept()
        return form

    def accept_form(self):
        """The one that a job opens when it is done."""
        self.wait(lambda: any(shown.isVisible() for shown in self.window.findChildren(Form)))
        next(shown for shown in self.window.findChildren(Form) if shown.isVisible()).accept()

    def put_cursor(self, file, text):
        editor = self.window.tabs.open_file(file, 1)
        assert editor.find(text)
        return editor

    def mark(self, command, file, text):
        editor = self.put_cursor(file, text)
        editor.go_to_line(editor.line)
        self.run(command)
        self.qtbot.waitUntil(lambda: not self.window.jobs.is_busy(Lane.OPERATION), timeout=240_000)
        assert self.window.notices.text == ""


@pytest.fixture
def curator(qtbot, monkeypatch):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)
    window = MainWindow()
    # The tests that need the language server turn it on.
    window.settings.change(language_server=False)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield Curator(window, qtbot)
    assert window.close()
    window.deleteLater()
    qtbot.waitUntil(lambda: not any(isinstance(widget, MainWindow) for widget in QApplication.topLevelWidgets()))
