import StudioWorker.Sampling.Pattern
import StudioWorker.Sampling.Search
/-! Samples that chance would seldom take: long inputs, states that the APIs build, and calls of rare branches. -/
namespace StudioWorker

/-- Of lengths that are within a factor of two, only the greatest. -/
private def thinned (ascending : Array Nat) : Array Nat :=
  (ascending.foldr (fun n kept => if kept.back?.all (2 * n ≤ ·) then kept.push n else kept) #[]).reverse

/-- First past the constants, since most faults at a length stay beyond it, and then exactly at each. -/
def aimsAtLengths (constants : Array Nat) : Array Aim :=
  let aim (length : Nat) (filling : Filling) (percent : Nat) : Aim := do
    modify ({ · with long := some { length, filling, percent } })
    return #[]
  let beyond (percent : Nat) := #[Filling.ascending, .random, .descending, .constant].flatMap fun filling =>
    (thinned constants).map fun n => aim (n + 3) filling percent
  let exactly (filling : Filling) := constants.flatMap fun n => #[n, n + 1, n - 1].map (aim · filling 100)
  beyond 100 ++ exactly .ascending ++ beyond 50 ++ exactly .random ++ beyond 100

/-- Each state for the first variable of its type, twice over. Further variables of that type get any state. -/
def aimsAtStates (variables : Array (String × ShapeId)) (states : Array Typed) : Array Aim :=
  let usable := states.filter fun state => variables.any (·.2 == state.shape)
  (usable ++ usable).map fun state => do
    let shapes ← getShapes
    modify ({ · with hints := shapes.addParts #[] state })
    let peers := usable.filter (·.shape == state.shape)
    (variables.toList.eraseDups.toArray.filter (·.2 == state.shape)).mapIdxM fun position (name, shape) =>
      return { name, shape, value := (← bif position == 0 then pure state else pick peers).value }

/-- Each call at each site. `shapes` has those of the API's parameters, where the spec has a use for them. -/
def aimsAtCalls (variables : Array (String × ShapeId)) (sites : Array CallSite) (shapes : Array (Option ShapeId))
    (calls : Array (Array Value)) : Array Aim :=
  (Array.range 3).flatMap fun round => calls.flatMap fun arguments => sites.map fun site => do
    let typed := (shapes.zip arguments).filterMap fun (shape, value) => shape.map (Typed.mk · value)
    let parts := typed.foldl (← getShapes).addParts #[]
    modify ({ · with hints := parts })
    let mut plan := (← site.plan? arguments).getD #[]
    unless site.isExact do
      for (name, shape) in variables do
        let fitting := (if round == 0 then typed else parts).filter (·.shape == shape)
        unless fitting.isEmpty do plan := plan.push { name, shape, value := (← pick fitting).value }
    -- The premises may refuse an argument on which the branch does not depend.
    if round == 2 then plan.eraseIdxIfInBounds <$> below plan.size else return plan

end StudioWorker
