import Parking.Impl.Core

structure ParkingBundle where
  fee : Parking.FeeSig
