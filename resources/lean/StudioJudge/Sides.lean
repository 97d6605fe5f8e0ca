import Lean.Environment
/-! The two environments that the judge compares. -/
open Lean
namespace StudioJudge

structure Sides where
  /-- The task with its reference, and the statements to prove. -/
  trusted : Environment
  /-- The libraries and unchanged modules that the submission imports. -/
  base : Environment
  /-- `base`, with the submission's declarations as the kernel accepted them. -/
  judged : Kernel.Environment
  /-- The APIs that the solver writes. -/
  holes : NameSet

private def moduleOf (env : Environment) (name : Name) : Option Name :=
  (env.getModuleIdxFor? name).map (env.header.modules[·.toNat]!.module)

/-- Whether both sides have it from one trusted file. -/
def Sides.share (sides : Sides) (name : Name) : Bool :=
  (moduleOf sides.base name).any (moduleOf sides.trusted name == some ·)

private def headOf (env : Kernel.Environment) : Expr → Option ConstantInfo
  | .const name _ => env.find? name
  | .app part _ | .lam _ _ part _ | .letE _ _ _ part _ | .mdata _ part | .proj _ _ part => headOf env part
  | _ => none

/-- Told from its head alone, so some proofs are missed. -/
def isProof (env : Kernel.Environment) (term : Expr) : Bool :=
  (headOf env term).any fun head =>
    head matches .thmInfo _ || (head.type.getForallBody.getAppFn.constName?.bind env.find?).any (·.type.getForallBody.isProp)

def isType (env : Kernel.Environment) (term : Expr) : Bool :=
  term.isForall || (headOf env term).any (·.type.getForallBody.isSort)

def shown (name : Name) : String := s!"`{privateToUserName name |>.eraseMacroScopes}`"

end StudioJudge
