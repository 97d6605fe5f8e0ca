"""The infoview, hovers and code actions, by keys and mouse. One window and one real server serve every test."""

import os
import signal

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QTextCharFormat, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QTabBar

from studio.gui.theme import current_theme
from studio.gui.window import MainWindow
from studio.task.positions import utf16_length
from studio.workspace.tasks import trust
from tests.gui.conftest import Curator
from tests.support import copy_case

IMPL = "SoundSort/Impl/Core.lean"
Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CONTROL, SHIFT, ALT = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("Control", "Shift", "Alt"))
TEXT = """/-- Doubles, **exactly**. <b>raw</b> ![picture](missing.png) [link](missing.html)

```lean
example : twice 1 = 2 := by rfl
```
-/
def twice (n : Nat) : Nat := n + n

theorem demo (𝔸 : Nat) (xs : List Nat) : 0 < 𝔸 → twice 𝔸 + xs.length = xs.length + twice 𝔸 ∧ True := by
  intro positive
  constructor
  · omega
  · trivial
"""


@pytest.fixture(scope="module")
def window(qapp, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STUDIO_DATA_DIR", str(data := tmp_path_factory.mktemp("data")))
        window, folder = MainWindow(), copy_case("sound-sort", tmp_path_factory.mktemp("task"), windows=True)
        window.data_folder = data
        # As in most tasks. Lean's own library cannot be read with it.
        lakefile = folder / "lakefile.toml"
        if "autoImplicit" not in (text := lakefile.read_text("utf-8-sig")):
            lakefile.write_text("leanOptions = { autoImplicit = false }\n" + text, "utf-8")
        window.settings.change(check_by_itself=False, complete_by_itself=False)
        window.resize(1280, 720)
        window.show()
        trust(folder)
        window.open_path(folder)
        yield window
        window.controller.close(discard=True)
        assert window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def curator(window, qtbot, monkeypatch, own_data_folder):
    monkeypatch.setenv("STUDIO_DATA_DIR", str(window.data_folder))
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    curator = Curator(window, qtbot)
    curator.wait = lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)
    write(curator, TEXT)
    yield curator
    window.assistance.card.dismiss()
    window.tabs.close_split()


def write(curator, text):
    curator.window.tabs.open_file(IMPL)
    curator.window.tabs.rewrite(text, "Start")


def goals_after(curator, text, showing):
    curator.elaborated(IMPL, text)
    goals = curator.window.goals

    def is_at_rest():
        return goals._here.is_current and not goals._ask_timer.isActive() and not goals._draw_timer.isActive()

    curator.wait(lambda: is_at_rest() and showing in goals.toPlainText())
    return goals.view


def cursor_in(view, text):
    """Just after the first letter of some text."""
    cursor = QTextCursor(view.document())
    cursor.setPosition(utf16_length(view.toPlainText()[: view.toPlainText().index(text) + 1]))
    return cursor


def point_on(view, text):
    return view.cursorRect(cursor_in(view, text)).center() - QPoint(3, 0)


def move_mouse(view, point):
    window = view.window()
    QTest.mouseMove(window.windowHandle(), view.viewport().mapTo(window, point))


def press(key, modifiers=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), key, modifiers)


def card_shows(curator, text):
    card = curator.window.assistance.card
    curator.wait(lambda: card.isVisible() and text in card.text.toPlainText())
    assert curator.window.rect().contains(card.geometry())
    return card.text


def menu_item(curator, start):
    def find():
        menu = QApplication.activePopupWidget()
        actions = menu.actions() if isinstance(menu, QMenu) else []
        return next((action for action in actions if action.text().replace("&", "").startswith(start)), None)

    curator.wait(find)
    return find()


def click_item(curator, start):
    action, menu = menu_item(curator, start), QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def right_click(view, point):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.viewport().mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)


def test_a_goal_is_wrapped_and_coloured_and_shows_what_the_tactic_changed(curator):
    view, theme, underline = (
        goals_after(curator, "intro positive", "positive : 0 < 𝔸"),
        current_theme(),
        QTextCharFormat.UnderlineStyle,
    )
    assert view.isVisible() and curator.window.goals.wants_attention
    assert view.document().find("⊢").block().layout().lineCount() > 1
    assert view.horizontalScrollBar().maximum() == 0
    looks = {text: cursor_in(view, text).charFormat() for text in ("positive", "xs.length", "0 <")}
    assert looks["xs.length"].foreground().color() == theme.colour("variable")
    assert looks["0 <"].foreground().color() == theme.colour("number")
    assert (looks["positive"].underlineStyle(), looks["xs.length"].underlineStyle()) == (
        underline.SingleUnderline,
        underline.NoUnderline,
    )
    goals_after(curator, "constructor", "2 goals")
    assert "case left" in view.toPlainText()

    curator.elaborated(IMPL, ":= n +")
    curator.wait(lambda: not curator.window.goals.wants_attention)
    bar = curator.window.inspector.tabBar()
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(1).center())
    curator.wait(lambda: view.toPlainText() == "Expected type\nn : Nat\n⊢ Nat")


