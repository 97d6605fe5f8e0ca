import StudioWorker.Translation.Shapes
/-! Work a variable's values out from the premises, instead of guessing them. -/
open Lean Meta
namespace StudioWorker

/-- The constructor path from `pattern` down to the variable `x`. -/
private partial def pathTo (x pattern : Expr) : MetaM (Option Path) := do
  if pattern == x then return some []
  let some (.ctorInfo info) := pattern.getAppFn.constName?.bind (← getEnv).find? | return none
  if [``Nat, ``Int, ``Array, ``String, ``Fin, ``BitVec, ``Char].contains info.induct then return none
  let fields ← (pattern.getAppArgs.extract info.numParams).filterM (not <$> isProof ·)
  for field in fields, index in [0:fields.size] do
    if let some rest ← pathTo x field then return some ((info.cidx, index) :: rest)
  return none

/-- `x` is a part, at `path`, of a member of the list `wholes`, which can be computed from `source`. -/
structure Solution where
  source : Expr
  wholes : MetaM Expr
  path : Path

private partial def solvePattern (x pattern source : Expr) (wholes : MetaM Expr) : MetaM (Option Solution) := do
  if source.containsFVar x.fvarId! then return none
  if let some path ← pathTo x pattern then return some { source, wholes, path }
  let_expr HAppend.hAppend _ _ type _ front back := pattern | return none
  let some item := (← whnfD type).app1? ``List | return none
  let split (pieces : Name) : MetaM Expr := do mkAppM ``List.flatMap #[mkApp (mkConst pieces) item, ← wholes]
  return (← solvePattern x back source (split ``suffixes)) <|> (← solvePattern x front source (split ``prefixes))

/-- The complete lists of candidates for `x` that a premise gives. -/
def solutions (x premise : Expr) : MetaM (List Solution) := do
  match_expr premise with
  | Eq type left right =>
    [(left, right), (right, left)].filterMapM fun (pattern, source) =>
      solvePattern x pattern source (mkListLit type [source])
  | Membership.mem _ containerType _ container pattern =>
    let name := (← whnfD containerType).getAppFn.constName?.getD .anonymous
    unless [``List, ``Array, ``Option].contains name do return []
    let members := if name == ``List then pure container else mkAppM (name ++ `toList) #[container]
    return (← solvePattern x pattern container members).toList
  | _ => return []

unsafe def Solution.domain (translate : Translator) (solution : Solution) : TranslateM Expr := do
  let wholes ← solution.wholes
  let shape ← shapeIdOf translate (← whnfD (← inferType wholes)).appArg!
  let objects := mkApp2 (mkConst ``ofObj) (mkApp (mkConst ``List [0]) objType) (← boxed wholes)
  return mkApp3 (mkConst ``Domain.among) (toExpr shape) objects (toExpr solution.path)

/-- A premise as inequalities `(type, low, high, gap)`, each meaning `low + gap ≤ high`. -/
private def inequalities (premise : Expr) : List (Expr × Expr × Expr × Int) :=
  match_expr premise with
  | LT.lt type _ low high => [(type, low, high, 1)]
  | LE.le type _ low high => [(type, low, high, 0)]
  | GT.gt type _ high low => [(type, low, high, 1)]
  | GE.ge type _ high low => [(type, low, high, 0)]
  | Eq type left right =>
    match_expr right with
    | Option.some _ _ => indexBound left
    | _ => [(type, left, right, 0), (type, right, left, 0)]
  | _ => []
where
  /-- `list[i]? = some _` bounds `i` by the length. -/
  indexBound (lookup : Expr) : List (Expr × Expr × Expr × Int) :=
    match_expr lookup with
    | GetElem?.getElem? container index _ _ _ list i =>
      match container.app1? ``List with
      | some item => [(index, i, mkApp2 (mkConst ``List.length [0]) item list, 1)]
      | none => []
    | _ => []

private partial def isSummand (x sum : Expr) : Bool :=
  sum == x || match_expr sum with
    | HAdd.hAdd _ _ _ _ left right => isSummand x left || isSummand x right
    | Nat.succ inner => isSummand x inner
    | _ => false

/-- Lower and upper bounds on a number `x`, as integers, from the premises whose other side is `ready`. -/
def boundsOf (x : Expr) (premises : Array Expr) (ready : Expr → Bool) : MetaM (Array Expr × Array Expr) := do
  let type ← whnfD (← inferType x)
  let isNat := type.isConstOf ``Nat
  unless isNat || type.isConstOf ``Int do return (#[], #[])
  let shifted (bound : Expr) (gap : Int) :=
    mkIntAdd (if isNat then mkApp (mkConst ``Int.ofNat) bound else bound) (toExpr gap)
  let mut lows := #[]
  let mut highs := #[]
  for (comparedType, low, high, gap) in premises.toList.flatMap inequalities do
    unless (← whnfD comparedType) == type do continue
    if (low == x || isNat && isSummand x low) && ready high then highs := highs.push (shifted high (-gap))
    if high == x && ready low then lows := lows.push (shifted low gap)
  return (if isNat && !highs.isEmpty then lows.push (toExpr (0 : Int)) else lows, highs)

/-- The term that a premise relates `x` to, and the domain that follows once it is known. -/
def relatives (x premise : Expr) : MetaM (List (Expr × Expr)) := do
  let either (left right : Expr) (domain : Expr → Expr → MetaM (Option Expr)) :=
    [(left, right), (right, left)].filterMapM fun (own, other) => do
      if other.containsFVar x.fvarId! then return none else return (← domain own other).map (other, ·)
  match_expr premise with
  | List.Perm _ left right => either left right fun own other => do
    if own == x then return mkApp (mkConst ``Domain.permutationOf) (← boxed other) else return none
  | Eq _ left right => either left right fun own other => do
    let measuresX := (own.isAppOfArity ``List.length 2 || own.isAppOfArity ``Array.size 2) && own.appArg! == x
    return if measuresX then mkApp (mkConst ``Domain.ofLength) other else none
  | Dvd.dvd type _ divisor n =>
    unless divisor == x && !n.containsFVar x.fvarId! && (← whnfD type).isConstOf ``Nat do return []
    let divisors := mkApp2 (mkConst ``Domain.between) (toExpr (1 : Int)) (mkApp (mkConst ``Int.ofNat) n)
    return [(n, ← mkAppM ``ite #[← mkEq n (mkNatLit 0), mkConst ``Domain.any, divisors])]
  | _ => return []

/-- The best domain for `x` when no premise lists its values. -/
def sampledDomain (x : Expr) (premises : Array Expr) (ready : Expr → Bool) : MetaM Expr := do
  let (lows, highs) ← boundsOf x premises ready
  let extreme (operation : Name) (bounds : Array Expr) := (bounds.extract 1).foldlM (mkAppM operation #[·, ·]) bounds[0]!
  if !lows.isEmpty && !highs.isEmpty then
    return mkApp2 (mkConst ``Domain.between) (← extreme ``max lows) (← extreme ``min highs)
  for premise in premises do
    if let some (_, domain) := (← relatives x premise).find? (ready ·.1) then return domain
  if lows.isEmpty then return mkConst ``Domain.any else return mkApp (mkConst ``Domain.atLeast) (← extreme ``max lows)

end StudioWorker
