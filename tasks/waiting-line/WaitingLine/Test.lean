import WaitingLine.Impl.Queue

open Waiting in
#guard next (join (join ⟨[], []⟩ 1) 2) == some 1
