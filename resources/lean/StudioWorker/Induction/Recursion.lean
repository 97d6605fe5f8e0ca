import Lean.Meta.Eqns
import StudioWorker.Session
/-! How a function recurses, read from its equations. -/
open Lean Meta
namespace StudioWorker

structure Recursion where
  arity : Nat
  /-- The positions that a recursive call changes. -/
  varying : Array Nat
  /-- The positions that an equation takes apart. -/
  matched : Array Nat
  /-- Every recursive equation waits for a constructor, so `simp` does not unfold it for ever. -/
  isGuarded : Bool

/-- The distinct parts of a term that `wanted` accepts, outermost first. Those of a call's function are left out. -/
partial def partsWhere (wanted : Expr → Bool) (term : Expr) : Array Expr := (visit term).run (#[], {}) |>.2.1
where visit (term : Expr) : StateM (Array Expr × Std.HashSet Expr) Unit := do
  if (← get).2.contains term then return
  modify fun (found, seen) => (if wanted term then found.push term else found, seen.insert term)
  match term with
  | .app .. => term.getAppArgs.forM visit
  | .lam _ type body _ | .forallE _ type body _ => visit type; visit body
  | .letE _ _ value body _ => visit value; visit body
  | .mdata _ inner | .proj _ _ inner => visit inner
  | _ => pure ()

def recursionOf? (name : Name) : MetaM (Option Recursion) := do
  if name == ``ForIn.forIn then return some { arity := 8, varying := #[5, 6], matched := #[5], isGuarded := true }
  unless ← isRecursiveDefinition name do return none
  let some equations ← (try getEqnsFor? name catch _ => pure none) | return none
  some <$> equations.foldlM (init := ⟨0, #[], #[], true⟩) fun found equation => do
    forallTelescope (← getConstInfo equation).type fun _ statement => do
      let some (_, left, right) := statement.eq? | return found
      let patterns := left.getAppArgs
      let calls := partsWhere (·.isAppOf name) right
      let positions := Array.range patterns.size
      let matched := positions.filter fun position => !patterns[position]!.isFVar
      let varying := positions.filter fun position => calls.any (·.getAppArgs[position]?.any (· != patterns[position]!))
      let merged (old new : Array Nat) :=
        positions.filter fun position => old.contains position || new.contains position
      return { arity := patterns.size, varying := merged found.varying varying, matched := merged found.matched matched
               isGuarded := found.isGuarded && (calls.isEmpty || !matched.isEmpty) }

/-- The library's functions that run code of the task's in a loop. -/
def isFold (name : Name) : Bool := [``List.foldl, ``List.foldr, ``ForIn.forIn].contains name

/-- A function that does more than make a call or two. -/
def isSubstantial (name : Name) : MetaM Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  if info.type.getForallBody.isSort || isMatcherCore env name then return false
  let isField (name : Name) := (env.getProjectionFnInfo? name).any (!·.fromClass)
  let isWork (part : Expr) := part.isApp && part.hasLooseBVars && part.getAppFn.constName?.any (!isField ·)
  return (partsWhere isWork info.value).size > 3

/-- A function about which the library has no lemmas. A private one cannot be named in any. -/
def needsLemmas (name : Name) : WorkerM Bool := pure (isFold name) <||>
  (pure (!isPrivateName name) <&&> isTaskConstant name <&&> (isRecursiveDefinition name <||> isSubstantial name))

structure Call extends Recursion where
  term : Expr

def Call.name (call : Call) : Name := call.term.getAppFn.constName!
def Call.argumentsAt (call : Call) (positions : Array Nat) : Array Expr := positions.map (call.term.getArg! ·)

/-- The calls of recursive functions in some terms, also those under a binder. -/
def callsIn (terms : Array Expr) : MetaM (Array Call) :=
  (terms.flatMap (partsWhere fun part => part.isApp && part.getAppFn.isConst)).filterMapM fun term => do
    let some recursion ← recursionOf? term.getAppFn.constName! | return none
    return if term.getAppNumArgs ≥ recursion.arity then some { recursion with term } else none

end StudioWorker
