from studio.task.saving import write_files
from tests.support import copy_case


def test_the_source_is_searched_and_a_declaration_is_shown_with_what_it_rests_on(curator, tmp_path):
    files = {
        "a.py": b"def one(): return 1\ndef two(): return one()\n\ndef three(): return two()\n",
        "b.dfy": b"module {",
    }
    write_files(tmp_path / "source", files)
    curator.window.open_path(copy_case("sound-sort", tmp_path))
    curator.fill("source", {"Folder": tmp_path / "source"})
    pane = curator.panes.source
    curator.wait(lambda: pane.inventory)
    assert pane.tree.topLevelItem(1).text(1) == "line 1: `{` is never closed"
    pane.search.setText("function thr")
    curator.wait(lambda: pane.tree.topLevelItemCount() == 1)
    pane.tree.setCurrentItem(pane.tree.topLevelItem(0).child(0))
    assert (pane.summary.text(), pane.viewer.content.line) == ("It rests on two, one.", 4)
