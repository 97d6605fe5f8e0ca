"""Split views, soft wrap and the field that takes abbreviations. None of them needs Lean."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from studio.gui.editor.notes import Note, NoteLayer
from studio.gui.editor.symbol_field import SymbolField
from studio.gui.settings import Settings
from studio.gui.theme import FAILED
from studio.gui.widgets import row
from tests.support import copy_case

IMPL, SPEC = "SoundSort/Impl/Core.lean", "SoundSort/Spec/Core.lean"
Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CONTROL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier


@pytest.fixture
def tabs(curator, tmp_path):
    curator.window.open_path(copy_case("sound-sort", tmp_path, windows=True))
    curator.window.tabs.open_file(IMPL, 4)
    return curator.window.tabs


def press(key, modifiers):
    QTest.keyClick(QApplication.focusWidget(), key, modifiers)


def paths(tabs):
    """The files of each group on screen, from the left."""
    groups = sorted((group for group in tabs.groups if group.isVisible()), key=lambda group: group.x())
    return [[getattr(group.widget(index), "path", "page") for index in range(group.count())] for group in groups]


def test_a_file_in_both_groups_stays_in_step(curator, tabs):
    left, before = tabs.editor, curator.controller.task.text(IMPL)
    press(Key.Key_Backslash, CONTROL)
    right = tabs.editor
    assert (paths(tabs), right.line, right.hasFocus()) == ([[SPEC, IMPL], [IMPL]], 4, True)
    assert abs(left.width() - right.width()) < 30
    left.go_to_line(6, 3)
    curator.type("-- \\bbA\n")
    assert left.exact_text() == right.exact_text() == curator.controller.task.text(IMPL) != before
    assert (left.place, tabs.editor) == ((6, 3), right)
    QTest.mouseClick(left.viewport(), LEFT, pos=QPoint(5, 5))
    assert tabs.editor is left
    press(Key.Key_Z, CONTROL)
    assert left.exact_text() == right.exact_text() == before
    press(Key.Key_F6, CONTROL)
    assert tabs.editor is right and right.hasFocus()
    press(Key.Key_W, CONTROL)
    assert (paths(tabs), tabs.editor, left.hasFocus()) == ([[SPEC, IMPL]], left, True)


def test_tabs_and_pages_move_between_groups(curator, tabs):
    press(Key.Key_Backslash, CONTROL | ALT)
    assert paths(tabs) == [[SPEC], [IMPL]]
    curator.run("history")
    assert paths(tabs) == [[SPEC], [IMPL, "page"]]
    assert tabs.open_file(SPEC).hasFocus() and paths(tabs) == [[SPEC], [IMPL, "page"]]
    press(Key.Key_Backslash, CONTROL)
    curator.run("close_split")
    assert paths(tabs) == [[IMPL, "page", SPEC]]
    press(Key.Key_Backslash, CONTROL)
    assert paths(tabs) == [[IMPL, "page", SPEC], [SPEC]]
    curator.run("history")
    assert tabs.currentWidget() is curator.window.history
    curator.controller.open(curator.controller.task.folder)
    assert paths(tabs) == [[SPEC, IMPL]]


def test_soft_wrap_keeps_lines_notes_and_folds_right_and_is_remembered(curator, tabs):
    editor = tabs.editor
    tabs.rewrite("".join(f"def f{n} :=\n  {'1 + ' * 45}\n  1\n" for n in range(40)), "Start")
    editor.scroll_to_line(31)
    press(Key.Key_Z, ALT)
    assert editor.wraps and editor.top_line == editor.firstVisibleBlock().blockNumber() + 1 == 31
    assert Settings(curator.window).now.soft_wrap and tabs.editor_of(SPEC).wraps
    areas = {block.blockNumber() + 1: area for block, area in editor.visible_blocks()}
    assert areas[32].height() > 1.9 * areas[31].height()

    plain = editor.viewport().grab().toImage()
    editor.set_notes(NoteLayer.LEAN, [Note(32, FAILED, "wrong")])
    noted = editor.viewport().grab().toImage()
    points = ((x, y) for y in range(int(areas[33].bottom())) for x in range(0, plain.width(), 5))
    rows = {y for x, y in points if plain.pixel(x, y) != noted.pixel(x, y)}
    assert areas[32].bottom() - areas[31].height() - 2 <= min(rows) < max(rows) <= areas[32].bottom()

    QTest.mouseClick(editor.gutter, LEFT, pos=QPoint(5, int(areas[32].bottom()) - 4))
    assert editor.line == 32
    QTest.mouseClick(editor.gutter, LEFT, pos=QPoint(editor.gutter.width() - 8, int(areas[34].center().y())))
    assert [block.blockNumber() + 1 for block, _ in editor.visible_blocks()][:5] == [31, 32, 33, 34, 37]
    editor.scroll_to_line(40)
    assert editor.firstVisibleBlock().blockNumber() + 1 == 40


def test_the_source_stage_wraps_by_a_choice_of_its_own(curator, tabs):
    wrap = curator.window.commands.actions["soft_wrap"]
    assert not tabs.editor.wraps and not wrap.isChecked()
    press(Key.Key_1, CONTROL)
    assert tabs.editor.wraps and wrap.isChecked()
    press(Key.Key_2, CONTROL)
    assert not tabs.editor.wraps


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("\\<>\\bbA, a \\to b", "⟨𝔸, a → b⟩"),
        ("\\le\t\\alph ", "≤α "),
        ("\\tim\b\bo.", "→."),
        ('"a\\n" \\? ', '"a\\n" \\? '),
        ("\\alph\n", "α"),
    ],
)
def test_a_field_takes_abbreviations(qtbot, keys, text):
    holder, field, edits = QWidget(), SymbolField(), []
    holder.setLayout(row(field, QLineEdit()))
    qtbot.addWidget(holder)
    field.textEdited.connect(edits.append)
    for character in keys:
        qtbot.keyClick(
            field, {"\n": Key.Key_Return, "\t": Key.Key_Tab, "\b": Key.Key_Backspace}.get(character, character)
        )
    assert field.text() == edits[-1] == text
