import json
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from studio.cli import app
from studio.task.schema import validator
from studio.workspace.open_task import OpenTask
from tests.support import CASES, bytes_in, copy_case, proof_task, saved


def test_from_an_empty_folder_to_a_release(studio):
    studio("new", "my démo", "--package", "Demo")
    Path("my démo/Demo/Impl/Core.lean").write_text(
        "def Demo.double (n : Nat) := n + n\n\ntheorem twice (n : Nat) : Demo.double n = 2 * n := sorry\n"
    )
    before = bytes_in(Path("my démo"))
    assert "+abbrev DoubleSig := Nat → Nat" in studio("mark", "api", "my démo", "double", "--dry-run").out
    assert bytes_in(Path("my démo")) == before
    studio("mark", "api", "my démo", "double")
    studio("mark", "spec", "demo", "twice", "--workspace", ".")
    studio("properties", "my démo", "--id", "mine/demo")
    assert "✓ spec_twice  proved" in studio("check", "my démo").out
    studio("render", "my démo", "--mode", "codeproof", "--out", "copy")
    assert "n + n" not in Path("copy/Demo/Impl/Core.lean").read_text()
    studio("export", "my démo", "--out", "release", "--version", "1")
    assert Path("release/benchmarks/mine_demo/manifest.json").exists()
    assert [run["action"] for run in json.loads(studio("history", "my démo", "--json").out)["runs"]] == [
        "export",
        "check",
        "check",
    ]


def test_check_prints_one_json_document(studio):
    document = json.loads(studio("check", CASES / "wrong-reference", "--json", "--jobs", 1, status=1).out)
    validator("check").validate(document)
    (task,) = document["tasks"]
    assert (task["id"], task["ok"], task["lean"]) == ("wrong_reference", False, "4.33.0")
    assert task["findings"][0]["message"].startswith("the reference breaks it at xs = [-1]")
    assert (task["specs"][0]["verdict"], task["specs"][0]["certified"]) == ("refuted", True)


def test_a_waiver_can_be_given_and_withdrawn(studio, tmp_path):
    folder = copy_case("failing-guard", tmp_path)
    assert "guard.failed" in studio("export", folder, "--out", "out", "--version", "1", status=1).err
    studio("waive", folder, "guard.failed", "--reason", "The test is wrong [bold]upstream.")
    assert "[bold]upstream" in studio("check", folder).out
    studio("unwaive", folder, "guard.failed", "FailingGuard/Test.lean")
    studio("check", folder, status=1)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["check", "nowhere"], 2, "nowhere: no such folder"),
        (["check", "."], 2, "no task here"),
        (["chek"], 2, "no such folder or command"),
        (["render", CASES / "sound-sort", "--mode", "guess", "--out", "x"], 2, "guess"),
        (["render", CASES, "--mode", "proof", "--out", "x"], 2, "name one of them"),
        (["module", CASES / "sound-sort", "Aux"], 1, "Windows reserves"),
        (["mark", "region", CASES / "sound-sort", "Core.lean"], 2, "FILE:FIRST-LAST"),
    ],
)
def test_a_bad_call_says_why(studio, arguments, status, cause):
    assert cause in studio(*arguments, status=status).err


def test_doctor_names_the_lean_in_use(studio):
    assert "4.33.0" in studio("doctor").out


def test_suggest_call_review_and_rename(studio):
    apis = {
        "encode": ("Int → Bool × Nat", "fun n => (n < 0, n.natAbs)"),
        "decode": ("Bool × Nat → Option Int", "fun (sign, n) => some (if sign then -n else n)"),
        "negative": ("Int → Bool", "fun n => n < 0"),
        "first": ("Bool × Nat → Bool", "(·.1)"),
    }
    saved(proof_task(apis, {}), Path("demo").resolve())
    found = json.loads(studio("suggest", "demo", "encode", "--json", "--add", "1").out)["suggestions"]
    assert found[0]["statement"] == "∀ (x : Int), impl.demo.decode (impl.demo.encode x) = some x"
    assert "`encode`, then `first`" in studio("suggest", "demo", "negative").out
    assert studio("call", "demo", "encode", "-3", "--pin").out == "(true, 3)\n"
    assert "give a value for each of: Int" in studio("call", "demo", "encode", status=1).err
    studio("rename", "demo", "encode", "pack")
    assert "#guard Demo.pack (-3) == (true, 3)" in Path("demo/Demo/Test.lean").read_text()
    assert "api  pack  reviewed" in studio("review", "demo", "pack").out
    assert "is taken" in studio("rename", "demo", "pack", "decode", status=1).err


def test_a_command_that_has_nothing_to_do_says_so(studio, tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    assert "has no pinned input" in studio("pin", folder, "spec_same_items", "--clear").out
    assert "no chosen item" in studio("upstream", folder, "--reviewed", "nothing", status=1).err


def test_a_command_leaves_a_windows_unsaved_work_alone(studio, tmp_path):
    folder, test = copy_case("sound-sort", tmp_path), "SoundSort/Test.lean"
    window = OpenTask(folder)
    window.type_text(test, "unsaved")
    window.close(discard=False)
    studio("module", folder, "Extra")
    assert (folder / test).read_text() != "unsaved"
    window = OpenTask(folder)
    assert (window.task.text(test), len(window.task.manifest.modules)) == ("unsaved", 2)
    window.close(discard=True)


def test_the_help_lists_every_command_without_importing_them():
    assert set(typer.main.get_command(app.app).commands) == set(app.COMMANDS)
    command = [sys.executable, "-X", "importtime", "-m", "studio.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in app.COMMANDS)
    assert "studio.task" not in done.stderr
