import WaitingLine.Impl.Queue

structure WaitingLineBundle where
  join : Waiting.JoinSig
  next : Waiting.NextSig
