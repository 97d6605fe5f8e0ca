import pytest

from studio.authoring.api import mark_api
from studio.authoring.marking import MarkAs, Marking, MarkingRefusedError, mark_many
from studio.authoring.outline import ReadOutline
from studio.authoring.proposal import propose_marks
from studio.authoring.region import mark_helper
from studio.authoring.selected import mark_selected
from studio.authoring.spec import mark_spec
from studio.lean.job import Job
from studio.lean.session import Lean
from studio.task.reading import read_task
from tests.support import IMPL, SPEC, plain_task, saved

LIBRARY = """structure Stack where
  items : List Nat

def limit : Nat := 8

-- Keeps a value small.
def clamp (x : Nat) : Nat := min x limit

/-- Puts one on top. -/
def Stack.push (s : Stack) (x : Nat) : Stack := ⟨clamp x :: s.items⟩

private def count : List Nat → Nat
  | [] => 0
  | _ :: rest => count rest + 1

def size (s : Stack) : Nat := count s.items

def single (x : Nat) : Stack := ⟨[clamp x]⟩

def isBig (s : Stack) : Prop := 0 < size s

theorem size_push (s : Stack) (x : Nat) : size (Stack.push s x) = size s + 1 := sorry

theorem pushed_is_big (s : Stack) (x : Nat) : isBig (s.push x) := by
  unfold isBig; rw [size_push]; omega

theorem two : 1 + 1 = 2 := rfl
"""
THEOREMS = """
theorem size_single (x : Nat) : Demo.size (Demo.single x) = 1 := sorry

namespace Demo

theorem false_one (s : Stack) : size s = 0 := by decide

theorem size_empty : size (Stack.mk []) = 0 := sorry
"""
ONE_BY_ONE = {MarkAs.API: mark_api, MarkAs.SPEC: mark_spec, MarkAs.HELPER: mark_helper}


def markings(apis="", specs="", helpers=""):
    names = dict(zip(MarkAs, (apis, specs, helpers), strict=True))
    return [Marking(name, role) for role in MarkAs for name in names[role].split()]


def one_by_one(task, wanted):
    for marking in wanted:
        task = task.apply(ONE_BY_ONE[marking.role](task, Job(), name=marking.name))
    return task


def texts(task):
    return {path: document.text for path, document in task.documents.items()}


@pytest.fixture
def work(monkeypatch):
    """The label of each build, and each text that Lean is asked to outline."""
    builds, outlines, build, ask = [], set(), Lean.build, Lean.ask

    def counted_build(lean, task, files, label):
        builds.append(label)
        return build(lean, task, files, label)

    def counted_ask(lean, worker, request, key=None):
        if isinstance(request, ReadOutline):
            outlines.add(repr(request))
        return ask(lean, worker, request, key)

    monkeypatch.setattr(Lean, "build", counted_build)
    monkeypatch.setattr(Lean, "ask", counted_ask)
    return builds, outlines


def test_many_marks_take_one_build_and_equal_marking_one_by_one(work):
    task, (builds, outlines) = plain_task(LIBRARY, THEOREMS), work
    wanted = markings(
        "push size single", "pushed_is_big size_push size_single false_one size_empty", "count clamp limit"
    )
    edit = mark_many(task, Job(), wanted[::-1][:3] + wanted[:8])
    assert builds == ["Building the task", "Checking the change"]
    assert len(outlines) <= 5
    assert edit.label == "Mark 3 APIs, 5 specs and 3 helpers"
    assert texts(task.apply(edit)) == texts(one_by_one(task, wanted))
    assert len(builds) == 2 + 2 * len(wanted)


def test_a_declaration_that_needs_another_form_gets_it_as_it_would_alone():
    where = "def f (n : Nat) := go n\nwhere go : Nat → Nat\n  | 0 => n\n  | k + 1 => go k\n"
    mutual = "mutual\ndef g : Nat → Bool\n  | 0 => true\n  | n + 1 => h n\ndef h : Nat → Bool\n  | 0 => false\n  | n + 1 => g n\nend\n"
    task, wanted = plain_task(f"{where}\n{mutual}"), markings("f g h")
    assert texts(task.apply(mark_many(task, Job(), wanted))) == texts(one_by_one(task, wanted))


def test_every_refusal_is_named_and_nothing_is_marked():
    with pytest.raises(MarkingRefusedError) as refused:
        mark_many(plain_task(LIBRARY), Job(), markings("push Stack missing", "size"))
    assert [marking.name for marking in refused.value.refusals] == ["Stack", "missing", "size"]
    assert str(refused.value).startswith(f"{IMPL}:3: nothing was marked: `Demo.Stack` is declared with `structure`")


def test_a_proposal_follows_what_each_declaration_is_and_what_uses_it():
    proposals = propose_marks(plain_task(LIBRARY, THEOREMS), Job(), IMPL)
    assert {proposal.name.removeprefix("Demo."): (proposal.role, proposal.reason) for proposal in proposals} == {
        "Stack": (None, "specs and signatures may need it"),
        "limit": ("helper", "only `clamp` uses it"),
        "clamp": ("helper", "only the APIs' code uses it"),
        "Stack.push": ("api", "`size_push` speaks of it"),
        "count": ("helper", "only `size` uses it"),
        "size": ("api", "`isBig` speaks of it"),
        "single": ("api", "`size_single` speaks of it"),
        "isBig": (None, "`pushed_is_big` uses it"),
        "size_push": ("spec", "it speaks of `size`"),
        "pushed_is_big": ("spec", "it speaks of `push`"),
        "two": (None, "it speaks of no API"),
    }


def test_a_selection_passes_over_what_is_of_another_kind_or_marked_already():
    task = plain_task("structure A where\n  n : Nat\n\ndef inc (n : Nat) := n + 1\n\ndef f (a : A) := inc a.n\n")
    task = task.apply(mark_api(task, Job(), name="f"))
    last = task.text(IMPL).count("\n")
    assert mark_selected(task, Job(), file=IMPL, first=1, last=last, role=MarkAs.API).label == "Mark inc as an API"
    assert mark_selected(task, Job(), file=IMPL, first=9, last=last, role=MarkAs.HELPER).label == "Make inc editable"


def test_a_file_is_marked_from_the_command_line(studio, tmp_path):
    code = "def inc (n : Nat) := n + 1\n\ndef f (n : Nat) := inc n\n\ndef g (n : Nat) := n\n\ndef h (n : Nat) := n\n"
    theorems = "\ntheorem a (n : Nat) : n < Demo.f n := sorry\n\ntheorem b (n : Nat) : Demo.g n = n := rfl\n"
    folder = saved(plain_task(code, theorems), tmp_path / "demo")
    assert "helper Demo.inc  only `f` uses it" in studio("mark", "file", folder, IMPL, "--list").out
    assert "is named `k`" in studio("mark", "file", folder, IMPL, "--api", "k", status=1).err
    assert "Mark 1 API and 1 helper" in studio("mark", "file", folder, folder / IMPL, "--leave", "g,h").out
    assert "Mark 2 APIs" in studio("mark", "api", folder, "g", "h").out
    assert "Mark 2 specs" in studio("mark", "spec", folder, "a", "b").out
    assert "There is nothing to mark" in studio("mark", "file", folder, SPEC).out
    assert [spec.name for _, spec in read_task(folder).manifest.specs] == ["spec_a", "spec_b"]
