import StudioWorker.Sampling.Search
import StudioWorker.Sampling.Render
/-! The sampler by itself, on formulas written by hand. Building this module runs the tests. -/
open StudioWorker

def shapes : Shapes := #[.nat, .int, .list 1, .string]

def require (what : String) (holds : Bool) : IO Unit := unless holds do throw (.userError what)

unsafe def search (formula : Formula) (seed : UInt64 := 0) : IO SearchResult :=
  (Search.run { formula := fun _ => formula, effort := 50000000 }).start { shapes } seed

def shown (input : Option Input) : List String := (input.getD #[]).toList.map (shapes.render ·.toTyped)

#guard Truth.likely.implies .no == .unlikely
#guard Truth.unlikely.iff .no == .likely
#guard shapes.render ⟨3, .text "a\"\n"⟩ == "\"a\\\"\\n\""
#guard fillTemplate ".node § §" ["-1", "[1, 2]"] == ".node (-1) [1, 2]"
#guard (shapes.smaller ⟨2, .list #[.number (-2)]⟩).contains (.list #[.number (-1)])

unsafe def shrinksToTheSmallest : IO Unit := do
  for seed in [0, 1, 2] do
    let found ← search (.forAll "xs" 2 .any fun (xs : List Int) => .decided (xs.all (0 ≤ ·))) seed
    require s!"got {shown found.counterexample}" (shown found.counterexample == ["[-1]"])

unsafe def shrinksACollisionTogether : IO Unit := do
  let differ := Formula.forAll "a" 0 .any fun (a : Nat) => .forAll "b" 0 .any fun (b : Nat) => .decided (a < 9 || a != b)
  require "a and b should shrink as one" (shown (← search differ).counterexample == ["9", "9"])

unsafe def aMissingWitnessRefutesNothing : IO Unit := do
  let isSquare (n : Nat) := Formula.not <| .forAll "root" 0 .any fun (root : Nat) => .decided (root * root != n)
  let found ← search (.forAll "n" 0 .any isSquare)
  require "2 should only be suspected" (found.counterexample.isNone && shown found.suspect == ["2"])

unsafe def unmetPremisesAreNotCounted : IO Unit := do
  let found ← search (.forAll "n" 0 .any fun (n : Nat) => .implies (.decided (n < 3)) fun _ => .decided true)
  require s!"counted {found.passed}" (found.passed == 3)

#eval shrinksToTheSmallest
#eval shrinksACollisionTogether
#eval aMissingWitnessRefutesNothing
#eval unmetPremisesAreNotCounted
