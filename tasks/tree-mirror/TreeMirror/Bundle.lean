import TreeMirror.Impl.Trees

structure TreeMirrorBundle where
  labels : TreeMirror.LabelsSig
  mirror : TreeMirror.MirrorSig
