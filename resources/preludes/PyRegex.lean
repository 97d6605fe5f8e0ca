-- Python's regular expressions.

/-- A regular expression. -/
inductive Py.Regex where
  | empty | textStart | lineEnd | textEnd
  | char (test : Char → Bool)
  | andThen (first second : Py.Regex)
  | orElse (first second : Py.Regex)
  | repeated (body : Py.Regex) (most : Option Nat) (isGreedy : Bool)
  | group (number : Nat) (body : Py.Regex)
  | atomic (body : Py.Regex)
  | around (back : Nat) (body : Py.Regex) (isWanted : Bool)

/-- How far a match has come, and the text of each group so far. -/
abbrev Py.Progress := Nat × List (Nat × String)

/-- Up to `count` matches of `step`, and then `next`. -/
def Py.repeatedly (step : Py.Progress → (Py.Progress → Option Py.Progress) → Option Py.Progress) (isGreedy : Bool)
    (next : Py.Progress → Option Py.Progress) : (count : Nat) → Py.Progress → Option Py.Progress
  | 0, here => next here
  | count + 1, here =>
    if isGreedy then step here (repeatedly step isGreedy next count) <|> next here
    else next here <|> step here (repeatedly step isGreedy next count)

/-- The first way to match, in Python's order, after which `next` succeeds. -/
def Py.Regex.run (text : List Char) : Py.Regex → Py.Progress → (Py.Progress → Option Py.Progress) → Option Py.Progress
  | .empty, here, next => next here
  | .textStart, here, next => if here.1 = 0 then next here else none
  | .lineEnd, here, next => if text.drop here.1 ∈ [[], ['\n']] then next here else none
  | .textEnd, here, next => if here.1 = text.length then next here else none
  | .char test, here, next => if text[here.1]?.any test then next (here.1 + 1, here.2) else none
  | .andThen first second, here, next => run text first here (run text second · next)
  | .orElse first second, here, next => run text first here next <|> run text second here next
  | .repeated body most isGreedy, here, next => Py.repeatedly (run text body) isGreedy next (most.getD text.length) here
  | .atomic body, here, next => run text body here some >>= next
  | .around back body isWanted, here, next =>
    match if back ≤ here.1 then run text body (here.1 - back, here.2) some else none with
    | some (_, groups) => if isWanted then next (here.1, groups) else none
    | none => if isWanted then none else next here
  | .group number body, here, next =>
    run text body here fun (stop, groups) => next (stop, (number, String.ofList ((text.take stop).drop here.1)) :: groups)

/-- The first match from `start` on, with where it begins. Group 0 is all of it. -/
def Py.Regex.find (regex : Py.Regex) (text : List Char) (start : Nat) : Option (Nat × Py.Progress) :=
  (List.range' start (text.length + 1 - start)).findSome? fun first =>
    (Py.Regex.run text (.group 0 regex) (first, []) some).map (first, ·)

/-- `re.search`, as the text of each group. -/
def Py.Regex.searchGroups (regex : Py.Regex) (count : Nat) (text : String) : Option (List (Option String)) :=
  (Py.Regex.find regex text.toList 0).map fun (_, _, groups) => (List.range count).map (groups.lookup ·)

/-- `re.match` -/
def Py.Regex.matchGroups (regex : Py.Regex) := Py.Regex.searchGroups (.andThen .textStart regex)

/-- `re.fullmatch` -/
def Py.Regex.fullmatchGroups (regex : Py.Regex) := Py.Regex.matchGroups (.andThen regex .textEnd)

/-- Each match's groups after the text before it, and the text after the last. No match is empty. -/
def Py.Regex.cut (regex : Py.Regex) (text : String) : List (String × List (Nat × String)) × String := go text.length 0
where
  go : (count start : Nat) → List (String × List (Nat × String)) × String
    | 0, start => ([], String.ofList (text.toList.drop start))
    | count + 1, start =>
      match Py.Regex.find regex text.toList start with
      | none => ([], String.ofList (text.toList.drop start))
      | some (first, stop, groups) =>
        let (later, rest) := go count stop
        ((String.ofList ((text.toList.take first).drop start), groups) :: later, rest)

/-- `re.findall` -/
def Py.Regex.findall (regex : Py.Regex) (group : Nat) (text : String) : List String :=
  (Py.Regex.cut regex text).1.map fun (_, groups) => (groups.lookup group).getD ""

/-- `re.finditer`, as the text of each match's groups. -/
def Py.Regex.finditer (regex : Py.Regex) (count : Nat) (text : String) : List (List (Option String)) :=
  (Py.Regex.cut regex text).1.map fun (_, groups) => (List.range count).map (groups.lookup ·)

/-- `re.sub` with a function, which gave these replacements. -/
def Py.Regex.subEach (regex : Py.Regex) (replacements : List String) (text : String) : String :=
  let (found, rest) := Py.Regex.cut regex text
  String.join (found.zipWith (·.1 ++ ·) replacements) ++ rest

/-- `re.split` -/
def Py.Regex.split (regex : Py.Regex) (text : String) : List String :=
  let (found, rest) := Py.Regex.cut regex text
  found.map (·.1) ++ [rest]

/-- `re.sub`. The replacement is made of texts and of groups' numbers. -/
def Py.Regex.sub (regex : Py.Regex) (replacement : List (String ⊕ Nat)) (text : String) : String :=
  let (found, rest) := Py.Regex.cut regex text
  let filled (groups : List (Nat × String)) := replacement.map (Sum.elim id fun number => (groups.lookup number).getD "")
  String.join (found.flatMap fun (before, groups) => before :: filled groups) ++ rest
