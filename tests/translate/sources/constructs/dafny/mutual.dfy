// Types and functions that are defined by each other.

//= isEven 10 && isOdd 7 && !isOdd 0
function IsEven(n: nat): bool ensures IsEven(n) == (n % 2 == 0) { n == 0 || IsOdd(n - 1) }
function IsOdd(n: nat): bool { n != 0 && IsEven(n - 1) }

newtype Weight = w: int | 0 <= w < 100
datatype Crate = Crate(weight: Weight, inside: Stack)
datatype Stack = Floor | On(top: Crate, below: Stack)

//= load (.on ⟨3, .on ⟨4, .floor⟩ .floor⟩ (.on ⟨5, .floor⟩ .floor)) = 12
function Gross(c: Crate): int { c.weight as int + Load(c.inside) }
function Load(s: Stack): int { if s.Floor? then 0 else Gross(s.top) + Load(s.below) }
//= isStack (.on ⟨3, .on ⟨99, .floor⟩ .floor⟩ .floor) && !isStack (.on ⟨3, .on ⟨100, .floor⟩ .floor⟩ .floor)
//: spec_never_negative := ∀ (s : Stack), isStack s → load s ≥ 0
lemma NeverNegative(s: Stack) ensures Load(s) >= 0 {}

// Through an alias, a sequence, a tuple and another generic type.
datatype Labelled<T> = Labelled(tag: Weight, item: T)
type Entries = seq<(string, Labelled<Node>)>
datatype Folder = Folder(entries: Entries)
datatype Node = File(bytes: nat) | Directory(folder: Folder)

function Total<T>(items: seq<T>, f: T --> nat): nat requires forall x | x in items :: f.requires(x) {
  if items == [] then 0 else f(items[0]) + Total(items[1..], f)
}
//= used (.directory ⟨[([], ⟨0, .file 2⟩), ([], ⟨0, .directory ⟨[([], ⟨0, .file 5⟩)]⟩⟩)]⟩) = 7
function Used(n: Node): nat { match n case File(bytes) => bytes case Directory(f) => UsedBy(f.entries) }
function UsedBy(es: Entries): nat { if es == [] then 0 else Used(es[0].1.item) + UsedBy(es[1..]) }
//= isNode (.directory ⟨[([], ⟨9, .file 2⟩)]⟩) && !isNode (.directory ⟨[([], ⟨-1, .file 2⟩)]⟩)
lemma FilesCount(n: Node) ensures n.File? ==> Used(n) == n.bytes {}

// A loop calls the other, and a shorter `decreases` is the greater.
//= countFiles (.directory ⟨[([], ⟨0, .file 2⟩), ([], ⟨0, .directory ⟨[([], ⟨0, .file 5⟩)]⟩⟩)]⟩) = 2
method CountFiles(n: Node) returns (count: nat) decreases n {
  if n.File? { return 1; }
  count := CountInside(n);
}
method CountInside(n: Node) returns (count: nat) requires n.Directory? decreases n, 0 {
  count := 0;
  for i := 0 to |n.folder.entries| {
    var more := CountFiles(n.folder.entries[i].1.item);
    count := count + more;
  }
}

// One function, which calls itself inside a function value.
datatype Rose = Rose(children: seq<Rose>)
//= roses ⟨[⟨[]⟩, ⟨[⟨[]⟩]⟩]⟩ = 4
function Roses(r: Rose): nat { 1 + Total(r.children, child requires child in r.children => Roses(child)) }

// A measure may fall from 0 to below it.
//= ping 0 = 2 && ping 3 = 5 && ping (-4) = 0
function Ping(n: int): int decreases n, 1 { if n < 0 then 0 else Pong(n) }
function Pong(n: int): int requires n >= 0 decreases n, 0 { if n == 0 then 2 + Ping(-7) else 1 + Ping(n - 1) }

datatype Tree<A> = Tree(value: A, forest: Forest<A>)
datatype Forest<B> = Bare | Grown(tree: Tree<B>, others: Forest<B>)
//= inTree 2 ⟨1, .grown ⟨2, .bare⟩ .bare⟩ && !inTree 3 ⟨1, .grown ⟨2, .bare⟩ .bare⟩
predicate InTree<A(==)>(x: A, t: Tree<A>) { t.value == x || InForest(x, t.forest) }
predicate InForest<B(==)>(x: B, f: Forest<B>) { f.Grown? && (InTree(x, f.tree) || InForest(x, f.others)) }

// One of them cannot be computed, so neither can.
//: spec_starts_winning := wins 0 ∨ true
ghost predicate Wins(n: nat) decreases n, 1 { exists k: int :: k * k == n && Loses(n) }
ghost predicate Loses(n: nat) decreases n, 0 { n == 0 || !Wins(n - 1) }
lemma StartsWinning() ensures Wins(0) || true {}

//! Uneven: different type parameters
//! Plain: different type parameters
datatype Uneven<T> = Nothing | Uneven(item: T, plain: Plain)
datatype Plain = Plain(inner: Uneven<int>)

// Dafny rejects this, and it must cost no more than its own items.
//! Circular: defined by each other
//! Round: defined by each other
type Round = n: int | Circular(n)
predicate Circular(n: Round) { true }
