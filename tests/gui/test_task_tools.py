"""What the editor knows because it knows the task."""

from PySide6.QtCore import Qt

from studio.task.curation import PROOFS, RECORD, TESTING
from tests.support import IMPL, SPEC, copy_case, faults, proof_task, saved


def shown(curator):
    return curator.window.inspector.text.toPlainText()


def test_the_verdict_and_its_counterexample_follow_the_typing(curator, tmp_path):
    curator.open(
        saved(
            proof_task({"twice": ("Nat → Nat", "fun n => 2 * n")}, {"spec_grows": "∀ n, n ≤ impl.demo.twice n"}),
            tmp_path / "demo",
        )
    )
    editor = curator.put_cursor(SPEC, "def spec_grows")
    line = editor.line
    assert editor.notes.at(line)[0].mark.shape == "✓"
    # Otherwise the new verdict may come before the old one is seen to fade.
    curator.window.settings.change(check_by_itself=False)
    curator.put_cursor(SPEC, "≤").insertPlainText("<")
    editor.go_to_line(line)
    curator.type("\n")
    curator.wait(lambda: editor.notes.at(line + 1)[0].mark.role == "muted")
    curator.window.settings.change(check_by_itself=True)
    curator.type(" \b")
    curator.settle()
    assert (editor.notes.at(line), editor.notes.at(line + 1)[0].inline) == ([], "refuted at n = 0")


def test_a_spec_is_shown_as_lean_reads_it_with_hints(curator, tmp_path):
    specs = {
        "spec_slip": "∀ n, 0 < n → impl.demo.half n = 0 ↔ n - 1 < n / 2",
        "spec_meant": "∀ n : Int, (0 < n → impl.demo.half 2 = 1) ↔ n - 1 < n",
    }
    task = proof_task(
        {"half": ("Nat → Nat", "fun n => n / 2")}, specs, spec_prelude="/-- Only <b>one</b> halves to zero. -/"
    )
    curator.open(saved(task, tmp_path / "demo"))
    curator.put_cursor(SPEC, "halves")
    text = " ".join(shown(curator).split())
    assert "Only <b>one</b> halves to zero." in text
    assert "∀ (n : Nat), 0 < n → half n = 0 ↔" in text
    for hint in ("is read as (a → b) ↔ c", "n - 1 subtracts in Nat", "n / 2 divides in Nat"):
        assert hint in text
    curator.put_cursor(SPEC, "def spec_meant")
    assert "spec_meant" in shown(curator) and "▲" not in shown(curator).partition("kernel accepted")[0]


def test_an_api_a_spec_and_a_module_are_renamed_each_in_one_step(curator, tmp_path):
    task = proof_task(
        {"length": ("List Nat → Nat", "fun xs => xs.length")}, {"spec_size": "∀ xs, impl.demo.length xs = xs.length"}
    )
    curated = {
        PROOFS: "import Demo.Spec.Core\ntheorem prove_size : spec_size canonical := fun xs => (rfl : Demo.length xs = xs.length)\n",
        TESTING: "import Demo.Spec.Core\ndef wrong.length.zero : LengthSig := fun _ => 0\ndef generator.spec_size.xs (n : Nat) := [n]\n",
        RECORD: '{"format": 1, "pins": {"spec_size": [[["xs", "[7]"]]]}}',
        "Demo/Test.lean": 'import Demo.Impl.Core\nopen Demo\n#guard ("𝔸", length [1]).2 == [1].length\n',
    }
    task = task.with_texts(curated)
    curator.window.settings.change(check_by_itself=False)
    curator.open(saved(task, tmp_path / "demo"))
    versions = [curator.controller.task.documents]
    for file, word, new in (
        (IMPL, "def Demo.len", "count"),
        (SPEC, "∀ xs", "spec_counts"),
        (IMPL, "-- !benchmark", "Deep.Lists"),
    ):
        curator.put_cursor(file, word)
        curator.fill("rename", {"New name": new})
        curator.settle()
        assert curator.window.notices.text == ""
        versions.append(curator.controller.task.documents)
    curator.run("check")
    curator.settle()
    renamed, report = curator.controller.task, curator.controller.report
    assert (faults(report), report.spec("spec_counts").proof) == (set(), "-- kept in Proofs.lean")
    assert [module.impl for module, api in renamed.manifest.apis if api.sig == "CountSig"] == [
        "Demo/Impl/Deep/Lists.lean"
    ]
    assert '("𝔸", count [1]).2 == [1].length' in renamed.text("Demo/Test.lean")
    assert "Demo.count xs = xs.length" in renamed.text(PROOFS) and '"spec_counts"' in renamed.text(RECORD)
    assert "wrong.count.zero : CountSig" in renamed.text(TESTING) and "generator.spec_counts.xs" in renamed.text(
        TESTING
    )
    for earlier in reversed(versions[:-1]):
        curator.run("undo")
        assert curator.controller.task.documents == earlier
    curator.fill("rename", {"Name": "length", "New name": "fun"})
    curator.settle()
    assert "cannot be used as a name" in curator.window.notices.text


