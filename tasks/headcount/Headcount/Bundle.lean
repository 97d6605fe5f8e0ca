import Headcount.Impl.Headcount

structure HeadcountBundle where
  after : Headcount.AfterSig
  afterAll : Headcount.AfterAllSig
