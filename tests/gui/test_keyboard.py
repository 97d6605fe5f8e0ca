from PySide6.QtWidgets import QApplication

from studio.gui.dialogs import Form
from studio.task.saving import write_files
from tests.support import copy_case

SPEC = "SoundSort/Spec/Core.lean"


def test_each_stage_takes_the_focus(curator, tmp_path):
    window = curator.window
    window.settings.change(check_by_itself=False)
    curator.open(copy_case("sound-sort", tmp_path))
    for number, pane in ((5, window.release), (4, window.audit), (3, window.validation), (2, window.tabs)):
        curator.press(f"Ctrl+{number}")
        assert pane.isAncestorOf(QApplication.focusWidget())


def test_the_find_bar_takes_abbreviations_and_tab_leads_to_the_replacement(curator, tmp_path):
    window = curator.window
    window.settings.change(check_by_itself=False)
    curator.open(copy_case("sound-sort", tmp_path))
    window.tabs.open_file(SPEC).setFocus()
    curator.run("replace")
    curator.type("\\forall xs\tall")
    fields = window.find_bar.fields
    assert (fields.find.text(), fields.replacement.text()) == ("∀ xs", "all")
    curator.wait(lambda: window.find_bar.height() < window.tabs.height() / 3)
    curator.click(fields.options[-1])
    fields.find.clear()
    fields.find.setFocus()
    curator.type("\\w ")
    assert fields.find.text() == "\\w "


def test_an_import_proposes_a_folder_and_its_items_are_chosen_with_the_keys(curator, tmp_path):
    window = curator.window
    window.settings.change(check_by_itself=False)
    curator.open(copy_case("sound-sort", tmp_path))
    write_files(tmp_path / "sums", {"a.py": b"def one():\n    return 1\n\ndef two():\n    return 2\n"})
    curator.run("import")
    (form,) = window.findChildren(Form)
    curator.activate(form)
    form.fields["Source"].edit.setFocus()
    curator.type(str(tmp_path / "sums"))
    assert form.fields["Task folder"].path == tmp_path / "sums-task"
    curator.type("\n")
    tree = window.source.tree
    curator.wait(lambda: window.source.inventory and not curator.controller.busy)
    curator.activate(window)
    tree.setFocus()
    tree.setCurrentItem(tree.topLevelItem(0).child(0))
    curator.press("Ctrl+Down")
    curator.press("Ctrl+Space")
    assert [item.name for item in tree.selected] == ["one", "two"]
