import WaitingLine.Harness

open Waiting in
/-- A newcomer is served last. -/
def spec_join_last (impl : RepoImpl) : Prop :=
  ∀ (queue : Queue) (item : Nat), (impl.waitingLine.join queue item).items = queue.items ++ [item]

open Waiting in
/-- Joining takes one step: nothing is moved to the front. -/
def spec_join_front (impl : RepoImpl) : Prop :=
  ∀ (queue : Queue) (item : Nat), (impl.waitingLine.join queue item).front = queue.front

open Waiting in
/-- Whoever has waited longest is next. -/
def spec_next_first (impl : RepoImpl) : Prop :=
  ∀ (queue : Queue), impl.waitingLine.next queue = queue.items.head?
