import StudioWorker.Sampling.Floats
import StudioWorker.Sampling.Value
/-! Values as Lean text, to be elaborated against their type. -/
namespace StudioWorker

/-- Bracket text so that it can stand as an argument. -/
def asArgument (text : String) : String :=
  let delimited := ["[", "#[", "(", "⟨", "{", "\"", "'"].any (text.startsWith ·)
  if delimited || !(text.contains ' ' || text.startsWith "-") then text else s!"({text})"

/-- Put texts into a template's `§` holes. A hole after a name or another hole is an argument. -/
def fillTemplate (template : String) (texts : List String) : String :=
  match template.splitOn "§" with
  | [] => ""
  | first :: pieces =>
    (pieces.zip texts).foldl (init := first) fun done (piece, text) =>
      let isArgument := done.endsWith " " && !done.endsWith ", " && !done.endsWith ":= "
      done ++ (if isArgument then asArgument text else text) ++ piece

/-- `Value.key` of a variable `x`, as Lean text. -/
private def keyText : Shape → String
  | .nat => "x"
  | .int => "Int.natAbs x"
  | .bounded low .. => if low < 0 then "x.toInt.natAbs" else "x.toNat"
  | .char => "x.toNat"
  | .string | .list _ => "x.length"
  | .array _ => "x.size"
  | .data constructors .. => if constructors.size > 1 then "x.ctorIdx" else "0"
  | _ => "0"

/-- A long list as its runs of equal items, and of ascending numbers, if there are few. -/
private def asRuns? (items : List String) (areNaturals : Bool) : Option String := do
  guard (items.length > 16)
  let isNext (a b : String) := areNaturals && b.toNat! == a.toNat! + 1
  if (items.splitBy isNext).length == 1 then return s!"List.range' {items.head!} {items.length}"
  if (items.reverse.splitBy isNext).length == 1 then return s!"(List.range' {items.getLast!} {items.length}).reverse"
  let runs := items.splitBy (· == ·)
  guard (runs.length ≤ 5)
  let texts := runs.map fun run =>
    if run.length > 3 then s!"List.replicate {run.length} {asArgument run.head!}" else s!"[{", ".intercalate run}]"
  return if let [only] := texts then only else s!"({" ++ ".intercalate texts})"

partial def Shapes.render (shapes : Shapes) (whole : Typed) : String :=
  let parts := (shapes.children whole).toList.map (render shapes)
  let listed := ", ".intercalate parts
  match shapes[whole.shape]!, whole.value with
  | .char, .number code => (Char.ofNat code.toNat).quote
  | _, .number n => toString n
  | .float isSingle, .float bits => Floats.text isSingle (.ofBits bits)
  | _, .text s => (asRuns? (s.toList.map (·.quote)) false).elim s.quote (s!"String.ofList {asArgument ·}")
  | .array item, .list _ =>
    (asRuns? parts (shapes[item]! matches .nat)).elim s!"#[{listed}]" (s!"List.toArray {asArgument ·}")
  | .list item, .list _ => (asRuns? parts (shapes[item]! matches .nat)).getD s!"[{listed}]"
  | .function _ _ familiar, .familiar index => (familiar[index]?.map (·.1)).getD "_"
  | .function domain _ _, .table outputs =>
    let first := parts.headD "_"
    if outputs.size == 1 then s!"fun _ => {first}"
    else s!"fun x => List.getD [{listed}] ({keyText shapes[domain]!} % {outputs.size}) {asArgument first}"
  | .data constructors _ _, .node index _ => fillTemplate constructors[index]!.template parts
  | _, _ => "_"

end StudioWorker
