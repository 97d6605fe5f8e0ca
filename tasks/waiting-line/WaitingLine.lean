import WaitingLine.Bundle
import WaitingLine.Harness
import WaitingLine.Test
import WaitingLine.Impl.Queue
import WaitingLine.Spec.Queue
