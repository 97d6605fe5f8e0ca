import StudioWorker.Translation.Context
/-! First-order terms. Each head is compiled once, so that thousands of terms can be run without compiling them. -/
open Lean Meta
namespace StudioWorker.Conjecture

inductive Connective where
  | and | or | not | iff | implies | equal
  deriving BEq, Hashable

structure Head where
  /-- A function of its inputs. Its only free variables are types and instances. -/
  code : Expr
  inputs : Array Expr
  output : Expr
  connective : Option Connective := none
  deriving Inhabited

instance : BEq Head := ⟨(·.code == ·.code)⟩
instance : Hashable Head := ⟨(·.code.hash)⟩

inductive Term where
  /-- Variables are numbered within their type. -/
  | var (type : Expr) (index : Nat)
  | app (head : Head) (arguments : Array Term)
  deriving Inhabited, BEq, Hashable

def propType : Expr := .sort 0

def Head.body (head : Head) : Expr := Id.run do
  let mut body := head.code
  for _ in head.inputs do body := body.bindingBody!
  return body

def Head.name (head : Head) : Name := head.body.getAppFn.constName?.getD .anonymous

def Head.isConstructor (head : Head) (env : Environment) : Bool := env.find? head.name matches some (.ctorInfo _)

namespace Term

def type : Term → Expr
  | var type _ => type
  | app head _ => head.output

def arguments : Term → Array Term
  | var .. => #[]
  | app _ arguments => arguments

def isVar : Term → Bool
  | var .. => true
  | app .. => false

def withArguments (term : Term) (arguments : Array Term) : Term :=
  if let app head _ := term then app head arguments else term

/-- Itself first. -/
partial def parts (term : Term) : Array Term := #[term] ++ term.arguments.flatMap parts
def size (term : Term) : Nat := term.parts.size
def variables (term : Term) : Array Term := (term.parts.filter isVar).toList.eraseDups.toArray
def heads (term : Term) : Array Head := term.parts.filterMap fun | app head _ => head | _ => none

partial def replace (term : Term) (old new : Term) : Term :=
  if term == old then new else term.withArguments (term.arguments.map (replace · old new))

