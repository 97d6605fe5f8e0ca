import StudioWorker.Sampling.Sampler
/-! The arguments of a call in a spec, as patterns. Solving them gives the variables that make it a given call. -/
namespace StudioWorker

inductive Pattern where
  | variable (name : String) (shape : ShapeId)
  | number (n : Int)
  | node (constructor : Nat) (fields : List Pattern)
  | nil
  | cons (head tail : Pattern)
  | append (front back : Pattern)
  | add (left right : Pattern)
  | times (factor : Int) (rest : Pattern)
  /-- A term that cannot be inverted. -/
  | computed
  deriving Inhabited, BEq

namespace Pattern

/-- Whether `solve` finds the only solution, if there is one. -/
partial def isExact : Pattern → Bool
  | .variable .. | .number _ | .nil => true
  | .node _ fields => fields.all isExact
  | .cons head tail => head.isExact && tail.isExact
  | .add (.number _) rest | .add rest (.number _) | .times _ rest => rest.isExact
  | _ => false

private def splitSum (left right : Pattern) (sum : Int) : Sampler Int := do
  let multiple (factor : Int) : Sampler Int := return (sum / factor - (← pick #[0, 0, 0, 1])) * factor
  match left, right with
  | .number n, _ => return n
  | _, .number n => return sum - n
  | .times factor _, _ => multiple factor
  | _, .times factor _ => return sum - (← multiple factor)
  | _, _ => return sum.sign * (← below (sum.natAbs + 1))

/-- Values for the variables. Fails where the value has another form. Of several ways to split it, one is drawn. -/
partial def solve : Pattern → Value → OptionT Sampler Input
  | .variable name shape, value => return #[{ name, shape, value }]
  | .computed, _ => return #[]
  | .number n, .number other => if n == other then return #[] else failure
  | .node index patterns, .node other fields => do
    guard (index == other)
    (patterns.toArray.zip fields).flatMapM fun (pattern, field) => pattern.solve field
  | .nil, .list items => if items.isEmpty then return #[] else failure
  | .cons head tail, .list items => do
    let some first := items[0]? | failure
    return (← head.solve first) ++ (← tail.solve (.list (items.extract 1)))
  | .append front back, .list items => do
    let cut ← if back matches .cons _ .nil then pure (items.size - 1) else below (items.size + 1)
    return (← front.solve (.list (items.take cut))) ++ (← back.solve (.list (items.extract cut)))
  | .append front back, .text s => do
    let cut ← below (s.length + 1)
    return (← front.solve (.text (s.take cut).toString)) ++ (← back.solve (.text (s.drop cut).toString))
  | .add left right, .number sum => do
    let part ← splitSum left right sum
    return (← left.solve (.number part)) ++ (← right.solve (.number (sum - part)))
  | .times factor rest, .number n =>
    if factor != 0 && n % factor == 0 then rest.solve (.number (n / factor)) else failure
  | _, _ => return #[]

end Pattern

/-- One call of an API in a spec's text. -/
structure CallSite where
  arguments : Array Pattern
  /-- Its type arguments, if any, are known to be `Nat`, at which values are generated. -/
  isAtNat : Bool := true
  deriving Inhabited, BEq

def CallSite.isExact (site : CallSite) : Bool := site.isAtNat && site.arguments.all (·.isExact)

/-- A plan for a sample in which the site's arguments are these, as far as they can be solved for. -/
def CallSite.plan? (site : CallSite) (arguments : Array Value) : Sampler (Option Input) := OptionT.run do
  unless site.isAtNat do return #[]
  (site.arguments.zip arguments).flatMapM fun (pattern, value) => pattern.solve value

end StudioWorker
