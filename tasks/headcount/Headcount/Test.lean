import Headcount.Impl.Headcount

open Headcount

#guard afterAll 0 [.enter 3, .leave 1] == 2
#guard after 2 (.leave 5) == 0
