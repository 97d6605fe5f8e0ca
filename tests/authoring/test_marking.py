import pytest

from studio.analysis.checking import check_task
from studio.authoring.api import mark_api
from studio.authoring.region import mark_helper, mark_region
from studio.authoring.spec import mark_spec
from studio.authoring.unmark import unmark
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.manifest import Mode
from studio.task.render import solver_files
from tests.support import IMPL, SPEC, case, plain_task, replaced

# Each has the word `secret` in its body, which solvers must not see.
DEFINITIONS = {
    "binders": "/-- Adds. -/\ndef f (secret b : Nat) : Nat :=\n  secret + b -- trailing\n",
    "patterns": "def f : List Nat → Nat\n  | [] => 0\n  | secret :: rest => secret + f rest\n",
    "measure": "def f (secret : Nat) : Nat := if secret < 2 then 0 else f (secret / 2) + 1\ntermination_by secret\n",
    "where": "def f (n : Nat) := go n\nwhere go : Nat → Nat\n  | 0 => n\n  | secret + 1 => go secret\n",
    "polymorphic": "universe u\nvariable {α : Type u} [BEq α]\n\ndef f (x : α) (xs : List α) := xs.any fun secret => secret == x\n",
    "mutual": "mutual\ndef f : Nat → Bool\n  | 0 => true\n  | secret + 1 => g secret\ndef g : Nat → Bool\n  | 0 => false\n  | n + 1 => f n\nend\n",
    "partial": "private partial def f (n : Nat) : Nat := let secret := n / 2; if n = 0 then 0 else f secret\n",
}
STACK = """structure Stack where
  items : List Nat

def Stack.push (s : Stack) (x : Nat) : Stack := ⟨x :: s.items⟩

def size (s : Stack) : Nat := s.items.length

def isBig (s : Stack) : Prop := 0 < size s

theorem pushed_is_big (s : Stack) (x : Nat) : isBig (s.push x) := by
  simp [isBig, size, Stack.push]
"""
HELPERS = "-- One more.\ndef inc (n : Nat) := n + 1\n\ndef dec (n : Nat) := n - 1\n\ndef f (n : Nat) := inc n\n\ndef g (n : Nat) := dec (dec n)\n"


def after(task, operation, **arguments):
    return task.apply(operation(task, Job(), **arguments))


def errors(task):
    return [finding for finding in check_task(task).findings if finding.severity == "error"]


@pytest.mark.parametrize("form", DEFINITIONS)
def test_a_definition_becomes_an_api_and_comes_back_byte_for_byte(form):
    plain = plain_task(DEFINITIONS[form])
    marked = after(plain, mark_api, name="f")
    assert [api.name for _, api in marked.manifest.apis] == ["f"]
    assert "secret" not in solver_files(marked, Mode.CODEPROOF)[IMPL].text
    assert errors(marked) == []
    assert after(marked, unmark, name="f").documents == plain.documents


def test_a_theorem_keeps_its_words_and_gets_its_proof_back():
    theorem = "\n/-- Twice. -/\ntheorem doubles (n : Nat) (h : 0 < n) : f n = 2 * n := by\n  simp [f]; omega\n"
    with_api = after(plain_task("def f (n : Nat) := n + n\n", theorem), mark_api, name="f")
    marked = after(with_api, mark_spec, name="doubles")
    assert marked.text(SPEC).endswith(
        "/-- Twice. -/\ndef spec_doubles (impl : RepoImpl) : Prop :=\n  ∀ (n : Nat) (h : 0 < n), impl.demo.f n = 2 * n\n"
    )
    assert after(marked, unmark, name="doubles").documents == with_api.documents


def test_a_spec_reaches_apis_through_impl_past_dot_notation_and_helpers():
    task = after(after(plain_task(STACK), mark_api, name="push"), mark_api, name="size")
    marked = after(task, mark_spec, name="pushed_is_big")
    assert "0 < impl.demo.size (impl.demo.push s x)" in marked.text(SPEC)
    assert "theorem" not in marked.text(IMPL)
    assert after(marked, unmark, name="spec_pushed_is_big").documents == task.documents


def test_a_spec_marked_before_its_api_follows_it_in_and_out():
    task = after(plain_task("def f (n : Nat) := n\n", "\ndef keeps : Prop := ∀ n, f n = n\n"), mark_spec, name="keeps")
    task = after(task, mark_api, name="f")
    assert "∀ n, impl.demo.f n = n" in task.text(SPEC)
    assert "∀ n, Demo.f n = n" in after(task, unmark, name="f").text(SPEC)


def test_helpers_and_regions_go_where_the_solver_cannot_see_them():
    task = after(after(plain_task(HELPERS), mark_api, name="f"), mark_api, name="g")
    with_helper = after(task, mark_helper, name="inc")
    assert (
        with_helper.markup(IMPL).find("code_aux", "f").body(with_helper.text(IMPL))
        == "-- One more.\ndef inc (n : Nat) := n + 1\n"
    )
    assert after(with_helper, unmark, name="inc").documents == task.documents
    region = after(task, mark_region, file=IMPL, first=7, last=9)
    assert "def dec" in region.markup(IMPL).find("global_aux").body(region.text(IMPL))
    assert "inc" not in solver_files(region, Mode.CODEPROOF)[IMPL].text
    assert errors(region) == []


def test_a_task_that_the_studio_did_not_write_can_be_marked_and_unmarked():
    impl, spec = "SoundSort/Impl/Core.lean", "SoundSort/Spec/Core.lean"
    task = after(case("sound-sort"), mark_api, name="place")
    assert "{ sort := SoundSort.sort, place := place }" in task.text("SoundSort/Harness.lean")
    assert errors(task) == []
    task = after(after(case("sound-sort"), unmark, name="spec_ordered"), unmark, name="sort")
    assert "def ordered : Prop :=\n  ∀ xs, (SoundSort.sort xs).Pairwise" in task.text(spec)
    assert "!benchmark" not in task.text(impl)
    assert (task.manifest.apis, len(task.manifest.specs)) == ([], 1)


@pytest.mark.parametrize(
    ("operation", "arguments", "cause"),
    [
        (mark_api, {"name": "missing"}, "nothing in the task is named `missing`"),
        (mark_api, {"name": "Stack"}, "Core.lean:3: `Demo.Stack` is declared with `structure`"),
        (mark_spec, {"name": "size"}, "neither a theorem nor a proposition"),
        (mark_region, {"file": IMPL, "first": 3, "last": 3}, "cuts through the declaration on lines 3 to 4"),
        (mark_region, {"file": SPEC, "first": 1, "last": 3}, "only the Impl files"),
        (mark_helper, {"name": "size", "api": "other"}, "`other` is not an API of this file"),
        (unmark, {"name": "size"}, "is not an API, a spec or in a slot"),
    ],
)
def test_what_cannot_be_marked_is_refused_with_its_cause(operation, arguments, cause):
    with pytest.raises(InputError, match=cause):
        operation(plain_task(STACK), Job(), **arguments)


def test_a_definition_with_an_error_is_not_marked():
    with pytest.raises(InputError, match=r"Core\.lean:8: mend this first"):
        mark_api(replaced(plain_task(STACK), IMPL, "items.length", "items.lenght"), Job(), name="size")
