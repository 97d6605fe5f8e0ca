import Demo.Impl.Core

structure DemoBundle where
  double : DoubleSig
  trim : TrimSig
  idle : IdleSig
