/-- What Python raises. The last three mark where the Lean stops following it. -/
inductive Py.Error where
  | valueError | typeError | indexError | keyError | zeroDivisionError | assertionError
  | other (name : String)
  | outOfFuel | notAnInteger | outOfRange
  deriving DecidableEq, Repr
deriving instance DecidableEq for Except

/-- The value, where Python would raise `error` without one. -/
def Py.orRaise {α : Type} (value : Option α) (error : Py.Error) : Except Py.Error α :=
  match value with
  | some x => pure x
  | none => throw error

/-- More steps than any machine will take, and more still for larger values. -/
def Py.fuel (sizes : List Nat) : Nat := (sizes.sum + 2 ^ 30) ^ 2

/-- `range(start, stop)` -/
def Py.range (start stop : Int) : List Int :=
  (List.range (stop - start).toNat).map fun (offset : Nat) => start + offset

/-- `len(range(start, stop, step))`, for a step that is not 0. -/
def Py.rangeLength (start stop step : Int) : Nat :=
  (((if 0 < step then stop - start else start - stop) + step.natAbs - 1) / step.natAbs).toNat

/-- `range(start, stop, step)`, for a step that is not 0. -/
def Py.rangeBy (start stop step : Int) : List Int :=
  (List.range (Py.rangeLength start stop step)).map fun (count : Nat) => start + count * step

/-- `enumerate(xs, start)` -/
def Py.enumerate {α : Type} : List α → Int → List (Int × α)
  | [], _ => []
  | x :: rest, start => (start, x) :: enumerate rest (start + 1)

/-- A step of a range or a slice. -/
def Py.step (n : Int) : Except Py.Error Int := if n = 0 then throw .valueError else pure n

/-- The count of a shift, or the operand of a root or a factorial. -/
def Py.natural (n : Int) : Except Py.Error Int := if n < 0 then throw .valueError else pure n

/-- `a // b`, which rounds down. -/
def Py.div (a b : Int) : Except Py.Error Int := if b = 0 then throw .zeroDivisionError else pure (a.fdiv b)

/-- `a % b`, which has the sign of `b`. -/
def Py.mod (a b : Int) : Except Py.Error Int := if b = 0 then throw .zeroDivisionError else pure (a.fmod b)

/-- `a ** b`. For a negative `b`, Python gives a float. -/
def Py.pow (a b : Int) : Except Py.Error Int :=
  if 0 ≤ b then pure (a ^ b.toNat) else throw (if a = 0 then .zeroDivisionError else .notAnInteger)

/-- An `x` and a `y` with `a * x + b * y = gcd a b`. -/
def Py.bezout (a b : Nat) : Int × Int :=
  if b = 0 then (1, 0) else let (x, y) := bezout b (a % b); (y, x - (a / b : Nat) * y)
termination_by b
decreasing_by exact Nat.mod_lt _ (by omega)

/-- `pow(a, b, modulus)` -/
def Py.powMod (a b modulus : Int) : Except Py.Error Int := do
  if modulus = 0 ∨ (b < 0 ∧ a.gcd modulus ≠ 1) then throw .valueError
  let mut result := (1 : Int).fmod modulus
  let mut base := if b < 0 then (Py.bezout (a % modulus).toNat modulus.natAbs).1 else a
  for bit in List.range (b.natAbs.log2 + 1) do
    if b.natAbs.testBit bit then result := (result * base).fmod modulus
    base := (base * base).fmod modulus
  return result

/-- `a & b`, in two's complement. -/
def Py.and : Int → Int → Int
  | .ofNat a, .ofNat b => .ofNat (a &&& b)
  | .ofNat a, .negSucc b | .negSucc b, .ofNat a => .ofNat (a ^^^ (a &&& b))
  | .negSucc a, .negSucc b => .negSucc (a ||| b)

/-- `a | b` -/
def Py.or (a b : Int) : Int := a + b - Py.and a b

/-- `a ^ b` -/
def Py.xor (a b : Int) : Int := a + b - 2 * Py.and a b

/-- `n.bit_length()` -/
def Py.bitLength (n : Int) : Int := if n = 0 then 0 else n.natAbs.log2 + 1

/-- `math.factorial` -/
def Py.factorial : Nat → Int
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

/-- `math.comb` -/
def Py.choose (n k : Nat) : Int := if n < k then 0 else Py.factorial n / (Py.factorial k * Py.factorial (n - k))

/-- `int(math.sqrt(n))`, as far as a float is exact. Python raises `negative` below 0. -/
def Py.floorSqrt (n : Int) (negative : Py.Error) : Except Py.Error Int :=
  if n < 0 then throw negative else if 2 ^ 52 ≤ n then throw .outOfRange else pure (Nat.sqrt n.toNat)

