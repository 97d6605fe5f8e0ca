"""A verdict is a function of the task: what the cache and the workers have been through makes no difference."""

import json
import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions, Effort
from studio.analysis.task_analysis import TaskAnalysis
from studio.folders import cache_dir
from studio.lean import protocol
from studio.lean.job import Job
from studio.lean.worker import Worker
from studio.operations.release.export import export_release
from studio.release.bundle import ExportRefusedError
from studio.task.curation import TESTING
from studio.task.reading import read_task
from tests.support import IMPL, SPEC, case, faults, proof_task, replaced

EDITED = Path(__file__).parent / "edits"
EDITS = json.loads((EDITED / "edits.json").read_text("utf-8"))
COLD = CheckOptions(use_cache=False)
# Each is made in one direction or the other.
TOGGLES = [
    (IMPL, "fun n => 2 * n", "fun n => 2 * n + n / 9"),
    (IMPL, "fun xs => xs.reverse", "sorry"),
    (IMPL, "salt n = n\n", "salt n = n + 1\n"),
    (IMPL, "theorem known : 1 < 2 := by omega", "theorem known : 1 < 2 := sorry"),
    (SPEC, "∀ count, impl.demo.double count < count + 5", "∀ width, impl.demo.double width < width + 5"),
    (SPEC, "18446744073709551616", "340282366920938463463374607431768211456"),
    (SPEC, "import Demo.Harness\n", "import Demo.Harness\n-- A remark moves every line.\n"),
]


@pytest.fixture
def results(tmp_path, monkeypatch):
    """A cache of this test's own, to damage."""
    for name in ("toolchains", "workers"):
        (tmp_path / name).symlink_to(cache_dir() / name)
    monkeypatch.setenv("STUDIO_CACHE_DIR", str(tmp_path))
    return tmp_path / "results"


def varied_task():
    apis = {"double": ("Nat → Nat", "fun n => 2 * n"), "flip": ("List Nat → List Nat", "fun xs => xs.reverse")}
    specs = {
        "spec_sum": "∀ n, impl.demo.double (n % 18446744073709551616) < 2 ^ 65",
        "spec_small": "∀ count, impl.demo.double count < count + 5",
        "spec_salted": "∀ n, impl.demo.double (salt n) = n + n",
        "spec_length": "∀ xs, (impl.demo.flip xs).length = xs.length",
    }
    prelude = "opaque salt : Nat → Nat\n@[simp] axiom salt_eq (n : Nat) : salt n = n\n"
    return proof_task(apis, specs, prelude=prelude + "theorem known : 1 < 2 := by omega\n", trusted=["salt_eq"])


def toggled(task, path, one, other):
    return replaced(task, path, other, one) if other in task.text(path) else replaced(task, path, one, other)


def kill_workers(monkeypatch, is_doomed):
    """Kill the worker that gets such a request, before it can answer."""
    exchange = Worker._exchange

    def sabotaged(worker, job, request):
        if is_doomed(request):
            worker._child._process.kill()
        return exchange(worker, job, request)

    monkeypatch.setattr(Worker, "_exchange", sabotaged)


def damage(results, chance):
    files = sorted(file for file in results.rglob("*") if file.is_file())
    for file in chance.sample(files, len(files) // 4):
        data, other = file.read_bytes(), chance.choice(files)
        swapped = other.read_bytes() if other.is_file() else b"[]"
        file.unlink()
        harm = chance.choice([data[: len(data) // 2], b"", b'{"result": 1}', swapped, data[:-1] + b"\0", "gone", "dir"])
        if harm == "dir":
            file.mkdir()
        elif harm != "gone":
            file.write_bytes(harm)


@pytest.mark.parametrize("name", EDITS)
def test_a_check_after_an_edit_gives_what_one_from_nothing_gives(name):
    task, edit = read_task(EDITED / name), EDITS[name]
    before = check_task(task)
    task = replaced(
        task, next(path for path in task.documents if path.endswith(edit["file"])), edit["old"], edit["new"]
    )
    after = check_task(task)
    assert after == check_task(task, options=COLD)
    assert after.specs != before.specs


@pytest.mark.parametrize("seed", range(2))
def test_after_edits_kills_and_damage_a_warm_check_equals_a_cold_one(seed, results, monkeypatch):
    chance, task = random.Random(seed), varied_task()
    with TaskAnalysis() as analysis:
        for toggle in chance.sample(TOGGLES, 3):
            analysis.follow(task, Job(), CheckOptions(), lambda: None)
            task = toggled(task, *toggle)
            with monkeypatch.context() as patch:
                kill_workers(patch, lambda _: chance.random() < 0.15)
                check_task(task)
            damage(results, chance)
            warm = analysis.follow(task, Job(), CheckOptions(), lambda: None)
            assert warm == analysis.current(task) == check_task(task) == check_task(task, options=COLD)


def test_a_lost_search_blocks_the_export_and_is_made_again(results, monkeypatch, tmp_path, studio):
    task = case("false-axiom")
    with monkeypatch.context() as patch:
        kill_workers(patch, lambda request: isinstance(request, protocol.ProveInconsistent))
        report = check_task(task)
        assert not report.complete
        assert "check.interrupted" in {finding.code for finding in report.blockers}
        with pytest.raises(ExportRefusedError):
            export_release([task], "1", tmp_path / "release", Job())
        studio("check", task.folder, status=2)
    assert ("axiom.inconsistent", "sub_then_add") in faults(check_task(task))


def test_a_warm_worker_forgets_generators_that_are_gone():
    task = case("weak-sort")
    with_hints = task.with_texts({TESTING: "def undefined : Nat := missing\n"})
    with TaskAnalysis() as analysis:
        assert "curation.invalid" in {code for code, _ in faults(analysis.check(with_hints, Job(), COLD))}
        assert analysis.check(task, Job(), COLD) == check_task(task, options=COLD)


def test_deep_effort_only_adds_proofs():
    task = case("sound-sort")
    standard, deep = check_task(task), check_task(task, options=CheckOptions(effort=Effort.DEEP))
    assert deep.findings == standard.findings
    for before, after in zip(standard.specs, deep.specs, strict=True):
        is_same = replace(after, lemmas=(), sketch="") == before
        assert is_same or (before.verdict, after.verdict) == ("tested", "proved")


def test_a_check_that_is_killed_leaves_no_temporary_files(tmp_path):
    command = [sys.executable, "-m", "studio.cli", "check", EDITED / "wide-literal", "--no-cache"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.PIPE) as running:
        while not any(tmp_path.glob("*/*")):
            assert running.poll() is None
            time.sleep(0.02)
        running.kill()
    for _ in range(500):
        time.sleep(0.02 if any(tmp_path.iterdir()) else 0)
    assert list(tmp_path.iterdir()) == []
