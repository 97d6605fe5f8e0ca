import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.lean.job import Job
from studio.sources.inventory import READERS, inventory_to_json, take_inventory
from studio.task.saving import write_files
from studio.task.schema import validator

PYTHON = '''from shapes.area import square
LIMIT: int = 3
type Pair[T] = tuple[T, T]

class Box[T]:
    @staticmethod
    def volume(side: int) -> int:  # in litres
        """The room inside.

        def not_one(): ..."""
        def inner(): return LIMIT
        return square(side) * inner()

def test_volume():
    assert f"{Box.volume({"a": 1}["a"])}" == "3"
'''
DAFNY = """module Bags.Core {
  datatype Bag<T> = Empty | More(item: T, rest: Bag<T>) {
    // How many items it holds.
    function method {:opaque} Size(): (n: nat)
      ensures n in {0} ==> Empty?
    { if Empty? then 0 else 1 + rest.Size() /* } /* lemma No() */ */ }
  }
  const Brace := '}'
  ghost function Twice(b: Bag<int>): nat { 2 * b.Size() } by method { return 0; }
  lemma Even(b: Bag<int>) ensures Twice(b) % 2 == 0
  method {:test} Tries() { expect "{" != ""; }
}
"""
VERUS = """use vstd::prelude::*;
verus! {
pub struct Counter<'a> { label: &'a str, count: u8 }
const MOST: u8 = if true { 9 } else { 8 };
impl<'a> Default for Counter<'a> {
    /// Counts one more.
    #[inline]
    pub fn bump(&mut self) -> (grew: bool)
        requires match old(self).count { 0 => true, n => small(n) },
        ensures ({ grew })
    { let brace = '}'; true }
}
pub open spec fn small(n: u8) -> bool { n < MOST }
proof fn zero_is_small() ensures small(0) { fn helper() {} }
}
#[test] fn runs() { assert!(r#"fn no() {"#.len() > 0); }
"""
COQ = """Require Import List.
Module Trees. Section Any.
Variable A : Type.
(** A rose tree. (* Lemma no : False. *) *)
Inductive tree := Node : A -> forest -> tree
with forest := Nil | Cons : tree -> forest -> forest.
Fixpoint size (t : tree) : nat := match t with Node _ f => S (sizes f) end
with sizes (f : forest) : nat := match f with Nil => 0 | Cons t r => Nat.add (size t) (sizes r) end.
End Any. End Trees.
#[local] Lemma positive : forall A t, 0 < Trees.size A t.
Proof. intros A [a f]. { unfold Trees.sizes. apply le_n_S, le_0_n. }
Qed.
Example one : 1 = 1. Proof. reflexivity. Qed.
"""
LEAN = """namespace Stack
structure Pile where
  items : List Nat
  deriving Repr
/-- Adds one. -/
@[simp] protected def Pile.push (pile : Pile) (n : Nat := 0) : Pile := ⟨n :: pile.items⟩
instance : Inhabited Pile := ⟨⟨[]⟩⟩
end Stack
theorem grows (pile : Stack.Pile) : (pile.push 1).items ≠ [] := by
  open Stack in simp -- def no
#guard "def no".length == 6
"""
FILES = {
    "box.py": PYTHON,
    "shapes/area.py": "def square(x): return x * x\n",
    "bags.dfy": DAFNY,
    "counter.rs": VERUS,
    "Trees.v": COQ,
    "Stack.lean": LEAN,
}


def inventory_of(folder, files):
    write_files(folder, {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()})
    found = inventory_to_json(take_inventory(folder, Job()))
    validator("inventory").validate(found)
    return found


