import ColumnCodec.Impl.Runs
import ColumnCodec.Impl.Delta
import ColumnCodec.Impl.Varint

structure ColumnCodecBundle where
  compress : ColumnCodec.CompressSig
  expand : ColumnCodec.ExpandSig
  valueAt : ColumnCodec.ValueAtSig
  differences : ColumnCodec.DifferencesSig
  runningTotals : ColumnCodec.RunningTotalsSig
  zigzag : ColumnCodec.ZigzagSig
  unzigzag : ColumnCodec.UnzigzagSig
  writeVarint : ColumnCodec.WriteVarintSig
  readVarint : ColumnCodec.ReadVarintSig
