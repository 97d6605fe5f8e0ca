-- Python's strings and bytes.

/-- `bytes(numbers)` -/
def Py.bytes (numbers : List Int) : Except Py.Error (List UInt8) :=
  numbers.mapM fun n => if 0 ≤ n ∧ n < 256 then pure (UInt8.ofNat n.toNat) else throw .valueError

/-- `int.from_bytes(data, "little")` -/
def Py.fromBytes (data : List UInt8) : Nat := data.foldr (fun byte rest => byte.toNat + 256 * rest) 0

/-- `n.to_bytes(length, "little")` -/
def Py.toBytes (n : Int) (length : Nat) : Except Py.Error (List UInt8) :=
  if n < 0 ∨ 256 ^ length ≤ n then throw (.other "OverflowError")
  else pure ((List.range length).map fun place => UInt8.ofNat (n.toNat / 256 ^ place))

/-- `text.encode()` -/
def Py.encode (text : String) : List UInt8 := text.toList.flatMap String.utf8EncodeChar

/-- `data.decode()` -/
def Py.decode (data : List UInt8) : Except Py.Error String := Py.orRaise (String.fromUTF8? ⟨⟨data⟩⟩) .valueError

/-- The bytes, if all are ASCII. -/
def Py.ascii (data : List UInt8) : Except Py.Error (List UInt8) := if data.all (· < 128) then pure data else throw .valueError

/-- The bytes that `bytes.strip()` takes away. -/
def Py.blanks : List UInt8 := [9, 10, 11, 12, 13, 32]

/-- `data.hex()` -/
def Py.hex (data : List UInt8) : String :=
  String.ofList (data.flatMap fun byte => [(byte.toNat / 16).digitChar, (byte.toNat % 16).digitChar])

/-- `part in data`, for bytes. -/
def Py.holds (data part : List UInt8) : Bool := (List.range (data.length + 1)).any fun start => part.isPrefixOf (data.drop start)

/-- `chr(code)`. Lean has no surrogates. -/
def Py.chr (code : Int) : Except Py.Error Char :=
  if code < 0 ∨ 0x10FFFF < code then throw .valueError
  else if 0xD800 ≤ code ∧ code ≤ 0xDFFF then throw (.other "Surrogate") else pure (Char.ofNat code.toNat)

/-- `ord(text)` -/
def Py.ord (text : String) : Except Py.Error Int :=
  match text.toList with
  | [c] => pure c.toNat
  | _ => throw .typeError

/-- `n` in a base, with `mark` between its sign and its digits. -/
def Py.inBase (n : Int) (base : Nat) (mark : String) : String :=
  (if n < 0 then "-" else "") ++ mark ++ String.ofList (Nat.toDigits base n.natAbs)

/-- Copies of `fill`, as many as `text` is short of `width`. -/
def Py.padding (text : String) (width : Int) (fill : Char) : String :=
  String.ofList (List.replicate (width.toNat - text.length) fill)

/-- `text.rjust(width, fill)` -/
def Py.rjust (text : String) (width : Int) (fill : Char) : String := Py.padding text width fill ++ text

/-- `text.ljust(width, fill)` -/
def Py.ljust (text : String) (width : Int) (fill : Char) : String := text ++ Py.padding text width fill

/-- `text.zfill(width)` -/
def Py.zfill (text : String) (width : Int) : String :=
  let signs := if text.toList.head? ∈ [some '+', some '-'] then 1 else 0
  String.ofList (text.toList.take signs) ++ Py.padding text width '0' ++ String.ofList (text.toList.drop signs)

/-- `text.find(part)` -/
def Py.find (text part : String) : Int :=
  ((List.range (text.length + 1)).find? fun start => part.toList.isPrefixOf (text.toList.drop start)).elim (-1) Int.ofNat

/-- `text.rfind(part)` -/
def Py.rfind (text part : String) : Int :=
  ((List.range (text.length + 1)).findRev? fun start => part.toList.isPrefixOf (text.toList.drop start)).elim (-1) Int.ofNat

/-- `text.find(part, start)` -/
def Py.findFrom (text part : String) (start : Int) : Int :=
  let found := Py.find (String.ofList (Py.drop text.toList start)) part
  if found < 0 ∨ start > text.length then -1 else found + Py.clamp text.length start