/-- Whether some values for a pattern's variables make it the term. -/
partial def isInstanceOf (term pattern : Term) : Bool := ((go term pattern).run #[]).isSome
where go (term pattern : Term) : StateT (Array (Term × Term)) Option Unit := do
  match term, pattern with
  | app f arguments, app g patterns => guard (f == g); (arguments.zip patterns).forM fun (a, b) => go a b
  | _, app .. => failure
  | _, x => if let some (_, value) := (← get).find? (·.1 == x) then guard (value == term) else modify (·.push (x, term))

/-- A variable of a type that none of `taken` is. -/
def fresh (type : Expr) (taken : Array Term) : Term :=
  var type <| taken.foldl (init := 0) fun
    | next, var other index => if other == type then max next (index + 1) else next
    | next, _ => next

partial def toExpr (valueOf : Term → Expr) : Term → Expr
  | app head arguments => head.code.beta (arguments.map (toExpr valueOf))
  | term => valueOf term

private def join (connective : Connective) (code : Expr) (arguments : Array Term) : Term :=
  app { code := arguments.foldr (.lam `x ·.type · .default) code, inputs := arguments.map type, output := propType,
        connective } arguments

def and (p q : Term) := join .and (mkAnd (.bvar 1) (.bvar 0)) #[p, q]
def or (p q : Term) := join .or (mkOr (.bvar 1) (.bvar 0)) #[p, q]
def not (p : Term) := join .not (mkNot (.bvar 0)) #[p]
def iff (p q : Term) := join .iff (mkIff (.bvar 1) (.bvar 0)) #[p, q]
def implies (p q : Term) := join .implies (.forallE `h (.bvar 1) (.bvar 1) .default) #[p, q]

/-- For data in `Type`, or for propositions. -/
def equal (a b : Term) : Term :=
  if a.type.isProp then iff a b else join .equal (mkApp3 (mkConst ``Eq [1]) a.type (.bvar 1) (.bvar 0)) #[a, b]

def asConnective? (term : Term) (connective : Connective) : Option (Array Term) := do
  let app head arguments := term | none
  guard (head.connective == connective)
  arguments

def sides? (term : Term) : Option (Term × Term) :=
  (term.asConnective? .equal <|> term.asConnective? .iff).map fun sides => (sides[0]!, sides[1]!)

partial def conjuncts (term : Term) : Array Term := (term.asConnective? .and).elim #[term] (·.flatMap conjuncts)

end Term

/-- Neither a type, a predicate, an instance nor a proof. -/
def isData (value : Expr) : MetaM Bool := do
  let type ← inferType value
  return !(← isTypeFormerType type) && !(← isProp type) && (← isClass? type).isNone

private def isLiteral (term : Expr) : Bool :=
  term.isLit || term.isAppOf ``OfNat.ofNat || term.isAppOf ``Char.ofNat || term.isAppOf ``OfScientific.ofScientific

/-- A term's head and arguments. A function that is passed stays in the head, and its variables become arguments. -/
def splitHead (term : Expr) : MetaM (Head × Array Expr) := do
  let function := term.getAppFn
  -- A head must not differ from another by an abbreviation.
  let arguments ← term.getAppArgs.mapM fun argument => do
    let isAbbreviation ← argument.getAppFn.constName?.elim (pure false) isReducible
    if isAbbreviation && (← isType argument) && !(← isProp argument) then normalType argument else pure argument
  let parameters := (← getFunInfoNArgs function arguments.size).paramInfo
  let positions ← (Array.range arguments.size).filterM fun position => do
    let argument := arguments[position]!
    if isLiteral term || parameters[position]?.any (·.hasFwdDeps) || !(← isData argument) then return false
    return argument.isFVar || !(← whnfD (← inferType argument)).isForall
  let types ← positions.mapM fun position => do normalType (← inferType arguments[position]!)
  withLocalDeclsDND (types.map (`x, ·)) fun holes => do
    let body :=
      mkAppN function ((positions.zip holes).foldl (fun all (position, hole) => all.set! position hole) arguments)
    let captured ← ((collectFVars {} body).fvarIds.map Expr.fvar).filterM fun x =>
      return !holes.contains x && (← isData x)
    let inputs := types ++ (← captured.mapM fun x => do normalType (← inferType x))
    let head := { code := ← mkLambdaFVars (holes ++ captured) body, inputs, output := ← normalType (← inferType term) }
    return (head, positions.map (arguments[·]!) ++ captured)

/-- The state pairs each variable with the local variable that it stands for. -/
partial def termOf (expression : Expr) : StateRefT (Array (Term × Expr)) MetaM Term := do
  let expression := exposeHead expression
  if expression.isFVar && (← isData expression) then
    if let some (known, _) := (← get).find? (·.2 == expression) then return known
    let new := Term.fresh (← normalType (← inferType expression)) ((← get).map (·.1))
    modify (·.push (new, expression))
    return new
  if let some (premise, conclusion) := expression.arrow? then
    if ← isProp premise then return .implies (← termOf premise) (← termOf conclusion)
  match_expr expression with
  | And p q => return .and (← termOf p) (← termOf q)
  | Or p q => return .or (← termOf p) (← termOf q)
  | Not p => return .not (← termOf p)
  | Iff p q => return .iff (← termOf p) (← termOf q)
  | Ne _ a b => termOf (mkNot (← mkEq a b))
  | _ =>
    if let some (type, a, b) := expression.eq? then
      if !(← whnfD type).isForall && (← getLevel type).isEquiv 1 then return .equal (← termOf a) (← termOf b)
    let (head, arguments) ← splitHead expression
    return .app head (← arguments.mapM termOf)

private def namesFor (type : Expr) : List Name :=
  match type.getAppFn.constName? with
  | some ``List | some ``Array => [`xs, `ys, `zs, `ws]
  | some ``Nat | some ``Int => [`n, `m, `k, `j]
  | _ => if type.isForall then [`f, `g] else [`x, `y, `z, `w]

/-- The closed statement of a proposition, with its variables in the order that they appear in. -/
def Term.statement (claim : Term) : MetaM Expr := do
  let variables := claim.variables
  let names := variables.foldl (init := #[]) fun taken x =>
    taken.push (((namesFor x.type).find? (!taken.contains ·)).getD (.mkSimple s!"x{taken.size}"))
  withLocalDeclsDND (names.zip (variables.map (·.type))) fun values => do
    let body ← mkForallFVars values (claim.toExpr (values[variables.idxOf ·]!))
    let used := (← (collectFVars {} body).addDependencies).fvarSet
    let others := (← getLCtx).getFVars.filter (used.contains ·.fvarId!)
    let implicit ← others.filterMapM fun x => do
      if (← isClass? (← inferType x)).isSome then return some (x.fvarId!, .instImplicit)
      return if ← isType x then some (x.fvarId!, BinderInfo.implicit) else none
    withNewBinderInfos implicit (mkForallFVars others body)

/-- A goal as terms. -/
structure Sequent where
  premises : Array Term
  conclusion : Term
  /-- What each variable stands for in the goal. -/
  values : Array (Term × Expr)
  deriving Inhabited

def Sequent.claim (sequent : Sequent) : Term := sequent.premises.foldr .implies sequent.conclusion

def Sequent.exprOf (sequent : Sequent) (term : Term) : Expr :=
  term.toExpr fun x => (sequent.values.find? (·.1 == x)).elim default (·.2)

def premisesOf (goal : MVarId) : MetaM (Array Expr) := goal.withContext do
  (← getPropHyps).mapM fun premise => do instantiateMVars (← premise.getType)

def sequentOf (goal : MVarId) : MetaM Sequent := goal.withContext do
  let (conclusion, values) ← (termOf (← instantiateMVars (← goal.getType))).run #[]
  let (premises, values) ← ((← premisesOf goal).mapM termOf).run values
  return { premises := premises.flatMap (·.conjuncts), conclusion, values }

end StudioWorker.Conjecture
