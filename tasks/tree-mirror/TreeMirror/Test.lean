import TreeMirror.Impl.Trees

open TreeMirror

#guard labels Nat (mirror Nat (.fork (.fork .leaf 1 .leaf) 2 .leaf)) == [2, 1]
