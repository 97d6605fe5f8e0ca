"""Tasks that pin another Lean than the one that runs."""

import pytest

from studio.analysis.checking import check_task
from studio.grading.schedule import SlotId
from studio.lean.versions import kernel_warning
from studio.task.scaffold import toolchain_text
from tests.grading.support import grade_copy
from tests.support import faults, proof_task, through_impl

APIS = {
    "same": ("Float → Bool", "fun x => x + 0 == x"),
    "count": ("Nat → Nat", "fun n => Id.run do\n    let mut i := 0\n    while i < n do i := i + 1\n    return i"),
}
SPECS = {"spec_same": "same 1 = true", "spec_count": "∀ n, n < 50 → count n = n"}


def pinned(task, version):
    manifest = task.manifest.source.set(["lean_version"], version).text
    return task.with_texts({"lean-toolchain": toolchain_text(version), "manifest.json": manifest})


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (
            "4.29.1",
            {"spec_same": "Lean 4.29.1, the task's pin", "spec_count": "`while`, which the kernel of Lean 4.29.1"},
        ),
        ("4.32.0", {"spec_same": "`Float.add`", "spec_count": "forIn_eq_of_monadTail"}),
        ("4.33.0", {"spec_count": "forIn_eq_of_monadTail"}),
    ],
)
def test_the_pinned_version_decides_what_is_opaque(version, expected):
    report = check_task(pinned(proof_task(APIS, through_impl(SPECS, APIS)), version))
    found = {finding.subject: finding.message for finding in report.findings if finding.code == "spec.opaque"}
    assert found.keys() == expected.keys()
    assert all(words in found[spec] for spec, words in expected.items())


def test_a_module_named_aux_is_refused_only_if_the_pinned_version_refuses_it(tmp_path):
    task = proof_task(
        {"two": ("Nat", "2")}, {"spec_two": "impl.demo.two = wanted"}, spec_prelude="import Demo.Spec.Aux"
    ).with_texts({"Demo/Spec/Aux.lean": "private def one := 1\ndef wanted := one + one\n"})
    assert "build.failed" in {code for code, _ in faults(check_task(task))}
    task = pinned(task, "4.29.1")
    report = check_task(task)
    assert report.ok and report.spec("spec_two").verdict == "proved"
    graded = grade_copy(task, "proof", {SlotId("Demo/Proof/Core.lean", "proof", "prove_two"): "  rfl"}, tmp_path)
    assert graded.passed == 1
    assert "the task pins 4.29.1" in graded.notes[0] and "that 4.33.1 mends" in graded.notes[1]


def test_only_a_kernel_with_known_faults_gets_a_warning():
    versions = ["4.29.1", "4.33.0-rc2", "4.33.0", "4.33.1", "4.34.0", "nightly-2026-12-01"]
    assert [version for version in versions if kernel_warning(version)] == versions[:3]