/-- `text.rpartition(separator)` -/
def Py.rpartition (text separator : String) : Except Py.Error (String × String × String) :=
  let found := Py.rfind text separator
  if separator = "" then throw .valueError
  else if found < 0 then pure ("", "", text)
  else pure (String.ofList (text.toList.take found.toNat), separator, String.ofList (text.toList.drop (found.toNat + separator.length)))

/-- What lies between the matches of a separator. An empty one matches around every character. -/
def Py.pieces (text separator : String) : List String :=
  if separator = "" then "" :: text.toList.map Char.toString ++ [""] else go text.toList 0 []
where
  go : (rest : List Char) → (skip : Nat) → (piece : List Char) → List String
    | [], _, piece => [String.ofList piece]
    | _ :: rest, skip + 1, piece => go rest skip piece
    | c :: rest, 0, piece =>
      if separator.toList.isPrefixOf (c :: rest) then String.ofList piece :: go rest (separator.length - 1) []
      else go rest 0 (piece ++ [c])

/-- `text.split(separator)` -/
def Py.split (text separator : String) : Except Py.Error (List String) :=
  if separator = "" then throw .valueError else pure (Py.pieces text separator)

/-- `text.split(separator, most)` -/
def Py.splitFirst (text separator : String) (most : Int) : Except Py.Error (List String) :=
  (Py.split text separator).map fun all =>
    if most < 0 ∨ all.length ≤ most + 1 then all else all.take most.toNat ++ [separator.intercalate (all.drop most.toNat)]

/-- `text.partition(separator)` -/
def Py.partition (text separator : String) : Except Py.Error (String × String × String) :=
  (Py.splitFirst text separator 1).map fun
    | [before, after] => (before, separator, after)
    | _ => (text, "", "")

/-- `text.replace(old, new)` -/
def Py.replace (text old new : String) : String := new.intercalate (Py.pieces text old)

/-- `str.maketrans(old, new)` -/
def Py.translation (old new : String) : Except Py.Error (List (Int × Int)) :=
  if old.length ≠ new.length then throw .valueError
  else pure (Py.update [] (old.toList.zipWith (fun a b => ((a.toNat : Int), (b.toNat : Int))) new.toList))

/-- `text.translate(table)` -/
def Py.translate (text : String) (table : List (Int × Int)) : Except Py.Error String :=
  String.ofList <$> text.toList.mapM fun c => (table.lookup (c.toNat : Int)).elim (pure c) Py.chr

/-- `c.isspace()` -/
def Py.isSpace (c : Char) : Bool :=
  [(9, 13), (28, 32), (0x85, 0x85), (0xA0, 0xA0), (0x1680, 0x1680), (0x2000, 0x200A), (0x2028, 0x2029),
    (0x202F, 0x202F), (0x205F, 0x205F), (0x3000, 0x3000)].any fun (low, high) => low ≤ c.toNat && c.toNat ≤ high

/-- `text.split()` -/
def Py.words (text : String) : List String :=
  (Py.pieces (String.ofList (text.toList.map fun c => if Py.isSpace c then ' ' else c)) " ").filter (· ≠ "")

/-- `text.lstrip(…)` -/
def Py.lstrip (text : String) (unwanted : Char → Bool) : String := String.ofList (text.toList.dropWhile unwanted)

/-- `text.rstrip(…)` -/
def Py.rstrip (text : String) (unwanted : Char → Bool) : String :=
  String.ofList (text.toList.reverse.dropWhile unwanted).reverse

/-- `text.strip(…)` -/
def Py.strip (text : String) (unwanted : Char → Bool) : String := Py.rstrip (Py.lstrip text unwanted) unwanted

/-- Whether there are characters, and all pass the test. -/
def Py.allChars (text : String) (test : Char → Bool) : Bool := text ≠ "" && text.toList.all test

/-- Whether one of the ranges holds the character's code. -/
def Py.within (ranges : List (Nat × Nat)) (c : Char) : Bool :=
  ranges.any fun (low, high) => low ≤ c.toNat && c.toNat ≤ high

/-- `c.isalpha()` -/
def Py.isAlpha (c : Char) : Bool := if c.toNat < 128 then c.isAlpha else Py.within Py.Table.alpha c

/-- `c.isdigit()` -/
def Py.isDigit (c : Char) : Bool := if c.toNat < 128 then c.isDigit else Py.within Py.Table.digit c

