import hashlib
import json

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.errors import InputError, StudioError
from studio.lean.job import Job
from studio.operations.release.export import export_release
from studio.operations.validate.waivers import waive
from studio.release.bundle import ExportRefusedError, write_release
from studio.task.reading import read_task
from studio.task.schema import validator
from tests.support import bytes_in, case, copy_case, demo_task, replaced


def test_a_release_has_the_same_bytes_wherever_and_however_the_task_was_saved(tmp_path):
    windows = read_task(copy_case("sound-sort", tmp_path, windows=True)).with_texts(
        {"../curation/notes.txt": "private"}
    )
    export_release([case("sound-sort")], "1.0", tmp_path / "one", Job())
    export_release([windows], "1.0", tmp_path / "two", Job())
    files = bytes_in(tmp_path / "one")
    assert files == bytes_in(tmp_path / "two")
    index = json.loads(files.pop("release.json"))
    validator("release").validate(index)
    hashes = {f"benchmarks/sound_sort/{path}": value for path, value in index["tasks"][0]["files"].items()}
    assert hashes == {
        path: hashlib.sha256(data).hexdigest() for path, data in files.items() if path.startswith("benchmarks/")
    }


def test_an_error_stops_the_export_until_it_is_waived_with_a_reason(tmp_path):
    task = case("wrong-reference")
    with pytest.raises(ExportRefusedError) as refused:
        export_release([case("sound-sort"), task], "1", tmp_path / "out", Job())
    assert list(tmp_path.iterdir()) == []
    findings = refused.value.blockers["wrong_reference"]
    with pytest.raises(InputError, match="needs a reason"):
        waive(task, findings, "  ")
    task = task.apply(waive(task, findings, "Solvers should find this."))
    export_release([task], "1", tmp_path / "out", Job())
    waivers = json.loads((tmp_path / "out/release.json").read_text())["tasks"][0]["waivers"]
    assert waivers == [{"code": "spec.refuted", "subject": "spec_member", "reason": "Solvers should find this."}]
    changed = check_task(replaced(task, "WrongReference/Impl/Core.lean", "max 0", "max 1"))
    assert not changed.ok
    assert "waiver.lapsed" in [finding.code for finding in changed.findings]


def test_an_unknown_spec_stops_the_export_though_it_is_no_error(tmp_path):
    task = demo_task(
        {"f": ("Nat → Nat", "id")},
        {"spec_f": "∀ n, ∃ m, impl.demo.f m = secret n + 1 + m * m"},
        prelude="opaque secret : Nat → Nat",
    )
    assert check_task(task).ok
    with pytest.raises(ExportRefusedError) as refused:
        export_release([task], "1", tmp_path / "out", Job())
    assert [finding.code for finding in refused.value.blockers["demo"]] == ["spec.unknown"]


def test_a_partial_check_cannot_be_released(tmp_path):
    task = case("sound-sort")
    with pytest.raises(InputError, match="not been fully checked"):
        write_release([(task, check_task(task, options=CheckOptions(quick=True)))], "1", tmp_path / "out")


def test_colliding_ids_and_folders_in_use_are_refused(tmp_path):
    one, other = (replaced(case("sound-sort"), "manifest.json", "sound_sort", name) for name in ("a/b", "a_b"))
    with pytest.raises(InputError, match="both be exported as `a_b`"):
        export_release([one, other], "1", tmp_path / "out", Job())
    (tmp_path / "precious").touch()
    with pytest.raises(StudioError, match="not empty"):
        export_release([one], "1", tmp_path, Job())
