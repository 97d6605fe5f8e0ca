from PySide6.QtCore import QSize
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTableView,
    QTextBrowser,
    QWidget,
)

from studio.gui.dialogs import Form
from studio.gui.navigation import Stage
from studio.gui.theme import current_theme
from studio.gui.window import MainWindow
from studio.workspace.tasks import example_workspace
from tests.support import copy_case

SPEC, TEST = "SoundSort/Spec/Core.lean", "SoundSort/Test.lean"


def another_window(qtbot, folder):
    window = MainWindow()
    qtbot.addWidget(window)
    window.show()
    window.open_path(folder)
    return window


def test_settings_layout_and_open_files_are_remembered(curator, qtbot, tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    curator.window.open_path(folder)
    curator.run("settings")
    (form,) = curator.window.findChildren(Form)
    form.fields["Theme"].setCurrentText("Dark")
    form.fields["Size of code, in points"].setValue(15)
    form.fields["Type symbols with a backslash"].setChecked(False)
    form.accept()
    assert curator.window.tabs.editor.font().pointSize() == 15
    work = curator.window.results.parentWidget()
    work.moveSplitter(work.height() // 3, 1)
    share = work.sizes()[0] / sum(work.sizes())
    curator.run("close_tab")
    curator.window.tabs.open_file(TEST, 3)
    assert curator.window.close()

    window = another_window(qtbot, folder)
    editor, sizes = window.tabs.editor, window.results.parentWidget().sizes()
    assert ([opened.path for opened in window.tabs.editors], editor.path, editor.line) == ([SPEC, TEST], TEST, 3)
    assert (window.navigator.stage, editor.font().pointSize(), editor.types_symbols) == (Stage.AUTHOR, 15, False)
    assert abs(sizes[0] / sum(sizes) - share) < 0.03
    assert current_theme().colour("base").lightness() < 128


def test_the_tour_starts_once_on_the_example_and_visits_the_stages(curator, qtbot):
    curator.window.settings.change(check_by_itself=False)
    curator.window.open_path(example_workspace())
    tour, visited = curator.window.tour, set()
    while tour.isVisible():
        visited.add(curator.window.navigator.stage)
        tour.next_button.click()
    assert visited == {Stage.AUTHOR, Stage.VALIDATE, Stage.AUDIT, Stage.RELEASE}
    assert curator.window.close()
    window = another_window(qtbot, example_workspace())
    assert not window.tour.isVisible()
    window.commands.actions["tour"].trigger()
    assert window.tour.label.text().startswith("1 of")


def test_every_control_has_a_name_and_icons_are_sharp_at_any_scale(curator, tmp_path):
    curator.window.open_path(copy_case("sound-sort", tmp_path))
    labelled = {label.buddy() for label in curator.window.findChildren(QLabel)}
    buttons = [it for it in curator.window.findChildren(QAbstractButton) if not it.objectName().startswith("qt_")]
    own_buttons = [it for it in buttons if not isinstance(it.parent(), QLineEdit | QTableView)]
    assert [it for it in own_buttons if not (it.text() or it.accessibleName() or it.toolTip())] == []
    kinds = (QLineEdit, QComboBox, QSpinBox, QPlainTextEdit, QTextBrowser, QAbstractItemView)
    controls = [
        control
        for control in curator.window.findChildren(QWidget)
        if isinstance(control, kinds) and not isinstance(control, QHeaderView)
    ]
    own = [
        control
        for control in controls
        if not isinstance(control.parentWidget(), QSpinBox)
        and not control.window().inherits("QComboBoxPrivateContainer")
    ]
    assert len(own) > 30
    assert [control for control in own if not control.accessibleName() and control not in labelled] == []
    icon = curator.window.rail.buttons["stage_author"].icon()
    assert [icon.pixmap(QSize(16, 16), scale).width() for scale in (1, 1.5, 2, 3)] == [16, 24, 32, 48]
