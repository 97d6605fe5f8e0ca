import StudioWorker.Sampling.Candidates
import StudioWorker.Sampling.Truth
/-! Run a formula. -/
namespace StudioWorker

unsafe def seeAll (observations : List Observation) : Sampler Unit :=
  observations.forM fun { shape, value, .. } => do see ⟨shape, (← getShapes).encode shape value⟩

mutual
/-- The real value for a picture. Fails where a proof field could not be filled. -/
unsafe def decode (shape : ShapeId) (value : Value) : OptionT Sampler Obj := do
  let shapes ← getShapes
  match shapes[shape]!, value with
  | .nat, .number n => if n < 0 then failure else return toObj n.toNat
  | .int, .number n => return toObj n
  | .bounded low high make _, .number n => if low ≤ n && n ≤ high then return make n else failure
  | .float isSingle, .float bits =>
    return if isSingle then toObj (Float.ofBits bits).toFloat32 else toObj (Float.ofBits bits)
  | .char, .number code => return toObj (Char.ofNat code.toNat)
  | .string, .text s => return toObj s
  | .list item, .list items => return toObj (← items.mapM (decode item)).toList
  | .array item, .list items => return toObj (← items.mapM (decode item))
  | .function _ _ familiar, .familiar index => OptionT.mk (pure (familiar[index]?.map (·.2)))
  | .function domain codomain _, .table outputs =>
    let outputs ← outputs.mapM (decode codomain)
    return toObj fun argument => (objAt outputs ((shapes.encode domain argument).key % outputs.size) : Obj)
  | .data constructors _ _, .node index fields =>
    let some constructor := constructors[index]? | failure
    guard (fields.size == constructor.fields.size)
    let fields ← (constructor.fields.zip fields).mapM fun (shape, field) => decode shape field
    if (← evaluate 1 (constructor.invariant fields)) == .yes then return constructor.make fields else failure
  | _, _ => failure

unsafe def equalValues (shape : ShapeId) (left right : Obj) : Sampler Truth := do
  let pairwise (shapeAt : Nat → ShapeId) (lefts rights : Array Obj) : Sampler Truth := do
    if lefts.size != rights.size then return .no
    let mut truth := Truth.yes
    for index in [0:lefts.size] do
      truth := min truth (← equalValues (shapeAt index) (objAt lefts index) (objAt rights index))
      if truth == .no then break
    return truth
  let shapes ← getShapes
  match shapes[shape]! with
  | .list item => pairwise (fun _ => item) (ofObj left : List Obj).toArray (ofObj right : List Obj).toArray
  | .array item => pairwise (fun _ => item) (ofObj left) (ofObj right)
  | .data constructors view faithful =>
    let (index, lefts) := view left
    let (otherIndex, rights) := view right
    if index != otherIndex then return .no
    return min (if faithful then .yes else .likely) (← pairwise (constructors[index]!.fields[·]!) lefts rights)
  | .function domain codomain _ =>
    evaluate 1 <| .all "x" domain .any fun x => .equal codomain ((ofObj left : Obj → Obj) x) ((ofObj right : Obj → Obj) x)
  | .pending => return .unknown
  | _ => return .ofBool (shapes.encode shape left == shapes.encode shape right)

/-- The truth of a `∀`, and the instance that was least true. -/
unsafe def evaluateAll (depth : Nat) (shape : ShapeId) (domain : Domain) (body : Obj → Formula) :
    Sampler (Truth × Option Obj) := do
  let mut worst : Truth × Option Obj := (.yes, none)
  if let .among wholeShape wholes path := domain then
    for object in wholes.filterMap ((← getShapes).follow wholeShape · path) do
      let truth ← evaluate depth (body object)
      unless worst.1 ≤ truth do worst := (truth, object)
      if truth == .no then break
    return worst
  let { values, complete } ← candidates shape domain depth
  let seen := (← get).seen
  unless complete do worst := (.likely, none)
  for value in values do
    unless ← spendFuel do return (min worst.1 (if complete then .unknown else .likely), worst.2)
    let some object ← (decode shape value).run | worst := (min worst.1 .likely, worst.2); continue
    let truth ← evaluate (if complete then depth else depth + 1) (body object)
    modify ({ · with seen })
    unless worst.1 ≤ truth do worst := (truth, object)
    if truth == .no then break
  return worst

/-- `depth` counts the sampled quantifiers around the formula; deeper ones try fewer instances. -/
unsafe def evaluate (depth : Nat) : Formula → Sampler Truth
  | .decided holds => return .ofBool holds
  | .trivial => return .yes
  | .equal shape left right => equalValues shape left right
  | .not body => return (← evaluate depth body).not
  | .and _ left right => do
    let truth ← evaluate depth (left ())
    if truth == .no then return .no else return min truth (← evaluate depth (right ()))
  | .or left right => do
    let truth ← evaluate depth (left ())
    if truth == .yes then return .yes else return max truth (← evaluate depth (right ()))
  | .implies premise conclusion => do
    let truth ← evaluate depth premise
    if truth == .no then return .yes else return truth.implies (← evaluate depth (conclusion ()))
  | .iff left right => return (← evaluate depth left).iff (← evaluate depth right)
  | .ite condition yes no => do
    match ← evaluate depth condition with
    | .yes => evaluate depth (yes ())
    | .no => evaluate depth (no ())
    | _ => return .unknown
  | .unfold body => do if ← spendFuel then evaluate depth (body ()) else return .unknown
  | .instance body => return min .likely (← evaluate depth body)
  | .all _ shape domain body => return (← evaluateAll depth shape domain body).1
  | .hinted hints body => do seeAll (hints ()); evaluate depth body
  | .clause index body => do meetClause index; evaluate depth body
  | .explained _ _ body => evaluate depth body
end

end StudioWorker
