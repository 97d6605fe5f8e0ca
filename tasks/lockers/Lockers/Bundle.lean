import Lockers.Impl.Hall

structure LockersBundle where
  create : Lockers.CreateSig
  isRented : Lockers.IsRentedSig
  rent : Lockers.RentSig
  release : Lockers.ReleaseSig
  vacancies : Lockers.VacanciesSig
