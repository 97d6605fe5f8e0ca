"""`studio repair` on the tasks in tests/cases."""

import json

import pytest

from studio.analysis.checking import check_task
from studio.task.curation import PROOFS
from studio.task.reading import read_task
from tests.support import bytes_in, copy_case, faults

# What a curator would have written, somewhere in the task.
MENDED = {
    "weak-sort": "(impl.weakSort.sort xs).Perm xs",
    "lost-premise": "∀ n, n < 256 → impl.lostPremise.unpack",
    "unsatisfiable": "0 < n → (impl.unsatisfiable.isLarge n = true ↔ 9 < n)",
    "wrong-reference": "xs.foldl max (xs.headD 0)",
    "opaque-reference": "\ndef countDigits",
    "unconstrained": "impl.unconstrained.triple (n + 1)",
}


@pytest.mark.parametrize("name", MENDED)
def test_the_best_repairs_mend_a_case_and_lose_nothing(studio, tmp_path, name):
    folder = copy_case(name, tmp_path, windows=True)
    before = read_task(folder)
    studio("repair", folder, "--apply", "best")
    after = read_task(folder)
    assert any(MENDED[name] in after.text(path) for path in after.manifest.lean_files)
    assert faults(check_task(after)) == set()
    assert {spec.name for _, spec in before.manifest.specs} <= {spec.name for _, spec in after.manifest.specs}
    assert after.documents[after.manifest.test] == before.documents[after.manifest.test]
    assert all(data.count(b"\n") == data.count(b"\r\n") for data in bytes_in(folder).values())


def test_listing_changes_nothing_and_offers_both_sides(studio, tmp_path):
    folder = copy_case("wrong-reference", tmp_path)
    before = bytes_in(folder)
    first, second, *_ = repairs = json.loads(studio("repair", folder, "--json").out)["repairs"]
    assert bytes_in(folder) == before
    assert (first["code"], first["subject"], first["changes"]) == ("spec.refuted", "spec_member", "reference")
    assert "+  fun xs => xs.foldl max (xs.headD 0)" in first["diff"]
    assert all("Either side could be wrong" in repair["evidence"] for repair in repairs)
    premise = next(repair for repair in repairs if repair["changes"] == "specs")
    assert "It gives up" in premise["evidence"]

    assert "there is no repair 9" in studio("repair", folder, "--apply", "9", status=2).err
    assert "not `all`" in studio("repair", folder, "--apply", "all", status=2).err
    studio("repair", folder, "--apply", "2")
    added = next(line for line in second["diff"].splitlines() if line.startswith("+ "))
    assert any(added[1:].encode() in data for data in bytes_in(folder).values())


def test_a_kept_disproof_goes_with_the_fault(studio, tmp_path):
    folder = copy_case("lost-premise", tmp_path)
    studio("keep", folder, "spec_round_trip")
    assert "disprove_round_trip" in read_task(folder).text(PROOFS)
    studio("repair", folder, "--apply", "best")
    assert "theorem" not in read_task(folder).text(PROOFS)
    assert faults(check_task(read_task(folder))) == set()


def test_a_spec_is_removed_only_when_nothing_else_helps(studio, tmp_path):
    folder = copy_case("trivial-spec", tmp_path)
    titles = [
        repair["title"] for repair in json.loads(studio("repair", folder, "--apply", "best", "--json").out)["repairs"]
    ]
    assert titles == ["Reach `size` through `impl`", "Remove `spec_natural`"]
    assert [spec.name for _, spec in read_task(folder).manifest.specs] == ["spec_direct"]
