import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QRawFont

from studio.editing.symbols import symbols
from studio.folders import bundled
from studio.gui.dialogs import Form
from tests.support import copy_case

IMPL, SPEC = "SoundSort/Impl/Core.lean", "SoundSort/Spec/Core.lean"
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def editor(curator, tmp_path):
    curator.window.open_path(copy_case("sound-sort", tmp_path, windows=True))
    editor = curator.window.tabs.open_file(IMPL)
    editor.selectAll()
    editor.insertPlainText("")
    return editor


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("\\forall x, a \\to b \\and\\not c", "∀ x, a → b ∧¬ c"),
        ("\\<>a, \\bbA", "⟨a, 𝔸⟩"),
        ("x\\1 \\le\t\\alph ", "x₁ ≤α "),
        ("\\tim\b\bo.", "→."),
        ('"a\\n\\\\" s \\\\ t \\? ', '"a\\n\\\\" s \\ t \\? '),
        ("f (g [1]) (\b", "f (g [1]) "),
        ("theorem t : True := by\n\\. skip\ntrivial", "theorem t : True := by\n  · skip\n    trivial"),
    ],
)
def test_typing(curator, editor, keys, text):
    curator.type(keys)
    assert curator.controller.task.text(IMPL) == text


def test_the_bundled_fonts_have_every_symbol(qapp):
    fonts = [QRawFont(str(file), 12) for file in (bundled("resources") / "fonts").glob("*.ttf")]
    assert [
        symbol
        for symbol in set("".join(symbols().values()))
        if not any(font.supportsCharacter(ord(symbol)) for font in fonts)
    ] == []


def test_comments_indentation_and_brackets(curator, editor, qtbot):
    text = 'def f :=\n-- !benchmark @start code def=f\n  ("𝔸)", ⟨1, /- ) -/\n\n    2⟩)\n'
    editor.insertPlainText(text)
    editor.selectAll()
    qtbot.keyClick(editor, Qt.Key.Key_Slash, CONTROL)
    assert editor.text.lines[:4] == ["-- def f :=", "-- !benchmark @start code def=f", '--   ("𝔸)", ⟨1, /- ) -/', ""]
    curator.run("toggle_comment")
    curator.type("\t")
    assert editor.text.lines[2].startswith("    (")
    curator.run("unindent")
    assert curator.controller.task.text(IMPL) == text
    editor.go_to_line(3, 2)
    assert [(cursor.blockNumber(), cursor.selectedText()) for cursor in editor.layer("brackets")] == [
        (2, "("),
        (4, ")"),
    ]
    editor.go_to_line(5, 5)
    curator.run("go_to_bracket")
    assert editor.place == (2, 9)


def test_folding(curator, editor, qtbot):
    def visible():
        return [block.blockNumber() + 1 for block, _ in editor.visible_blocks()]

    text = "namespace A\n/-- one\ntwo -/\ndef f :=\n  1 +\n    2\n\nend A\n#eval 1"
    editor.insertPlainText(text)
    editor.go_to_line(6)
    curator.run("fold")
    assert (visible(), editor.line) == ([1, 2, 3, 4, 5, 7, 8, 9], 5)
    curator.run("fold")
    curator.run("fold")
    assert visible() == [1, 9]
    editor.go_to_line(5)
    assert len(visible()) == 9
    top = dict(zip(visible(), editor.visible_blocks(), strict=True))[2][1].center().y()
    qtbot.mouseClick(editor.gutter, Qt.MouseButton.LeftButton, pos=QPoint(editor.gutter.width() - 8, int(top)))
    assert 3 not in visible()
    assert curator.controller.task.text(IMPL) == text


def test_find_and_replace_in_a_file(curator, editor):
    bar = curator.window.find_bar
    editor.insertPlainText("𝔸𝔸 xs Xs xs' xs")
    editor.go_to_line(1)
    curator.run("replace")
    curator.type("xs\n")
    assert (bar.count.text(), editor.textCursor().selectedText()) == ("2 of 4", "Xs")
    for option in bar.fields.options[:2]:
        option.click()
    curator.run("find_next")
    assert (bar.count.text(), editor.textCursor().selectionStart()) == ("1 of 2", 5)
    bar.fields.replacement.setText(r"\1")
    bar.replace()
    assert editor.exact_text() == r"𝔸𝔸 \1 Xs xs' xs"
    bar.fields.options[2].click()
    bar.fields.find.setText("(")
    assert bar.count.text().startswith("✗ not a regular expression")
    bar.fields.find.setText("(.)s")
    bar.replace_all()
    assert editor.exact_text() == r"𝔸𝔸 \1 X xs' x"
    curator.run("undo")
    assert editor.exact_text() == r"𝔸𝔸 \1 Xs xs' xs"


def test_replace_across_the_task_is_previewed_and_is_one_step(curator, tmp_path):
    curator.window.open_path(copy_case("sound-sort", tmp_path, windows=True))
    before, search = curator.controller.task.documents, curator.window.search
    curator.run("find_in_task")
    curator.type("SortSig\n")
    assert {row.value.file for row in search.hits.rows} == {IMPL, "SoundSort/Bundle.lean", "manifest.json"}
    search.fields.replacement.setText("Sorting")
    search.replace_button.click()
    (form,) = curator.window.findChildren(Form)
    assert "+abbrev Sorting" in form.fields[""].exact_text()
    form.accept()
    assert curator.controller.task.documents[IMPL].data == before[IMPL].data.replace(b"SortSig", b"Sorting")
    curator.run("undo")
    assert curator.controller.task.documents == before


def test_quick_open_and_the_palette(curator, editor, qtbot):
    qtbot.keyClick(editor, Qt.Key.Key_P, CONTROL)
    curator.type("sameit\n")
    opened = curator.window.tabs.editor
    assert (opened.path, opened.hasFocus()) == (SPEC, True)
    assert "spec_same_items" in opened.textCursor().block().text()
    curator.run("search")
    curator.type("toggle com")
    assert curator.window.picker.table.rows[0].cells == ("Toggle Comment", "Ctrl+/")
    curator.type("\n")
    assert opened.textCursor().block().text().startswith("-- def spec_same_items")
    shortcuts = [key.toString() for action in curator.window.commands.actions.values() for key in action.shortcuts()]
    assert len(shortcuts) == len(set(shortcuts))
