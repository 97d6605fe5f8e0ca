import StudioWorker.Source.Outline
/-! A file's syntax as Lean parses it, for edits that change one operator or bracket. Nothing is elaborated. -/
open Lean
namespace StudioWorker

structure SyntaxTree where
  kind : String
  span : Span
  children : Array SyntaxTree
  deriving ToJson, Inhabited

/-- A list of parts stands for its members, and what has no text is left out. -/
private partial def treesOf (stx : Syntax) (depth : Nat) : Array SyntaxTree := Id.run do
  if stx.isOfKind nullKind then return stx.getArgs.flatMap (treesOf · depth)
  if stx.isOfKind choiceKind then return treesOf stx[0] depth
  let some span := (spanOf stx).filter fun (start, stop) => start < stop | return #[]
  let kind := if stx.isAtom then "atom" else stx.getKind.components.getLast!.toString (escape := false)
  return #[{ kind, span, children := if depth == 0 then #[] else stx.getArgs.flatMap (treesOf · (depth - 1)) }]

structure ParseRequest where
  text : String
  /-- The commands that hold one of these lines are given in full, and the others without their parts. -/
  lines : Array Nat
  deriving FromJson

def parseFile (request : ParseRequest) : WorkerM (Array SyntaxTree) := do
  let input := Parser.mkInputContext request.text "<text>"
  let mut (_, position, _) ← Parser.parseHeader input
  let mut trees := #[]
  repeat
    let (command, next, _) := Parser.parseCommand input { env := ← getEnv, options := ← getOptions } position {}
    if Parser.isTerminalCommand command then break
    position := next
    let isWanted := command.getRange?.any fun range => request.lines.any fun line =>
      (input.fileMap.toPosition range.start).line ≤ line && line ≤ (input.fileMap.toPosition range.stop).line
    trees := trees ++ treesOf command (if isWanted then 200 else 0)
  return trees

end StudioWorker
