import re

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMenu, QTabBar

from studio.checks.findings import Code, Finding
from studio.checks.next_steps import next_steps
from studio.editing.differences import differing_spans
from studio.folders import bundled
from studio.gui.dialogs import Form
from studio.gui.editor.code_view import CodeView
from studio.gui.jobs import Lane
from studio.gui.navigation import Stage
from studio.gui.panes.manual import slug
from studio.operations.setup.tutorial import make_tutorial
from studio.task.saving import write_files
from tests.support import copy_case


def cut_off(window):
    """The controls that have less room than their text needs, or that reach out of the window."""
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    for widget in window.findChildren(QLabel) + window.findChildren(QAbstractButton):
        if widget.isVisible() and widget.text() and not widget.visibleRegion().isEmpty():
            is_wrapped = isinstance(widget, QLabel) and widget.wordWrap()
            is_small = (
                widget.height() < widget.heightForWidth(widget.width())
                if is_wrapped
                else widget.width() < widget.fontMetrics().size(0, widget.text().replace("&", "")).width()
            )
            if is_small or not window.rect().contains(widget.mapTo(window, QPoint(widget.width() - 1, 0))):
                yield widget.text()


def test_the_start_page_lists_what_was_opened_and_the_rail_leads_through_the_stages(curator, tmp_path):
    window = curator.window
    assert window.start.isVisible() and window.start.recent.rows == []
    assert [menu.text() for menu in window.menuBar().actions()] == ["&File", "&Edit", "&View", "&Go", "&Task", "&Help"]
    window.open_path(copy_case("sound-sort", tmp_path))
    assert window.tabs.isVisible() and window.results.count() == 3
    shown = {"source": window.source, "validate": window.overview, "audit": window.audit, "release": window.release}
    for stage, pane in shown.items():
        curator.click(window.rail.buttons[f"stage_{stage}"])
        assert [other for other in shown.values() if other.isVisible()] == [pane]
    curator.click(window.rail.buttons["start_page"])
    assert [row.cells[0] for row in window.start.recent.rows] == ["sound-sort"]
    curator.press("Return")
    assert window.release.isVisible()


def test_the_overview_leads_from_a_finding_to_its_evidence_its_manual_page_and_its_place(curator, tmp_path):
    window = curator.window
    window.resize(1280, 720)
    curator.open(make_tutorial(tmp_path / "tutorial").parent)
    curator.press("Ctrl+3")
    steps = window.overview.steps
    curator.wait(lambda: not window.jobs.is_busy(Lane.READINESS))
    assert steps.topLevelItem(0).text(0).startswith("1. Mend the specs that are false")
    assert window.rail.buttons["stage_validate"].text() == "Validate 3"
    (capped,) = steps.findItems("spec_capped", Qt.MatchFlag.MatchRecursive)
    curator.click(steps.viewport(), steps.visualItemRect(capped).center())
    evidence = window.inspector.text
    assert window.navigator.stage is Stage.VALIDATE
    assert re.search(
        r"Input\s+minutes = 601\s+This fails\s+fee minutes = 20\s+fee minutes is\s+22", evidence.toPlainText()
    )
    for theme in ("Light", "Dark"):
        window.settings.change(theme=theme)
        for stage in Stage:
            window.navigator.show_stage(stage)
            curator.settle()
            curator.wait(lambda: not window.jobs.is_busy(Lane.READINESS))
            curator.qtbot.wait(30)
            assert (stage, list(cut_off(window)), window.size().toTuple()) == (stage, [], (1280, 720))

    curator.press("Ctrl+3")
    curator.follow_link(evidence, "About spec.refuted")
    assert window.manual.isVisible() and window.manual.text.textCursor().block().text() == "spec.refuted"
    curator.press("Ctrl+3")
    steps.setFocus()
    curator.press("Return")
    assert window.tabs.editor.hasFocus() and "spec_capped" in window.tabs.editor.textCursor().block().text()


def test_the_inspector_follows_the_cursor_and_the_outline_has_a_menu(curator, tmp_path):
    window = curator.window
    curator.open(copy_case("sound-sort", tmp_path))
    evidence, api = window.inspector.text, next(item for item in curator.controller.items if item.kind == "api")
    window.navigator.go_to(api.file, api.line - 1)
    curator.press("Down")
    spec = next(item for item in curator.controller.items if api.name in item.apis)
    assert evidence.toPlainText().startswith(api.name) and "Examples" in evidence.toPlainText()
    curator.follow_link(evidence, spec.name)
    assert (window.selection.name, window.outline.currentItem().text(0)) == (spec.name, spec.name)

    place = window.outline.visualItemRect(window.outline.currentItem()).center()
    QApplication.sendEvent(window.outline.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place))
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu) and window.commands.actions["review"] in menu.actions()
    curator.click(menu, menu.actionGeometry(window.commands.actions["review"]).center())
    curator.wait(lambda: "reviewed" in evidence.toPlainText())


def test_a_search_of_the_source_keeps_the_viewer_and_the_selection_and_a_draft_is_shown_as_lean(curator, tmp_path):
    window = curator.window
    write_files(
        tmp_path / "source", {"a.py": b"def one():\n    return 1\n", "b.py": b"def two(n: int):\n    return n + 2\n"}
    )
    window.settings.change(check_by_itself=False)
    curator.fill("import", {"Source": tmp_path / "source", "Task folder": tmp_path / "task"})
    pane = window.source
    curator.wait(lambda: pane.inventory and not curator.controller.busy)
    curator.click(pane.tree.viewport(), pane.tree.visualItemRect(pane.tree.topLevelItem(1).child(0)).center())
    viewer = pane.viewer.content
    curator.click(pane.search)
    curator.type("two")
    curator.wait(lambda: pane.tree.topLevelItemCount() == 1)
    assert pane.viewer.content is viewer and [item.name for item in pane.tree.selected] == ["two"]
    assert viewer.height() > 0.8 * window.centralWidget().height()

    curator.press("Ctrl+D")
    curator.wait(lambda: any(form.isVisible() for form in window.findChildren(Form)))
    (form,) = window.findChildren(Form)
    assert form.findChild(QTabBar).tabText(0) == "Impl/B.lean"
    assert "fun n => n + 2" in form.fields[""].currentWidget().toPlainText()
    assert all(view.path.endswith(".lean") for view in form.findChildren(CodeView))
    form.reject()


def test_causes_come_before_their_effects_and_what_blocks_before_what_is_advised():
    codes = (Code.API_WEAK, Code.SPEC_REFUTED, Code.LAYOUT_REMARK, Code.SPEC_UNKNOWN, Code.BUILD_FAILED)
    findings = [Finding(code, "", "") for code in codes] + [Finding(Code.SPEC_VACUOUS, "", "", waiver="Meant.")]
    order = [finding.code for step in next_steps(findings) for finding in step.findings]
    assert order == [Code.BUILD_FAILED, Code.SPEC_REFUTED, Code.SPEC_UNKNOWN, Code.API_WEAK]


def test_the_difference_of_two_values_is_by_word_and_not_by_spacing():
    assert differing_spans("[128, 1]", "[128]") == ([(4, 7)], [])
    assert differing_spans("some  10", "some 11") == ([(6, 8)], [(5, 7)])


@pytest.mark.parametrize("page", sorted(bundled("docs").glob("*.md")), ids=lambda page: page.name)
def test_every_link_of_the_manual_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`", "", page.read_text("utf-8")))
    links += [("findings.md", code) for code in Code] if page.name == "findings.md" else []
    for file, heading in links:
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if heading:
            assert slug(heading) in map(slug, re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE))
