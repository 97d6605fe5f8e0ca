import Lean.Compiler.ExternAttr
/-! All that the worker does because Lean 4.29 to 4.33 differ. `studio/lean/versions.py` is the same for the studio. -/
open Lean
namespace StudioWorker

/-- The constants that were not imported. `getLocalConstantInfos` is newer than 4.29. -/
def localConstants (env : Environment) : Array Name :=
  env.constants.foldStage2 (fun names name _ => names.push name) #[]

/-- Whether this is a definition that hides an opaque constant in an older Lean: `while`, or a primitive of floats. -/
def wasOpaque (env : Environment) (name : Name) : Bool :=
  env.find? name matches some (.defnInfo _) &&
    (name == ``Loop.forIn || [``Float, ``Float32].contains name.getRoot && isExtern env name)

/-- The runtime's `lean::lthread::set_thread_stack_size`. It returns nothing, so the result has no meaning. -/
@[extern "_ZN4lean7lthread21set_thread_stack_sizeEm", never_extract] private opaque setThreadStackSize : USize → USize

/-- Run on a stack of 256 MB, which `Steps.call` counts on. Lean 4.29 gives 8 MB and ignores `LEAN_STACK_SIZE_KB`; later
ones give 1 GB, with which runaway recursion takes all memory before it overflows. -/
def onOwnStack (action : IO Unit) : IO Unit := do
  discard <| IO.lazyPure fun _ => setThreadStackSize (256 * 1024 * 1024)
  IO.ofExcept (← IO.wait (← action.asTask .dedicated))

end StudioWorker