def test_a_long_list_of_goals_is_shown_in_full_on_request(curator):
    hypotheses = " ".join(f"(hypothesis{n} : 1000000 + {n} = {n} + 1000000)" for n in range(50))
    write(curator, f"example {hypotheses} : True ∧ True := by\n  constructor\n  all_goals trivial\n")
    view = goals_after(curator, "constructor", "and 1 more")
    view.setFocus()
    view.setTextCursor(cursor_in(view, "Show all"))
    press(Key.Key_Return)
    assert "case right" in view.toPlainText() and "Show all" not in view.toPlainText()


def test_the_mouse_explains_a_subterm_and_goes_to_its_definition(curator):
    view = goals_after(curator, "intro positive", "positive :")
    move_mouse(view, point_on(view, "+ xs.length"))
    assert [tint.cursor.selectedText() for tint in view.extraSelections()] == ["twice 𝔸 + xs.length"]
    card_shows(curator, "HAdd.hAdd")
    move_mouse(view, point_on(view, "List"))
    move_mouse(view, point_on(view, "twice"))
    card = card_shows(curator, "twice 𝔸 : Nat")
    assert "Doubles, exactly. <b>raw</b> picture link" in card.toPlainText()
    assert "<img" not in card.toHtml() and "href" not in card.toHtml()
    assert cursor_in(card, "exactly").charFormat().font().bold()
    assert cursor_in(card, "example").charFormat().foreground().color() == current_theme().colour("keyword")
    QTest.mouseClick(view.viewport(), LEFT, CONTROL, point_on(view, "twice"))
    curator.wait(lambda: curator.window.tabs.view.textCursor().block().text().startswith("def twice"))
    assert not card.isVisible()


def test_the_keyboard_reaches_each_subterm(curator):
    view = goals_after(curator, "intro positive", "positive :")
    press(Key.Key_G, CONTROL | SHIFT)
    chosen = [view.textCursor().selectedText()]
    for key in [Key.Key_Down, Key.Key_Right, Key.Key_Down, Key.Key_Down, *[Key.Key_Right] * 3]:
        press(key)
        chosen.append(view.textCursor().selectedText())
    assert chosen[:4] + chosen[-2:] == ["Nat", "List Nat", "Nat", "0 < 𝔸", "twice 𝔸 + xs.length", "twice 𝔸"]
    press(Key.Key_F1)
    card = card_shows(curator, "Doubles")
    press(Key.Key_Escape)
    assert view.hasFocus() and not card.isVisible()
    press(Key.Key_Escape)
    assert curator.window.tabs.editor.hasFocus()
    view.setFocus()
    press(Key.Key_F12)
    curator.wait(lambda: curator.window.tabs.view.textCursor().block().text().startswith("def twice"))


def test_a_pin_follows_edits_and_an_old_goal_is_marked(curator):
    goals = curator.window.goals
    view = goals_after(curator, "intro positive", "positive :")
    QTest.mouseClick(goals.pin_button, LEFT)
    goals_after(curator, "trivial", "No goals")
    curator.wait(
        lambda: "Pinned: Impl/Core.lean:10:17" in view.toPlainText() and "positive : 0 < 𝔸" in view.toPlainText()
    )
    curator.put_cursor(IMPL, "0 <")
    curator.type("7 <")
    curator.wait(lambda: "positive : 7 < 𝔸" in view.toPlainText())

    editor = curator.elaborated(IMPL, "True := by")
    editor.insertPlainText("\n  sleep 2000")
    goals_after(curator, "constructor", "2 goals")
    assert goals.state.text() == "" and "Pinned: Impl/Core.lean:11:17" in view.toPlainText()
    curator.window.tabs.rewrite(editor.exact_text().replace("2000", "2001"), "Slow")
    curator.wait(lambda: "Out of date" in goals.state.text() and "Out of date" in view.toPlainText())
    assert "2 goals" in view.toPlainText()
    curator.wait(lambda: goals.state.text() == "" and "Out of date" not in view.toPlainText())
    view.setTextCursor(cursor_in(view, "Unpin"))
    QTest.mouseClick(view.viewport(), LEFT, pos=point_on(view, "Unpin"))
    assert "Pinned" not in view.toPlainText()


def test_try_this_is_clicked_and_undone_in_one_step(curator):
    text = "example (𝔸 : List Nat) : 𝔸 ++ [] = 𝔸 := /- 𝔸 -/ by simp?\n"
    write(curator, text)
    view = goals_after(curator, "simp?", "Try this")
    curator.wait(lambda: any(hasattr(target.meaning, "replacements") for target in view.targets))
    QTest.mouseClick(view.viewport(), LEFT, pos=point_on(view, "apply]"))
    assert curator.controller.task.text(IMPL) == text.replace("simp?", "simp only [List.append_nil]")
    assert curator.window.tabs.editor.hasFocus() and curator.window.tabs.editor.textCursor().atBlockEnd()
    # A second click comes before Lean has answered, so its range is of the old text.
    QTest.mouseClick(view.viewport(), LEFT, pos=point_on(view, "apply]"))
    assert "has changed since" in curator.window.notices.text
    curator.window.tabs.editor.setFocus()
    press(Key.Key_Z, CONTROL)
    assert curator.controller.task.text(IMPL) == text


