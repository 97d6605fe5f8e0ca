"""`studio diff`, with real git."""

import json
import subprocess

import pytest

from studio.checks.findings import Code, Finding
from studio.review.changes import Change, TaskChanges
from studio.review.markdown import changes_markdown
from tests.support import IMPL, SPEC, proof_task, replaced, saved, through_impl

APIS = {"half": ("Nat → Nat", "fun n => n / 2"), "top": ("List Nat → Nat", "fun xs => xs.foldl max 0")}
SPECS = {
    "spec_half": "∀ n, 2 * half n ≤ n ∧ n < 2 * half n + 2",
    "spec_bound": "∀ (xs : List Nat) x, x ∈ xs → x ≤ top xs",
    "spec_member": "∀ xs : List Nat, 1 < xs.length → top xs ∈ xs",
    "spec_nil": "top [] = 0",
}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def committed(tmp_path):
    task = proof_task(APIS, through_impl(SPECS, APIS))
    folder = saved(task, tmp_path / "mes tâches" / "demo")
    for arguments in (("init",), ("add", "."), ("commit", "-m", "First")):
        git(tmp_path, *arguments)
    return task, folder


def test_each_change_of_meaning_comes_with_what_shows_it(studio, committed):
    task, folder = committed
    task = replaced(task, SPEC, " ∧ n < 2 * impl.demo.half n + 2", "")
    task = replaced(task, SPEC, "1 < xs.length", "0 < xs.length")
    task = replaced(task, SPEC, "x, x ∈ xs → x ≤", "y, /- renamed -/ y ∈ xs → y ≤")
    saved(replaced(task, IMPL, "n / 2", "n / 3"), folder)
    staged = git(folder, "status", "--short")
    (found,) = json.loads(studio("diff", folder, "--since", "HEAD", "--json").out)["tasks"]
    assert git(folder, "status", "--short") == staged
    changes = {(change["kind"], change["name"]): change for change in found["changes"]}
    assert {key: change["direction"] for key, change in changes.items()} == {
        ("spec", "spec_half"): "weaker",
        ("spec", "spec_member"): "stronger",
        ("reference", "half"): None,
    }
    assert changes["reference", "half"]["evidence"] == ["At n = 2 it gave 1, and now gives 0"]
    assert any("xs = [" in line for line in changes["spec", "spec_member"]["evidence"])
    assert ("api.weak", "half") in {(finding["code"], finding["subject"]) for finding in found["findings_gained"]}
    assert [finding["subject"] for finding in found["findings_lost"]] == ["top"]
    assert found["scores_differ_in"] == ["proof"]
    assert "- Spec `spec_half`: **weaker**" in studio("diff", folder, "--since", "HEAD", "--markdown").out


def test_a_release_can_stand_for_the_revision(studio, committed):
    task, folder = committed
    studio("export", folder, "--out", "release", "--version", "1")
    saved(replaced(task, IMPL, "n / 2", "n >>> 1"), folder)
    assert "gives the same result on every input" in studio("diff", folder, "--since", "release").out


def test_no_change_a_new_task_and_a_wrong_revision(studio, committed, tmp_path):
    task, folder = committed
    assert "Earlier scores still compare" in studio("diff", folder, "--since", "HEAD").out
    assert "This task is new" in studio("diff", saved(task, tmp_path / "other"), "--since", "HEAD").out
    assert "neither a release nor a revision" in studio("diff", folder, "--since=--all", status=2).err


def test_a_tasks_text_is_no_markup():
    change = Change("spec", "a`b", "changed", evidence=("<img src=x> [x](y) @team *z*",), before="p", after="``q")
    finding = Finding(Code.SPEC_REFUTED, "s", 'at s = "# <b>"')
    text = changes_markdown([TaskChanges("demo", changes=(change,), gained=(finding,))], "main")
    assert "`` a`b ``" in text and "``` ``q ```" in text
    assert "\\<img src=x\\> \\[x\\](y) \\@\u200bteam \\*z\\*" in text and "\\# \\<b\\>" in text
