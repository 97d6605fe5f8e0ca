import Parking.Impl.Core

open Parking

#guard fee 15 == 0
#guard fee 61 == 4
