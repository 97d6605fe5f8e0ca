import StudioWorker.Sampling.Sample
import StudioWorker.Sampling.Render
/-! Why a formula fails on an input: the comparisons that decide it, with the value of each side. -/
namespace StudioWorker

structure Fact where
  text : String
  holds : Bool
  /-- Terms and their values. -/
  values : Array (String × String)

/-- The facts that make `formula` come out as it does. `bound` has the nested variables chosen on the way. -/
unsafe def decidingFacts (bound : Array (String × String)) (formula : Formula) : Sampler (Array Fact) := do
  let shapes ← getShapes
  let rendered (shape : ShapeId) (object : Obj) := shapes.render ⟨shape, shapes.encode shape object⟩
  let both (left right : Formula) := return (← decidingFacts bound left) ++ (← decidingFacts bound right)
  -- A side that settles the whole by itself is all there is to show.
  let either (left : Formula) (right : Unit → Formula) (leftSettles rightSettles : Truth → Bool) := do
    if leftSettles (← evaluate 0 left) then decidingFacts bound left
    else if rightSettles (← evaluate 0 (right ())) then decidingFacts bound (right ())
    else both left (right ())
  match formula with
  | .explained text parts body =>
    let values := (parts ()).toArray.map fun part => (part.label, rendered part.shape part.value)
    let values := values.filter fun (label, value) => label != value && value != "_"
    return #[{ text, holds := (← evaluate 0 body).passes, values := bound ++ values }]
  | .not body | .instance body | .clause _ body => decidingFacts bound body
  | .hinted hints body => seeAll (hints ()); decidingFacts bound body
  | .unfold body => if ← spendFuel then decidingFacts bound (body ()) else return #[]
  | .and _ left right => either (left ()) right (·.fails) (·.fails)
  | .or left right => either (left ()) right (·.passes) (·.passes)
  | .implies premise conclusion => either premise conclusion (·.fails) (fun _ => true)
  | .iff left right => both left right
  | .ite condition yes no => decidingFacts bound (if (← evaluate 0 condition).passes then yes () else no ())
  | .all name shape domain body =>
    let (_, some object) ← evaluateAll 0 shape domain body | return #[]
    decidingFacts (bound.push (name, rendered shape object)) (body object)
  | _ => return #[]

unsafe def explain (formula : Unit → Formula) (input : Input) : Sampler (Array Fact) :=
  (·.getD #[]) <$> Sampler.attempt do
    let some conclusion := (← takeSample formula input 1 (thorough := true)).conclusion | return #[]
    modify ({ · with fuel := 60000 })
    return (← decidingFacts #[] conclusion).take 6

end StudioWorker
