import Lean.Util.FoldConsts
import StudioJudge.Compare
/-! The axioms that a declaration rests on, read from its terms. Lean's own table of them could be forged. -/
open Lean
namespace StudioJudge

def constantsUsedBy (env : Kernel.Environment) (info : ConstantInfo) : Array Name :=
  let terms : List Expr := match info with
    | .inductInfo { all, .. } =>
      (all.filterMap env.find?).flatMap fun (member : ConstantInfo) =>
        member.type :: (member.inductiveVal!.ctors.filterMap env.find?).map (·.type)
    | _ => info.type :: (info.value? (allowOpaque := true)).toList
  terms.toArray.flatMap (·.getUsedConstants)

abbrev AxiomsM := StateM (Std.HashMap Name (List Name))

partial def axiomsOf (env : Kernel.Environment) (name : Name) : AxiomsM (List Name) := do
  if let some known := (← get)[name]? then return known
  let some info := env.find? name | return [name]
  -- Only inductive types lead back to themselves, and each of them lists all that its block uses.
  modify (·.insert name [])
  let mut found := if info matches .axiomInfo _ then [name] else []
  for used in constantsUsedBy env info do
    found := (← axiomsOf env used).foldl (·.insert ·) found
  modify (·.insert name found)
  return found

/-- An allowed name counts only for the axiom that the task, or Lean, declares under it. -/
def Sides.untrusted (sides : Sides) (allowed : Array String) (axioms : List Name) : List Name :=
  axioms.filter fun name => !(allowed.contains name.toString && sides.declareAlike name)

end StudioJudge
