import Lean.Compiler.ExportAttr
import Lean.Compiler.ExternAttr
import Lean.Compiler.ImplementedByAttr
import Lean.Compiler.InitAttr
import Lean.Compiler.NoncomputableAttr
import StudioJudge.Transcript
/-! From a submission's `.olean` files to transcripts. This runs in the sandbox, and nothing trusts it. -/
open Lean
namespace StudioJudge

def hasOtherCode (env : Environment) (name : Name) : Bool :=
  (Compiler.getImplementedBy? env name).isSome || isExtern env name || (getExportNameFor? env name).isSome
    || hasInitAttr env name || isIOUnitInitFn env name

unsafe def transcriptOf (data : ModuleData) : Transcript :=
  let entries (α : Type) (extension : Name) : Array α := unsafeCast ((data.entries.find? (·.1 == extension)).elim #[] (·.2))
  let attributes := #[Compiler.implementedByAttr.ext.name, externAttr.ext.name, exportAttr.ext.name,
    regularInitAttr.ext.name, builtinInitAttr.ext.name]
  { constants := data.constants.filter fun info => !(info.isUnsafe || info.isPartial || info matches .recInfo _)
    uncompiled := entries Name (PersistentEnvExtension.name noncomputableExt)
    replaced := attributes.flatMap fun extension => (entries (Name × NonScalar) extension).map (·.1) }

unsafe def transcribe (compiled target : System.FilePath) : IO Unit := do
  -- A file that begins with `module` is compiled in parts, and the last holds everything.
  let parts ← #[OLeanLevel.exported, .server, .private].map (·.adjustFileName compiled) |>.filterM (·.pathExists)
  let some (data, _) := (← readModuleDataParts parts).back? | throw (.userError s!"there is no {compiled}")
  IO.FS.writeBinFile target (transcriptOf data).toBytes

end StudioJudge