/-- `math.ceil(math.sqrt(n))` -/
def Py.ceilSqrt (n : Int) (negative : Py.Error) : Except Py.Error Int :=
  (Py.floorSqrt n negative).map fun root => if root * root = n then root else root + 1

/-- `a / b` and then a rounding, as far as a float is exact. -/
def Py.quotient (rounded : Int → Int → Int) (a b : Int) : Except Py.Error Int :=
  if b = 0 then throw .zeroDivisionError
  else if 2 ^ 53 ≤ max a.natAbs b.natAbs then throw .outOfRange else pure (rounded a b)

/-- `int(math.log2(n))` or `int(math.log10(n))`, as far as a float is exact. -/
def Py.floorLog (n : Int) (base : Nat) : Except Py.Error Int :=
  if n ≤ 0 then throw .valueError
  else if 2 ^ 40 ≤ n then throw .outOfRange else pure ((Nat.toDigits base n.toNat).length - 1)

/-- `zip(items, items)`, for one iterator. -/
def Py.paired {α : Type} : List α → List (α × α)
  | first :: second :: rest => (first, second) :: paired rest
  | _ => []

/-- The position that an index means. A negative one counts from the end. -/
def Py.position (length : Nat) (i : Int) : Except Py.Error Nat :=
  if i < -length ∨ length ≤ i then throw .indexError else pure (if i < 0 then i + length else i).toNat

/-- `xs[i]` -/
def Py.get {α : Type} (xs : List α) (i : Int) : Except Py.Error α := do
  Py.orRaise xs[← Py.position xs.length i]? .indexError

/-- `xs[i] = x` -/
def Py.set {α : Type} (xs : List α) (i : Int) (x : α) : Except Py.Error (List α) := do
  return xs.set (← Py.position xs.length i) x

/-- `del xs[i]` -/
def Py.delete {α : Type} (xs : List α) (i : Int) : Except Py.Error (List α) := do
  return xs.eraseIdx (← Py.position xs.length i)

/-- The position that the end of a slice means. -/
def Py.clamp (length : Nat) (i : Int) : Nat := if i < 0 then (i + length).toNat else min i.toNat length

/-- `xs[:stop]` -/
def Py.take {α : Type} (xs : List α) (stop : Int) : List α := xs.take (Py.clamp xs.length stop)

/-- `xs[start:]` -/
def Py.drop {α : Type} (xs : List α) (start : Int) : List α := xs.drop (Py.clamp xs.length start)

/-- `xs[start:stop]` -/
def Py.slice {α : Type} (xs : List α) (start stop : Int) : List α := (Py.take xs stop).drop (Py.clamp xs.length start)

/-- `xs[start:stop:step]`, for a step that is not 0. -/
def Py.sliceBy {α : Type} (xs : List α) (start stop : Option Int) (step : Int) : List α :=
  let (low, high) : Int × Int := if step < 0 then (-1, xs.length - 1) else (0, xs.length)
  let clamped (i : Int) := max low (min high (if i < 0 then i + xs.length else i))
  let (first, last) := if step < 0 then (high, low) else (low, high)
  (Py.rangeBy (start.elim first clamped) (stop.elim last clamped) step).filterMap (xs[·.toNat]?)

/-- `xs[start:stop] = new` -/
def Py.splice {α : Type} (xs : List α) (start stop : Int) (new : List α) : List α :=
  Py.take xs start ++ new ++ xs.drop (max (Py.clamp xs.length start) (Py.clamp xs.length stop))

/-- `xs[start:stop:step] = new` -/
def Py.scatter {α : Type} (xs : List α) (start stop : Option Int) (step : Int) (new : List α) : Except Py.Error (List α) :=
  let places := Py.sliceBy (List.range xs.length) start stop step
  if step = 1 then pure (Py.splice xs (start.getD 0) (stop.getD xs.length) new)
  else if step = 0 ∨ places.length ≠ new.length then throw .valueError
  else pure ((places.zip new).foldl (fun xs (place, x) => xs.set place x) xs)

/-- `xs * count` -/
def Py.repeated {α : Type} (xs : List α) (count : Int) : List α := (List.replicate count.toNat xs).flatten

/-- `xs.index(x)` -/
def Py.index {α : Type} [DecidableEq α] (xs : List α) (x : α) : Except Py.Error Int :=
  if x ∈ xs then pure (xs.idxOf x) else throw .valueError

/-- `xs.remove(x)` -/
def Py.remove {α : Type} [DecidableEq α] (xs : List α) (x : α) (error : Py.Error) : Except Py.Error (List α) :=
  if x ∈ xs then pure (xs.erase x) else throw error

