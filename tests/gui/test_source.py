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
    pane = curator.window.source
    curator.wait(lambda: pane.inventory)
    assert pane.tree.topLevelItem(1).text(1) == "line 1: `{` is never closed"
    pane.search.setText("function thr")
    curator.wait(lambda: pane.tree.topLevelItemCount() == 1)
    pane.tree.setCurrentItem(pane.tree.topLevelItem(0).child(0))
    assert (pane.summary.text(), pane.viewer.content.line) == ("It rests on two, one.", 4)


def test_a_source_is_imported_chosen_from_drafted_and_compared_side_by_side(curator, tmp_path):
    filler = "\n" * 80
    write_files(
        tmp_path / "source",
        {
            "parts.py": f"def half(n: int):\n    return n // 2\n{filler}def third(n: int):\n    return n / 3\n{filler}def twice(n: int):\n    return 2 * n\n{filler}".encode()
        },
    )
    curator.window.settings.change(check_by_itself=False)
    curator.fill("import", {"Source": tmp_path / "source", "Task folder": tmp_path / "parts"})
    pane, editors = curator.window.source, curator.window.tabs
    curator.wait(lambda: pane.inventory and not curator.controller.busy)
    file = pane.tree.topLevelItem(0)
    pane.tree.setCurrentItem(file)
    curator.run("survey")
    curator.wait(lambda: [file.child(at).text(1) for at in range(2)] == ["can be drafted", "gets a skeleton"])
    curator.wait(lambda: not curator.controller.busy)
    curator.fill("choose_role", {"Module": "Sums"})
    curator.run("draft")
    curator.accept_form()
    curator.wait(lambda: "2 translated, 1 pending" in pane.summary.text())

    pane.tree.setCurrentItem(file.child(0))
    editors.editor.appendPlainText(filler)
    pane.viewer.content.scroll_to_line(162)
    assert editors.editor.path == "Parts/Impl/Sums.lean"
    assert "twice" in editors.editor.text.lines[editors.editor.top_line + 2]

    curator.put_cursor("Parts/Impl/Sums.lean", "n / 2").insertPlainText("n.tdiv 2")
    curator.run("compare")
    table = curator.window.comparison.table
    curator.wait(lambda: table.rows and not curator.controller.busy)
    table.select(table.rows[0].value)
    assert table.rows[0].cells[1:] == ("differs", "-1", "-1", "0")
    curator.fill("accept_mismatch", {"Reason": "Wanted."})
    curator.wait(lambda: table.rows[0].cells[1] == "accepted: Wanted.")


def test_a_try_shows_each_result_as_it_comes_and_keeps_them_when_it_is_cancelled(curator, tmp_path):
    text = "".join(f"def add{number}(n):\n    return n + {number}\n\n" for number in range(100))
    write_files(tmp_path / "source", {"sums.py": text.encode()})
    curator.window.settings.change(check_by_itself=False)
    curator.fill("import", {"Source": tmp_path / "source", "Task folder": tmp_path / "sums"})
    pane = curator.window.source
    curator.wait(lambda: pane.inventory and not curator.controller.busy)
    file = pane.tree.topLevelItem(0)
    pane.tree.setCurrentItem(file)
    curator.run("survey")
    curator.wait(lambda: file.child(1).text(1) == "can be drafted")
    curator.controller.cancel()
    curator.wait(lambda: not curator.controller.busy)
    assert [file.child(at).text(1) for at in (0, 1, 99)] == ["can be drafted", "can be drafted", ""]