@pytest.mark.parametrize(
    ("file", "listed", "name", "expected"),
    [
        (
            "box.py",
            "constant LIMIT, type Pair, type Box, function Box.volume, function Box.volume.inner, test test_volume",
            "Box.volume",
            (7, 6, 12, "def volume(side: int) -> int", "The room inside.\n\ndef not_one(): ...", ["LIMIT", "square"]),
        ),
        (
            "bags.dfy",
            "type Bags.Core.Bag, function Bags.Core.Bag.Size, contract Bags.Core.Bag.Size.contract, constant Bags.Core.Brace, function Bags.Core.Twice, contract Bags.Core.Twice.contract, lemma Bags.Core.Even, test Bags.Core.Tries",
            "Bags.Core.Bag.Size",
            (4, 4, 6, "function method {:opaque} Size(): (n: nat)", "How many items it holds.", []),
        ),
        (
            "counter.rs",
            "type Counter, constant MOST, function Counter.bump, contract Counter.bump.contract, function small, lemma zero_is_small, function zero_is_small.helper, test runs",
            "Counter.bump",
            (8, 7, 11, "#[inline] pub fn bump(&mut self) -> (grew: bool)", "Counts one more.", ["small"]),
        ),
        (
            "Trees.v",
            "type Trees.tree, type Trees.forest, function Trees.size, function Trees.sizes, lemma positive, test one",
            "positive",
            (10, 10, 12, "#[local] Lemma positive : forall A t, 0 < Trees.size A t", "", ["Trees.size", "Trees.sizes"]),
        ),
        (
            "Stack.lean",
            "type Stack.Pile, function Stack.Pile.push, function Stack.instance@7, lemma grows, test guard@11",
            "Stack.Pile.push",
            (6, 5, 6, "def Pile.push (pile : Pile) (n : Nat := 0) : Pile", "Adds one.", ["Stack.Pile"]),
        ),
    ],
)
def test_each_language(file, listed, name, expected, tmp_path):
    found = inventory_of(tmp_path, FILES)
    own = {each["name"]: each for each in found["declarations"] if each["file"] == file}
    assert (", ".join(f"{each['kind']} {each['name']}" for each in own.values()), found["unparsed"]) == (listed, [])
    assert (
        tuple(own[name][key] for key in ("line", "first_line", "last_line", "signature", "doc", "depends_on"))
        == expected
    )


def test_a_source_saved_on_windows_reads_the_same(tmp_path):
    windows = {name: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode() for name, text in FILES.items()}
    assert inventory_of(tmp_path / "mes sources é", windows) == inventory_of(tmp_path / "clean", FILES)


def test_a_faulty_file_is_listed_with_its_line_and_what_can_be_read_is_kept(tmp_path):
    files = {
        "a.py": "def good(): pass\ndef bad(:\n",
        "b.dfy": "lemma Good() {}\nmodule M {\n",
        "c.v": "Lemma good : True.\n(* open\n",
        "d.rs": "fn good() {}\n" + "(" * 5000,
        "e.lean": b"def good := 1\n-- caf\xe9\n",
        "f.py": b"# coding: latin-1\ndef caf\xe9(): pass\n",
        "g.py": b"\0\1",
        ".venv/h.py": "def hidden(): pass\n",
    }
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "link.py").symlink_to(__file__)
    found = inventory_of(tmp_path / "source", files)
    assert {each["file"]: each["reason"] for each in found["unparsed"]} == {
        "a.py": "line 2: not valid Python",
        "b.dfy": "line 2: `{` is never closed",
        "c.v": "line 2: a comment is never closed",
        "d.rs": "line 2: brackets are nested over 200 deep",
        "e.lean": "line 2: not valid UTF-8",
        "g.py": "not a text file",
        "link.py": "a link to something outside the source, which a copy would not hold",
    }
    assert [each["name"].lower() for each in found["declarations"] if each["name"] != "bad"] == [*["good"] * 5, "café"]


@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_reader_survives_any_cut(file, data):
    text = FILES[file]
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    cut = text[:start] + text[end:]
    for each in READERS[file[file.rindex(".") :]](file, cut).declarations:
        assert 1 <= each.first_line <= each.line <= each.last_line <= cut.count("\n") + 1
