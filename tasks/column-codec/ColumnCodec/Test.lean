import ColumnCodec.Impl.Runs
import ColumnCodec.Impl.Delta
import ColumnCodec.Impl.Varint

open ColumnCodec

#guard compress [7, 7, 7, -1, 7] == [⟨7, 3⟩, ⟨-1, 1⟩, ⟨7, 1⟩]
#guard expand [⟨4, 2⟩, ⟨9, 0⟩, ⟨5, 1⟩] == [4, 4, 5]
#guard valueAt [⟨4, 2⟩, ⟨5, 1⟩] 2 == some 5
#guard differences [100, 103, 101] == [100, 3, -2]
#guard runningTotals [100, 3, -2] == [100, 103, 101]
#guard [0, -1, 1, -2].map zigzag == [0, 1, 2, 3]
#guard unzigzag 5 == -3
#guard writeVarint 300 == [172, 2]
#guard readVarint [172, 2, 9] == some (300, [9])
#guard readVarint [172] == none
