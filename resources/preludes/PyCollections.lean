-- Python's lists, sets and dicts.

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
