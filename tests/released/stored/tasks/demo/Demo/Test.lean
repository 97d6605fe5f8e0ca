import Demo.Impl.Core

open Demo

-- Examples of what the APIs return, written like this one.
#guard [1, 2].reverse == [2, 1]
