"""The table of forms in docs/bridge.md, in both directions."""

import pytest

from studio.authoring.workbench import Workbench
from studio.lean.job import Job
from studio.operations.source.comparison import compare_task, pin_mismatch
from studio.task.links import BRIDGE
from studio.task.reading import read_task
from tests.support import TEST, proof_task, saved

pytestmark = pytest.mark.xdist_group("bridge")
PRELUDE = """
structure Box where
  maxSize : Nat
  label : String
inductive Figure | dot | line (length : Int) | both (left right : Figure)
abbrev Tally := Nat → Nat
"""
# A Lean type, and what holds of each `x` that a bridge gets for it.
TAKEN = {
    "Nat": "type(x) is int and x >= 0",
    "UInt8": "type(x) is int and 0 <= x < 256",
    "Bool": "type(x) is bool",
    "Char": "type(x) is str and len(x) == 1",
    "String": "type(x) is str",
    "Unit": "x == ()",
    "Array Int": "type(x) is list",
    "Nat × Bool × String": "list(map(type, x)) == [int, bool, str]",
    "(Nat × Bool) × String": "list(map(type, x)) == [tuple, str]",
    "Option Nat": "x is None or type(x) is int",
    "Box": "x == (x.maxSize, x.label)",
    "Ordering": "x in ('lt', 'eq', 'gt')",
    "Figure": "x == 'dot' or (x[0], len(x)) in (('line', 2), ('both', 3))",
    "Except String Nat": "(x[0], type(x[1])) in (('error', str), ('ok', int))",
    "Std.HashMap Nat Bool": "type(x) is dict",
    "Std.HashSet Nat": "type(x) is set",
}
# A Lean type, what a bridge gives for it, and the Lean value that this is.
GIVEN = [
    ("Int", "-3", "-3"),
    ("Fin 3", "2", "2"),
    ("Char", "'é'", "'é'"),
    ("String", "'a by b, \"c\"'", '"a by b, \\"c\\""'),
    ("Array Nat", "range(2)", "#[0, 1]"),
    ("List UInt8", "b'a'", "[97]"),
    ("List (Nat × Bool)", "{1: True}", "[(1, true)]"),
    ("Nat × Bool × Unit", "(1, False, None)", "(1, false, ())"),
    ("List (Option Int)", "[None, -1]", "[none, some (-1)]"),
    ("Box", "(1, 'a')", '{ maxSize := 1, label := "a" }'),
    ("Box", "{'label': 'a', 'max_size': 1}", '{ maxSize := 1, label := "a" }'),
    ("Box", "SimpleNamespace(max_size=1, label='a', more=0)", '{ maxSize := 1, label := "a" }'),
    ("Figure", "('both', 'dot', ('line', -1))", ".both .dot (.line (-1))"),
    ("Except String Nat", "1", ".ok 1"),
    ("Except String (String × Nat)", "('error', 1)", '.ok ("error", 1)'),
    ("{ n : Nat // n < 5 }", "(3,)", "⟨3, by decide⟩"),
]
# A state may be a function, or a type with arguments, and may stand in a list.
WITH_STATES = {
    "blank": ("Tally", "fun _ => 0", "lambda: []"),
    "fork": (
        "Tally → Nat → List Tally",
        "fun t k => [t, fun j => t j + if j = k then 1 else 0]",
        "lambda t, k: [t, [*t, k]]",
    ),
    "total": ("List Tally → Nat → Nat", "fun ts k => (ts.map (· k)).sum", "lambda ts, k: sum(t.count(k) for t in ts)"),
    "halves": ("Fin 9 → List Float", "fun n => List.replicate n 0.5", "lambda n: n"),
    "width": ("List Float → Nat", "List.length", "lambda n: n"),
}
MISFITS = [("Nat", "-1"), ("Bool", "1"), ("Nat", "1.0"), ("List Nat", "{1, 2}"), ("Figure", "'line'")]


def forms_task(folder, *, is_mended=False):
    """The givers' Lean returns nothing, so that each mismatch spells out what the bridge gave."""
    apis, bridge = {}, ["from types import SimpleNamespace", "STATES = ['Tally', 'List Float']"]
    for at, (type_, holds) in enumerate(TAKEN.items()):
        apis[f"take{at}"] = (f"({type_}) → List ({type_})", "fun x => [x]")
        bridge.append(f"def take{at}(x):\n    assert {holds}\n    return [x]")
    for at, (type_, python, *lean) in enumerate([*GIVEN, *MISFITS]):
        apis[f"give{at}"] = (f"List ({type_})", f"[{lean[0]}]" if is_mended and lean else "[]")
        bridge.append(f"def give{at}():\n    return [{python}]")
    for name, (type_, code, python) in WITH_STATES.items():
        apis[name] = (type_, code)
        bridge.append(f"{name} = {python}")
    task = proof_task(apis, {}, prelude=PRELUDE)
    impl = task.manifest.impl_files[0]
    texts = {BRIDGE: "\n".join(bridge), impl: "import Std.Data.HashMap\nimport Std.Data.HashSet\n" + task.text(impl)}
    texts["../curation/source/empty.py"] = ""
    texts["../curation/curation.json"] = '{"format": 1, "source_folder": "../demo.curation/source"}'
    return read_task(saved(task.with_texts(texts), folder / "demo"))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    task = forms_task(tmp_path_factory.mktemp("forms"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("studio.translate.bridge.comparing._MOST_ROUNDS", 3)  # forms need few inputs
        return {compared.comparison.name: compared for compared in compare_task(task, Job())}


@pytest.mark.parametrize("at", range(len(TAKEN)), ids=list(TAKEN))
def test_a_bridge_gets_each_value_in_its_form_and_can_give_it_back(found, at):
    comparison = found[f"take{at}"].comparison
    assert comparison.agrees, comparison


@pytest.mark.parametrize("at", range(len(GIVEN)), ids=[python for _, python, _ in GIVEN])
def test_what_a_bridge_gives_is_read_as_the_lean_value(found, at):
    assert [mismatch.source for mismatch in found[f"give{at}"].comparison.mismatches] == [f"[{GIVEN[at][2]}]"]


@pytest.mark.parametrize("at", range(len(MISFITS)), ids=[python for _, python in MISFITS])
def test_a_result_of_another_form_is_a_mismatch_without_a_guard(found, at):
    (mismatch,) = found[f"give{len(GIVEN) + at}"].comparison.mismatches
    assert (mismatch.source, mismatch.guard) == (f"[{MISFITS[at][1]}], which is no value of the Lean type", "")


@pytest.mark.parametrize("name", WITH_STATES)
def test_a_state_needs_no_form(found, name):
    assert found[name].comparison.agrees, found[name].comparison


def test_a_guard_can_be_pinned_for_each_form(found, tmp_path):
    task = forms_task(tmp_path, is_mended=True)
    for at in range(len(GIVEN)):
        task = task.apply(pin_mismatch(task, found[f"give{at}"].findings[0]))
    Workbench(task, Job()).require_built([TEST])
