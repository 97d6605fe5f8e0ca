import StudioWorker.Sampling.Evaluate
import StudioWorker.Sampling.Long
/-! One sample: choose the outer variables, check the premises, and run the conclusion. -/
namespace StudioWorker

/-- The pseudo-variable that records which side of an outer `∧` a sample tests. -/
def conjunctChoice : String := "∧"

def Binding.isChoice (binding : Binding) : Bool := binding.name == conjunctChoice

structure Sample where
  input : Input := #[]
  /-- The variables whose values a premise listed. -/
  listed : Array String := #[]
  premisesMet : Nat := 0
  /-- The least certain of the premises that were met. -/
  premiseTruth : Truth := .yes
  /-- Present once every premise was met. -/
  conclusion : Option Formula := none
  truth : Truth := .yes
  deriving Inhabited

private partial def conjunctCount : Formula → Nat
  | .and true _ right => 1 + conjunctCount (right ())
  | _ => 1

/-- The value that `plan` has for a variable. Names can repeat, so the n-th use takes the n-th entry. -/
private def planned (plan sofar : Input) (name : String) (shape : ShapeId) : Option Value :=
  let same (binding : Binding) := binding.name == name && binding.shape == shape
  (plan.filter same)[sofar.countP same]?.bind fun binding => if binding.value == .hidden then none else binding.value

private unsafe def choose (wanted : Option Value) (name : String) (shape : ShapeId) (domain : Domain) (size ticket : Nat) :
    Sampler (Option (Value × Obj)) := do
  let shapes ← getShapes
  if let .among wholeShape wholes path := domain then
    let options := (wholes.filterMap (shapes.follow wholeShape · path)).toArray
    let found := wanted.bind fun value => options.find? (shapes.encode shape · == value)
    return (found <|> options[← below options.size]?).map fun object => (shapes.encode shape object, object)
  if let some value := wanted then return (← (decode shape value).run).map (value, ·)
  if let some supplier := (← read).suppliers.find? fun supplier => supplier.name == name && supplier.shape == shape then
    if ticket % 4 != 3 then
      let object := supplier.produce (ticket / 4)
      return some (shapes.encode shape object, object)
  if let some value ← (← get).long.bindM (drawLong? · shape domain) then
    if let some object ← (decode shape value).run then return some (value, object)
  for attempt in [0:12] do
    let value ← draw shape domain (size - attempt / 4)
    if let some object ← (decode shape value).run then
      -- Its proof fields were not easy to fill, so it is worth keeping.
      if attempt > 0 then remember ⟨shape, value⟩
      return some (value, object)
  return none

private unsafe def walk (plan : Input) (size ticket : Nat) (sample : Sample) (formula : Formula) : Sampler Sample := do
  let next := walk plan size ticket
  match formula with
  | .trivial => return sample
  | .instance body => next sample body
  | .clause index body => meetClause index; next sample body
  | .hinted hints body => seeAll (hints ()); next sample body
  | .implies premise conclusion =>
    let truth ← evaluate 0 premise
    unless truth.passes do return sample
    next { sample with premisesMet := sample.premisesMet + 1, premiseTruth := min sample.premiseTruth truth } (conclusion ())
  | .and true left right =>
    let side ← match planned plan sample.input conjunctChoice 0 with
      | some side => pure side
      | none => do pure (.number (if (← below (conjunctCount formula)) == 0 then 0 else 1))
    let input := sample.input.push { name := conjunctChoice, shape := 0, value := side }
    next { sample with input } (if side == .number 0 then left () else right ())
  | .all name shape domain body =>
    let some (value, object) ← choose (planned plan sample.input name shape) name shape domain size ticket | return sample
    see ⟨shape, value⟩
    let input := sample.input.push { name, shape, value }
    modify ({ · with running := input })
    let listed := if domain matches .among .. then sample.listed.push name else sample.listed
    next { sample with input, listed } (body object)
  | _ => return { sample with conclusion := formula, truth := sample.premiseTruth.implies (← evaluate 0 formula) }

def startSample (fuel breadth : Nat) : Sampler Unit := do
  modify fun s => { s with seen := s.hints, running := #[], fuel, breadth }
  Steps.allow (← get).sampleSteps
  countWork 10

/-- Take a sample, with the values of `plan` where it has them. `thorough` widens the search for witnesses. -/
unsafe def takeSample (formula : Unit → Formula) (plan : Input) (size : Nat) (thorough := false) : Sampler Sample := do
  startSample (fuel := if thorough then 60000 else 20000) (breadth := if thorough then 600 else 24)
  let ticket ← below (4 * (← get).magnitude + 400)
  walk plan size ticket {} (formula ())

end StudioWorker
