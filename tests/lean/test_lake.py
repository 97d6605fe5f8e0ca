"""The studio against `lake build`."""

import random
import subprocess

import pytest
import tomlkit

from studio.analysis.checking import check_task
from studio.grading.schedule import SlotId
from studio.lean.job import Job
from studio.lean.toolchain import toolchain_for
from studio.operations.release.export import export_release
from studio.operations.setup.packages import fetch_packages
from studio.release.verifying import verify_release
from studio.task.reading import read_task
from studio.task.saving import write_files
from tests.grading.support import grade_copy
from tests.review.test_changes import git
from tests.support import IMPL, bytes_in, demo_task, faults, saved

SUPPORT = {
    "lakefile.toml": b'name = "support"\n[[lean_lib]]\nname = "Support"\n',
    "Support.lean": b"def Support.two := 2\n",
    "Support/Facts.lean": b"import Support\ntheorem Support.two_eq : Support.two = 2 := rfl\n",
}
AUTO_BOUND = "def same (x : α) := x"


def lake(folder, *arguments):
    toolchain = toolchain_for("4.33.0", Job())
    command = [toolchain.tool("lake"), *arguments]
    return subprocess.run(command, cwd=folder, env=toolchain.environment(), capture_output=True, check=False).returncode


def project(lakefile, *, prelude="", value="2", imported=""):
    task = demo_task({"two": ("Nat", value)}, {"spec_two": "impl.demo.two = 2"}, prelude=prelude, modes=["proof"])
    texts = {"lakefile.toml": tomlkit.dumps(lakefile), "lake-manifest.json": None, IMPL: imported + task.text(IMPL)}
    return task.with_texts(texts)


def random_project(seed):
    """Each seed has the setting that its turn asks for, and any of the others."""
    choose, library = random.Random(seed), {"name": "Demo"}
    lakefile, kind = {"name": "demo", "defaultTargets": ["Demo"], "lean_lib": [library]}, seed % 4
    on = [index == kind or choose.random() < 0.25 for index in range(4)]
    if on[0] and choose.random() < 0.8:
        lakefile["require"] = [{"name": "support", "path": "../support"}]
    if on[1]:
        flag = choose.choice([["-DautoImplicit=false"], ["-D", "autoImplicit=false"], ["-DautoImplicit=true"]])
        choose.choice([lakefile, library])[choose.choice(["moreLeanArgs", "weakLeanArgs"])] = flag
    if on[2]:
        library["globs"] = choose.choice([["Demo.*"], ["Demo.+"], ["Demo"], ["Demo", "Gone"], ["Demo", "Demo.Draft"]])
    if on[3]:
        choose.choice([lakefile, library])["leanOptions"] = {"autoImplicit": choose.random() < 0.4}
    task = project(lakefile, prelude=AUTO_BOUND, imported="import Support\n" * on[0])
    return task.with_texts({"Demo/Draft.lean": "def broken : Nat := true\n"}), on[3]


@pytest.mark.parametrize("seed", range(12))
def test_a_task_builds_just_when_lake_builds_it(seed, tmp_path):
    task, is_in_lean = random_project(seed)
    write_files(tmp_path / "support", SUPPORT)
    if is_in_lean:
        task = task.with_texts({"manifest.json": task.text("manifest.json").replace("lakefile.toml", "lakefile.lean")})
    folder = saved(task, tmp_path / "demo")
    if is_in_lean:
        assert lake(folder, "translate-config", "lean") == 0
    before = bytes_in(tmp_path)
    builds = all(code != "build.failed" for code, _ in faults(check_task(read_task(folder))))
    assert bytes_in(tmp_path) == before
    assert builds == (lake(folder, "build") == 0)


def test_what_lake_refuses_is_shown_at_its_line():
    task = project({"name": "demo", "lean_lib": [{"name": "Demo", "globs": ["Demo.-"]}]})
    assert [it.place for it in check_task(task).findings if it.code == "build.failed"] == ["lakefile.toml:5"]


def task_with_git_package(parent):
    write_files(parent / "support", SUPPORT)
    for arguments in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "First")):
        git(parent / "support", *arguments)
    required = {"name": "support", "git": (parent / "support").as_uri(), "rev": "main"}
    lakefile = {"name": "demo", "packagesDir": "kept", "require": [required], "lean_lib": [{"name": "Demo"}]}
    return saved(project(lakefile, value="Support.two", imported="import Support\n"), parent / "demo")


@pytest.mark.parametrize("is_built_in_place", [False, True])
def test_a_task_with_a_git_package_is_checked_graded_exported_and_verified(is_built_in_place, tmp_path):
    folder = task_with_git_package(tmp_path)
    assert ("lean.unavailable", "") in faults(check_task(read_task(folder)))
    if is_built_in_place:
        assert lake(folder, "build", "Demo") == 0
    else:
        assert fetch_packages(read_task(folder), Job()) == ("support",)
    task, before = read_task(folder), bytes_in(folder)
    assert not any(path.startswith("kept/") for path in task.files)
    assert check_task(task).spec("spec_two").verdict == "proved"
    file = "Demo/Proof/Core.lean"
    bodies = {SlotId(file, "imports"): "import Support.Facts\n"}
    bodies[SlotId(file, "proof", "prove_two")] = "  exact Support.two_eq\n"
    assert grade_copy(task, "proof", bodies, tmp_path / "run").spec("spec_two").status == "passed"
    export_release([task], "1", tmp_path / "release", Job())
    assert verify_release(tmp_path / "release", Job()) == []
    assert bytes_in(folder) == before