/-- The list that is unpacked into `count` variables. -/
def Py.exactly {α : Type} (xs : List α) (count : Nat) : Except Py.Error (List α) :=
  if xs.length = count then pure xs else throw .valueError

/-- `a < b`, for tuples too. -/
def Py.less {α : Type} [Ord α] (a b : α) : Bool := (compare a b).isLT
instance {α β : Type} [Ord α] [Ord β] : Ord (α × β) := lexOrd

/-- `sorted(xs, key=key)`, which keeps equal items in their order. -/
def Py.sortedBy {α κ : Type} [Ord κ] (xs : List α) (key : α → κ) : List α := xs.foldr insert []
where
  insert (x : α) : List α → List α
    | [] => [x]
    | y :: rest => if Py.less (key y) (key x) then y :: insert x rest else x :: y :: rest

/-- `sorted(xs)` -/
def Py.sorted {α : Type} [Ord α] (xs : List α) : List α := Py.sortedBy xs id

/-- The first item with the least key. -/
def Py.minBy {α κ : Type} [Ord κ] : List α → (α → κ) → Option α
  | [], _ => none
  | x :: rest, key => some (rest.foldl (fun best y => if Py.less (key y) (key best) then y else best) x)

/-- The first item with the greatest key. -/
def Py.maxBy {α κ : Type} [Ord κ] : List α → (α → κ) → Option α
  | [], _ => none
  | x :: rest, key => some (rest.foldl (fun best y => if Py.less (key best) (key y) then y else best) x)

/-- `zip(*rows)` -/
def Py.transpose {α : Type} (rows : List (List α)) : List (List α) :=
  (List.range ((rows.map List.length).min?.getD 0)).map fun column => rows.filterMap (·[column]?)

/-- `itertools.combinations` -/
def Py.combinations {α : Type} : List α → Nat → List (List α)
  | _, 0 => [[]]
  | [], _ + 1 => []
  | x :: rest, count + 1 => (combinations rest count).map (x :: ·) ++ combinations rest (count + 1)

/-- `itertools.permutations` -/
def Py.permutations {α : Type} (xs : List α) : Nat → List (List α)
  | 0 => [[]]
  | count + 1 => xs.zipIdx.flatMap fun (x, i) => (permutations (xs.eraseIdx i) count).map (x :: ·)

/-- `itertools.product(xs, repeat=count)` -/
def Py.tuples {α : Type} (xs : List α) : Nat → List (List α)
  | 0 => [[]]
  | count + 1 => xs.flatMap fun x => (tuples xs count).map (x :: ·)

/-- `s.add(x)`. A set is a list without repeats, whose order means nothing. -/
def Py.add {α : Type} [DecidableEq α] (s : List α) (x : α) : List α := if x ∈ s then s else s ++ [x]

/-- `a <= b` for sets. -/
def Py.subset {α : Type} [DecidableEq α] (a b : List α) : Bool := a.all (· ∈ b)

/-- `a == b` for sets and dicts. -/
def Py.same {α : Type} [DecidableEq α] (a b : List α) : Bool := Py.subset a b && Py.subset b a

/-- `d[key]`. A dict is a list of its items, in the order in which their keys came. -/
def Py.lookup {κ ν : Type} [DecidableEq κ] (d : List (κ × ν)) (key : κ) : Except Py.Error ν :=
  Py.orRaise (d.lookup key) .keyError

/-- `d[key] = value` -/
def Py.store {κ ν : Type} [DecidableEq κ] : List (κ × ν) → κ → ν → List (κ × ν)
  | [], key, value => [(key, value)]
  | item :: rest, key, value => if item.1 = key then (key, value) :: rest else item :: store rest key value

/-- `d.update(items)` -/
def Py.update {κ ν : Type} [DecidableEq κ] (d items : List (κ × ν)) : List (κ × ν) :=
  items.foldl (fun d item => Py.store d item.1 item.2) d

/-- `d.move_to_end(key, last)` -/
def Py.moveToEnd {κ ν : Type} [DecidableEq κ] (d : List (κ × ν)) (key : κ) (last : Bool) : Except Py.Error (List (κ × ν)) :=
  (Py.lookup d key).map fun value =>
    if last then d.filter (·.1 ≠ key) ++ [(key, value)] else (key, value) :: d.filter (·.1 ≠ key)

/-- `collections.Counter(xs)` -/
def Py.counts {α : Type} [DecidableEq α] (xs : List α) : List (α × Int) := xs.eraseDups.map fun x => (x, xs.count x)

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

/-- Stands for a value whose type could not be told. Put a type of your own in its place. -/
inductive Py.Value where
  | unknown
  deriving DecidableEq, Inhabited, Repr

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
