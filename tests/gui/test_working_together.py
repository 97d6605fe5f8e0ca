from PySide6.QtWidgets import QPushButton

from studio.task.reading import read_task
from tests.mcp.conftest import connected
from tests.support import SPEC, proof_task, saved

TASK = proof_task(
    {"half": ("Nat → Nat", "fun n => n / 2")},
    {"spec_small": "∀ n, impl.demo.half n ≤ n", "spec_even": "∀ n, impl.demo.half (2 * n) = n"},
)


def choose(curator, label):
    curator.wait(lambda: curator.window.notices.isVisible())
    buttons = curator.window.notices.findChildren(QPushButton)
    curator.wait(lambda: any(button.isVisible() for button in buttons))
    curator.click(next(button for button in buttons if button.text() == label and button.isVisible()))


def test_an_agents_edit_shows_as_a_change_to_review_while_the_curator_types(curator, tmp_path):
    window, folder = curator.window, saved(TASK, tmp_path / "demo")
    curator.open(folder)
    editor = curator.put_cursor(SPEC, "≤ n")
    curator.press("End")
    curator.type(" + 1")
    with connected(tmp_path) as agent:
        agent("add_spec", task="demo", name="spec_odd", statement="∀ n, impl.demo.half (2 * n + 1) = n")
        curator.wait(lambda: "spec_odd" in editor.toPlainText())
        assert window.notices.text == f"Changed outside the studio: {SPEC}, manifest.json."
        curator.type("0")
        choose(curator, "Review")
        shown = window.outside_changes.text.toPlainText()
        assert "def spec_odd" in shown and "+ 10" not in shown
        curator.click(window.outside_changes.accept_button)
        assert window.notices.text == ""
        curator.run("save")
        assert "≤ n + 10\n" in read_task(folder).text(SPEC)
        assert agent("try_spec", task="demo", statement="spec_odd impl ∧ spec_small impl")["verdict"] == "tested"
    curator.settle()
    assert curator.controller.report.spec("spec_odd").verdict in ("proved", "tested")


def test_it_is_noticed_without_polling_and_the_cursor_keeps_its_place(curator, tmp_path, monkeypatch):
    monkeypatch.setattr(curator.controller._watch_timer, "start", lambda: None)
    window, folder = curator.window, saved(TASK, tmp_path / "demo")
    curator.controller.checks_by_itself = False
    curator.open(folder)
    editor = curator.put_cursor(SPEC, "half n")
    curator.press("Right")
    for mark in ("-- one\n", "-- two\n"):
        (folder / "new").write_text(mark + (folder / SPEC).read_text() + mark)
        (folder / "new").replace(folder / SPEC)
        curator.wait(lambda mark=mark: mark in editor.toPlainText())
    curator.type("!")
    assert "half n! ≤ n" in editor.toPlainText()
    choose(curator, "Review")
    curator.click(window.outside_changes.revert_button)
    assert curator.controller.task.text(SPEC) == TASK.text(SPEC).replace("half n", "half n!")


def test_two_additions_at_one_place_can_both_be_kept(curator, tmp_path):
    folder = saved(TASK, tmp_path / "demo")
    curator.controller.checks_by_itself = False
    curator.open(folder)
    curator.controller.open_task.type_text(SPEC, TASK.text(SPEC) + "-- mine\n")
    (folder / SPEC).write_text(TASK.text(SPEC) + "-- theirs\n")
    choose(curator, "Keep Both")
    assert curator.controller.task.text(SPEC) == TASK.text(SPEC) + "-- theirs\n-- mine\n"
    assert curator.window.notices.text == ""