def test_the_playground_shows_a_value_and_pins_it(curator, tmp_path):
    apis = {"step": ("Int → List Nat → Option Point", "fun dx ys => ys.head?.map (⟨dx, ·⟩)")}
    curator.open(saved(proof_task(apis, {}, prelude="structure Point where\n  x : Int\n  y : Nat"), tmp_path / "demo"))
    playground = curator.window.playground
    curator.run("playground")
    assert [field.placeholderText() for field in playground.arguments] == ["Int", "List Nat"]
    curator.type('-3\t"no"\n')
    curator.wait(lambda: playground.outcome.toPlainText().startswith("✗"))
    playground.arguments[1].setText("[4, 5]")
    playground.call_button.click()
    curator.wait(playground.pin_button.isEnabled)
    assert "x := -3, y := 4" in playground.outcome.toPlainText() or "⟨-3, 4⟩" in playground.outcome.toPlainText()
    playground.pin_button.click()
    curator.settle()
    assert "#guard Demo.step (-3) [4, 5] matches" in curator.controller.task.text("Demo/Test.lean")
    assert curator.controller.report.ok


def test_a_suggested_spec_kills_the_empty_list_survivor_of_weak_sort(curator, tmp_path):
    curator.open(copy_case("weak-sort", tmp_path))
    suggestions = curator.window.suggestions
    curator.run("suggest")
    curator.wait(lambda: suggestions.table.rows)
    found = [row.value for row in suggestions.table.rows]
    assert "always []" in found[0].survivors_killed
    assert {suggestion.law.family for suggestion in found} >= {"idempotence", "size", "membership"}
    assert not any("Nodup" in suggestion.law.statement for suggestion in found)
    suggestions.add_button.click()
    curator.settle()
    assert len(curator.controller.report.specs) == 2
    assert curator.controller.report.findings == ()


def test_the_map_links_specs_to_apis_and_a_review_lapses_when_its_item_changes(curator, qtbot, tmp_path):
    apis = {"up": ("Nat → Nat", "(· + 1)"), "down": ("Nat → Nat", "(· - 1)"), "idle": ("Nat", "0")}
    specs = {
        "spec_back": "∀ n, impl.demo.down (impl.demo.up n) = n",
        "spec_up": "∀ n, small n → impl.demo.up n = n + 1",
    }
    curator.open(saved(proof_task(apis, specs, spec_prelude="def small (n : Nat) := n < 90"), tmp_path / "demo"))
    drawing = curator.window.spec_map.drawing
    curator.window.navigator.show_result(curator.window.spec_map)
    assert [(api.name, spec.name) for api, spec in drawing.links] == [
        ("up", "spec_back"),
        ("down", "spec_back"),
        ("up", "spec_up"),
    ]
    for name in ("spec_back", "spec_up", "down"):
        qtbot.mouseClick(
            drawing, Qt.MouseButton.LeftButton, pos=drawing.box(curator.controller.report.item(name)).center().toPoint()
        )
        curator.run("review")
        curator.settle()
        assert "◆ reviewed" in shown(curator)
    curator.put_cursor(SPEC, "90").insertPlainText("80")
    curator.put_cursor(IMPL, "- 1").insertPlainText("- 2 + 1")
    curator.settle()
    marks = {
        entry.title: entry.note[-1]
        for entry in curator.window.outline.nodes[0].children
        if entry.note[-1:] in ("◆", "◇")
    }
    assert marks == {"spec_back": "◆", "spec_up": "◇", "down": "◇"}