/-- `c.isdecimal()` -/
def Py.isDecimal (c : Char) : Bool := if c.toNat < 128 then c.isDigit else Py.within Py.Table.decimal c

/-- `c.isnumeric()` -/
def Py.isNumeric (c : Char) : Bool := if c.toNat < 128 then c.isDigit else Py.within Py.Table.numeric c

/-- `c.isalnum()` -/
def Py.isAlnum (c : Char) : Bool := Py.isAlpha c || Py.isNumeric c

/-- `c.isupper()` -/
def Py.isUpper (c : Char) : Bool := if c.toNat < 128 then c.isUpper else Py.within Py.Table.upper c

/-- `c.islower()` -/
def Py.isLower (c : Char) : Bool := if c.toNat < 128 then c.isLower else Py.within Py.Table.lower c

/-- Whether a character has upper, lower or title case. -/
def Py.isCased (c : Char) : Bool := if c.toNat < 128 then c.isAlpha else Py.within Py.Table.cased c

/-- Whether there are characters with a case, and all of those pass the test. -/
def Py.allCased (text : String) (test : Char → Bool) : Bool :=
  Py.allChars (String.ofList (text.toList.filter Py.isCased)) test

/-- A rule `(low, high, stride, offsets)` covers every `stride`th code from `low` to `high`. -/
def Py.recased (rules : List (Nat × Nat × Nat × List Int)) (c : Char) : List Char :=
  match rules.find? fun (low, high, stride, _) => low ≤ c.toNat && c.toNat ≤ high && (c.toNat - low) % stride == 0 with
  | some (_, _, _, offsets) => offsets.map fun offset => Char.ofNat ((c.toNat : Int) + offset).toNat
  | none => [c]

/-- `text.upper()` -/
def Py.upper (text : String) : String :=
  String.ofList (text.toList.flatMap fun c => if c.toNat < 128 then [c.toUpper] else Py.recased Py.Table.toUpper c)

/-- The lower case of one character of a text. A sigma that ends a word has a form of its own. -/
def Py.lowerAt (text : String) (c : Char) (i : Nat) : List Char :=
  let startsCased (cs : List Char) := (cs.find? (!Py.within Py.Table.caseless ·)).any Py.isCased
  if c.toNat < 128 then [c.toLower]
  else if c = 'Σ' && startsCased (text.toList.take i).reverse && !startsCased (text.toList.drop (i + 1)) then ['ς']
  else Py.recased Py.Table.toLower c

/-- `text.lower()` -/
def Py.lower (text : String) : String := String.ofList (text.toList.zipIdx.flatMap fun (c, i) => Py.lowerAt text c i)

/-- `text.capitalize()` -/
def Py.capitalize (text : String) : String :=
  String.ofList <| text.toList.zipIdx.flatMap fun (c, i) =>
    if 0 < i then Py.lowerAt text c i else if c.toNat < 128 then [c.toUpper] else Py.recased Py.Table.toTitle c

/-- What a digit or a letter counts in a number. Decimal digits come in runs of ten, in every script. -/
def Py.digitValue (c : Char) : Option Nat :=
  if c.isDigit then some (c.toNat - 48)
  else if c.isAlpha then some (c.toLower.toNat - 87)
  else (Py.Table.decimal.find? fun range => Py.within [range] c).map fun (low, _) => (c.toNat - low) % 10

/-- `int(text, base)`, for a base from 2 to 36. -/
def Py.parseInt (text : String) (base : Nat) : Except Py.Error Int := do
  let cs := (Py.strip text fun c => Py.isSpace c && !(28 ≤ c.toNat && c.toNat < 32)).toList
  let mut digits := if cs.head? ∈ [some '+', some '-'] then cs.drop 1 else cs
  if (base, (digits.take 2).map Char.toLower) ∈ [(2, ['0', 'b']), (8, ['0', 'o']), (16, ['0', 'x'])] then
    digits := digits.drop (if digits[2]? = some '_' then 3 else 2)
  if "" ∈ Py.pieces (String.ofList digits) "_" then throw .valueError
  let mut n : Int := 0
  for c in digits.filter (· ≠ '_') do
    n := n * base + (← Py.orRaise ((Py.digitValue c).filter (· < base)) .valueError)
  return if cs.head? = some '-' then -n else n