def test_code_actions_come_from_a_shortcut_and_from_the_context_menu(curator):
    text = "example (xs : List Nat) : xs ++ [] = xs := by simp?\n\n/-- info: 3 -/\n#guard_msgs in\n#eval 1 + 1\n"
    write(curator, text)
    editor = curator.elaborated(IMPL, "simp")
    press(Key.Key_Return, CONTROL)
    menu_item(curator, "Try this: simp only")
    press(Key.Key_Return)
    curator.wait(lambda: "by simp only [List.append_nil]\n" in editor.exact_text())
    curator.elaborated(IMPL)
    right_click(editor, point_on(editor, "guard_msgs"))
    assert menu_item(curator, "Go to Definition") and menu_item(curator, "Toggle Comment")
    click_item(curator, "Update #guard_msgs")
    curator.wait(lambda: "/-- info: 2 -/" in editor.exact_text())
    curator.run("undo")
    curator.run("undo")
    assert editor.exact_text() == text


def test_messages_have_subterms_and_traces_open(curator):
    write(curator, "def wrong : Nat := [true]\nset_option trace.Meta.synthInstance true in\n#synth Inhabited Nat\n")
    view = goals_after(curator, "[tr", "Error on line 1")
    curator.wait(lambda: any(view._cursor_on(*target[:2]).selectedText() == "List Bool" for target in view.targets))
    assert cursor_in(view, "have type").charFormat().foreground().color() == current_theme().colour("text")
    move_mouse(view, point_on(view, "List Bool"))
    card_shows(curator, "Linked lists")
    curator.window.assistance.card.dismiss()
    goals_after(curator, "#synth", "▸ [Meta.synthInstance]")
    QTest.mouseClick(view.viewport(), LEFT, pos=point_on(view, "Meta.synth"))
    curator.wait(
        lambda: "▾ [Meta.synthInstance]" in view.toPlainText() and "result instInhabitedNat" in view.toPlainText()
    )


def test_references_are_released_and_a_session_that_expired_is_replaced(curator):
    view, language = goals_after(curator, "intro positive", "positive :"), curator.window.language
    old, replies = view.targets[0].meaning, []
    goals_after(curator, "trivial", "No goals")
    old.session.call("Lean.Widget.InteractiveDiagnostics.infoToInteractive", old.reference, replies.append)
    curator.wait(lambda: replies == [None])
    assert not old.session.is_lost

    old.session._id = "1"  # what the server makes of a session that it has dropped
    goals_after(curator, "intro positive", "positive :")
    assert old.session.is_lost and not language.files[IMPL].session.is_lost


def test_a_split_shows_one_file_twice_with_colours_and_messages(curator):
    tabs, left = curator.window.tabs, curator.elaborated(IMPL, "n + n")
    press(Key.Key_Backslash, CONTROL)
    right = tabs.editor
    curator.type(" + missing")
    for editor in (left, right):
        curator.wait(
            lambda editor=editor: [cursor.selectedText() for cursor in editor.layer("messages")][:1] == ["missing"]
        )

    def colour_of_n(editor):
        editor.viewport().repaint()
        cursor = cursor_in(editor, "n + n")
        spans = cursor.block().layout().formats()
        return [span.format.foreground().color() for span in spans if span.start == cursor.positionInBlock() - 1]

    curator.wait(lambda: all(current_theme().colour("variable") in colour_of_n(editor) for editor in (left, right)))
    controls = [*curator.window.goals.findChildren(QAbstractButton), *tabs.findChildren(QTabBar)]
    assert [control for control in controls if not control.accessibleName()] == []


def test_a_library_file_has_hovers_and_definitions(curator):
    tabs = curator.window.tabs
    write(curator, "example := @Function.curry\n")
    curator.elaborated(IMPL, "Function.cu")
    press(Key.Key_F12)
    curator.wait(lambda: tabs.editor is None and curator.window.assistance.is_available())
    view = tabs.view
    assert view.isReadOnly() and view.path.endswith("Init/Data/Function.lean")
    point = view.cursorRect().center() + QPoint(12, 0)
    QApplication.sendEvent(view.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, view.viewport().mapToGlobal(point)))
    card_shows(curator, "Function.curry.{")
    view.find("×")
    view.moveCursor(QTextCursor.MoveOperation.Left)
    press(Key.Key_F12)
    curator.wait(lambda: tabs.view is not view)
    assert "/Init/" in tabs.view.path
    press(Key.Key_Left, ALT)
    assert tabs.view is view and not view.layer("messages")


def test_goals_and_hovers_come_back_after_the_server_restarts(curator):
    goals_after(curator, "intro positive", "positive :")
    language = curator.window.language
    pid = language.connection.pid
    os.killpg(pid, signal.SIGKILL)
    curator.wait(lambda: language.connection and language.connection.pid not in (0, pid))
    view = goals_after(curator, "constructor", "2 goals")
    move_mouse(view, point_on(view, "twice"))
    card_shows(curator, "Doubles")
