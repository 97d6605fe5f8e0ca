import json
import re
import shutil
from pathlib import Path

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.source import importing, upstream
from studio.operations.source.comparison import compare_task, pin_mismatch
from studio.operations.validate.waivers import waive
from studio.sources.fetching import Origin
from studio.task.links import Role, read_links
from studio.task.schema import validator
from tests.support import faults, replaced

pytestmark = pytest.mark.xdist_group("python drafts")
SOURCE = Path(__file__).parent / "sources" / "python"
IMPL = "Sample/Impl/Sample.lean"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STUDIO_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        return importing.import_source(Origin(str(SOURCE)), tmp_path_factory.mktemp("tasks") / "sample", Job())


def test_what_is_drafted_agrees_with_python_and_runs_in_the_kernel(imported):
    drafted = {link.lean for link in imported.links if not link.refusal}
    compared = (each.comparison for each in compare_task(imported.task, Job()))
    results = {each.name: each for each in compared if each.name in drafted}
    assert len(results) == 9
    assert [each for each in results.values() if not each.agrees or each.inputs < 200] == []
    proofs = 'example : search [1, 3, 5] 5 = some 2 ∧ power 2 3 = 8 ∧ slices "ab" 0 1 = .ok ["a", "ba", "b"] := by decide +kernel\n'
    test = imported.task.manifest.test
    Workbench(imported.task.with_texts({test: imported.task.text(test) + proofs}), Job()).require_built([test])


def test_drafts_are_pure_where_they_can_be_and_take_types_and_guards_from_tests(imported):
    task, types = imported.task, {api.name: api.type for _, api in imported.task.manifest.apis}
    assert types["search"] == "(items : List Int) → (wanted : Int) → Option Int"
    assert types["swapEnds"] == "(items : List Int) → List Int"
    assert types["distinct"] == "(data : List UInt8) → List Int"
    assert types["add"] == "(self : Meter) → (amount : Int) → Bool × Meter"
    assert '#guard Sample.tally ["b", "a", "b"] == [("b", 2), ("a", 1)]' in task.text("Sample/Test.lean")
    assert not re.search(r"\b(partial|while|splitOn|mergeSort)\b", task.text(IMPL) + task.text("Sample/Prelude.lean"))
    assert "def digits" in task.markup(IMPL).find("code_aux", "spelled").body(task.text(IMPL))
    assert "Py.div" in task.text("Sample/Prelude.lean") and "Py.upper" not in task.text("Sample/Prelude.lean")


def test_a_refusal_names_its_line_and_blocks_the_export_until_the_item_is_dropped(imported):
    lines = (SOURCE / "sample.py").read_text("utf-8").split("\n")
    refused = {each.name: re.match(r"line (\d+): (.*)", each.refusal) for each in imported.links if each.refusal}
    assert {name: lines[int(found[1]) - 1].strip() for name, found in refused.items()} == {
        "halved": "return round(n / 2)",
        "shared_rows": "return rows",
        "smaller_first": "return (left if left < right else right).pop()",
        "chunks": 'return ["".join(letters) for _ in range(2)]',
        "first_member": "for item in items:",
    }
    task = imported.task
    blockers = check_task(task, options=CheckOptions(quick=True)).blockers
    assert {each.subject for each in blockers if each.code == "source.pending"} == set(refused)
    catalogue = importing.catalogue_of(task, Job())
    with pytest.raises(InputError, match="needs a reason"):
        importing.choose(task, catalogue, catalogue.select(refused), Role.DROPPED)


def test_edits_survive_a_new_draft_and_a_move_upstream_and_a_mismatch_is_shrunk_and_settled(tmp_path):
    (source := tmp_path / "my source é").mkdir()
    text = "def half(n: int):\n    return n // 2\n\ndef twice(n):\n    return n + n\n\ndef third(n: int):\n    return n / 3\n"
    (source / "parts.py").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    task = importing.import_source(Origin(str(source)), tmp_path / "parts", Job()).task
    catalogue, impl = importing.catalogue_of(task, Job()), "Parts/Impl/Parts.lean"
    task = replaced(task, impl, "n / 2", "n.tdiv 2")
    task = task.apply(importing.choose(task, catalogue, catalogue.select(["twice"]), types="str"))
    task = task.apply(importing.choose(task, catalogue, catalogue.select(["third"]), Role.DROPPED, reason="floats"))
    task = importing.draft(task, Job()).task
    assert "n.tdiv 2" in task.text(impl) and "n ++ n" in task.text(impl) and "@todo" not in task.text(impl)

    half, twice = compare_task(task, Job())
    assert [(each.input, each.source, each.lean) for each in half.comparison.mismatches] == [("-1", "-1", "0")]
    assert twice.comparison.agrees
    assert "#guard Parts.half (-1) == -1" in task.apply(pin_mismatch(task, half.findings[0])).text("Parts/Test.lean")
    task = replaced(task, "manifest.json", ',\n    "codeproof"', "")
    assert [each.code for each in check_task(task).blockers] == ["source.mismatch"]
    task = task.apply(waive(task, half.findings, "Rounding to zero is wanted."))
    assert check_task(task).ok

    (source / "parts.py").write_text("\n\n" + text.replace("n // 2", "n >> 1"))
    moved = task.apply(upstream.move_upstream(task, Job()))
    shutil.rmtree(source)
    assert moved.files[impl] == task.files[impl]
    assert [each.name for each in read_links(moved).items if each.has_changed] == ["half"]
    assert ("source.changed", "half") in faults(check_task(moved, options=CheckOptions(quick=True)))
    validator("source").validate(json.loads(moved.text("../curation/source.json")))


def test_a_refusal_uses_the_words_of_the_source(tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "parts.py").write_text(
        "def within(a: int, b: int) -> bool:\n    return a in b\n\n\n"
        "def less(a: str, b: str) -> str:\n    return a - b\n"
    )
    links = importing.import_source(Origin(str(source)), tmp_path / "parts", Job()).links
    assert {link.name: link.refusal for link in links} == {
        "within": "line 2: `in` on `int` and `int` cannot be translated yet",
        "less": "line 6: `-` on `str` and `str` cannot be translated yet",
    }
