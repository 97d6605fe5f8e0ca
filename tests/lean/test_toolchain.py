import json
import os
import shutil
import subprocess
import tarfile

import pytest

from studio.analysis.checking import check_task
from studio.lean import managed, process
from studio.lean.job import Job
from studio.lean.managed import LeanUnavailableError
from studio.lean.program import ready_program
from studio.lean.toolchain import installed_toolchains, toolchain_for
from tests.support import case


def fake_lean(prefix, version, real=None):
    """Says that it is `version`. Its `lake` builds nothing."""
    (prefix / "bin").mkdir(parents=True)
    rest = f'exec "{real.tool("lean")}" "$@"' if real else "exit 1"
    lean = f'case "$1" in --version) echo "Lean (version {version}, test)";; --print-prefix) echo "{prefix}";; *) {rest};; esac'
    lake = "echo 'error: too old'; exit 1"
    if real:
        lake = f'case "$*" in *translate-config*) exec "{real.tool("lake")}" "$@";; *) {lake};; esac'
    for name, script in {"lean": f"unset LEAN_SYSROOT\n{lean}", "lake": lake}.items():
        (prefix / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (prefix / "bin" / name).chmod(0o755)
    if real:
        (prefix / "lib").symlink_to(real.prefix / "lib")


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    monkeypatch.setenv(
        "PATH", os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("lean", path=each))
    )


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A conda channel on disk, whose `lean4` is a fake."""
    fake_lean(tmp_path / "package", managed.MANAGED_VERSION)
    index = {
        "name": "lean4",
        "version": managed.MANAGED_VERSION,
        "build": "0",
        "build_number": 0,
        "subdir": "noarch",
        "depends": [],
    }
    (tmp_path / "package/info").mkdir()
    (tmp_path / "package/info/index.json").write_text(json.dumps(index))
    (tmp_path / "package/info/files").write_text("bin/lean\nbin/lake\n")
    folder, name = tmp_path / "channel/noarch", f"lean4-{managed.MANAGED_VERSION}-0.tar.bz2"
    folder.mkdir(parents=True)
    with tarfile.open(folder / name, "w:bz2") as archive:
        for part in ("bin", "info"):
            archive.add(tmp_path / "package" / part, part)
    (folder / "repodata.json").write_text(json.dumps({"packages": {name: index}}))
    monkeypatch.setenv("STUDIO_CONDA_CHANNEL", folder.parent.as_uri())


def test_elan_serves_its_pinned_version_and_path_serves_the_rest(bare_machine, tmp_path, monkeypatch):
    fake_lean(tmp_path / "elan/toolchains/leanprover--lean4---v4.29.1", "4.29.1")
    fake_lean(tmp_path / "own", "4.31.0")
    monkeypatch.setenv("PATH", str(tmp_path / "own/bin"), prepend=os.pathsep)
    assert toolchain_for("4.29.1", Job()).origin == "elan"
    assert toolchain_for("4.20.0", Job()).version == "4.31.0"


@pytest.mark.skipif(not shutil.which("elan"), reason="elan is not installed")
def test_a_real_elan_serves_the_pinned_version_and_is_never_asked_to_download(tmp_path, monkeypatch):
    real, elan = toolchain_for("4.33.0", Job()), shutil.which("elan")
    fake_lean(tmp_path / "old", "4.29.1")
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    for name, prefix in {"old": tmp_path / "old", "new": real.prefix}.items():
        subprocess.run([elan, "toolchain", "link", name, prefix], check=True)
    subprocess.run([elan, "default", "old"], check=True)
    assert "4.29.1" in subprocess.check_output(["lean", "--version"], text=True, cwd=tmp_path)
    assert "PATH" not in {toolchain.origin for toolchain in installed_toolchains()}
    assert toolchain_for("4.29.1").prefix.resolve() == tmp_path / "old"
    assert (toolchain_for("4.31.0").origin, toolchain_for("4.31.0").version) == ("elan", "4.33.0")
    assert check_task(case("wrong-reference")).spec("spec_member").verdict == "refuted"
    assert {folder.name for folder in (tmp_path / "elan/toolchains").iterdir()} == {"new", "old"}


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_an_interrupted_install_starts_again_cleanly(bare_machine, channel, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    (managed.managed_prefix() / "bin").mkdir(parents=True)
    (managed.managed_prefix() / "bin/half-written").touch()
    progress = []
    toolchain = toolchain_for("4.29.1", Job(progress.append))
    assert (toolchain.origin, toolchain.version) == ("managed", managed.MANAGED_VERSION)
    assert not (toolchain.prefix / "bin/half-written").exists()
    assert progress


def test_a_failed_install_says_why(bare_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_CONDA_CHANNEL", (tmp_path / "nothing").as_uri())
    with pytest.raises(LeanUnavailableError, match="could not be installed"):
        toolchain_for("4.33.0", Job())
    assert not managed.is_installed()


def test_without_lean_nothing_counts_as_checked(bare_machine, monkeypatch):
    monkeypatch.setenv("STUDIO_NO_INSTALL", "1")
    report = check_task(case("sound-sort"))
    assert report.lacks_lean
    assert not report.ok
    assert {spec.verdict for spec in report.specs} == {"unknown"}


def test_evidence_comes_from_another_lean_when_the_pinned_one_cannot_compile_the_worker(tmp_path, monkeypatch):
    fake_lean(tmp_path / "toolchains/old", "4.1.0", real=toolchain_for("4.33.0", Job()))
    monkeypatch.setenv("ELAN_HOME", str(tmp_path))
    report = check_task(case("wrong-reference").with_texts({"lean-toolchain": "leanprover/lean4:v4.1.0\n"}))
    assert report.lean == "4.1.0"
    assert report.spec("spec_member").verdict == "refuted"
    assert any("were examined on 4.33.0" in finding.message for finding in report.findings)


def test_a_compile_of_the_worker_that_was_cut_off_is_tried_again(bare_machine, channel, tmp_path):
    toolchain, tries = toolchain_for("4.33.0", Job()), tmp_path / "tries"
    toolchain.tool("lake").write_text(f"#!/bin/sh\necho >> '{tries}'\nkill -9 $$\n")
    for _ in range(2):
        with pytest.raises(LeanUnavailableError):
            ready_program(toolchain, Job())
    assert tries.read_text() == "\n\n"


def test_the_workers_own_tests_pass():
    program, lines = ready_program(toolchain_for("4.33.0", Job()), Job()), []
    command = [program.toolchain.tool("lake"), "build", "WorkerTests"]
    outcome = process.run(
        command, job=Job(), seconds=600, on_line=lines.append, env=program.toolchain.environment(), cwd=program.folder
    )
    assert outcome.ok, "\n".join(lines)
