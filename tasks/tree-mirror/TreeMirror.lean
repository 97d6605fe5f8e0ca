import TreeMirror.Impl.Trees
import TreeMirror.Bundle
import TreeMirror.Harness
import TreeMirror.Spec.Trees
import TreeMirror.Test
