import WaitingLine.Spec.Queue

section

namespace Waiting

/-- A newcomer is served last. -/
theorem join_last (queue : Queue) (item : Nat) : (join queue item).items = queue.items ++ [item] := by
  simp [join, Queue.items]

/-- Joining takes one step: nothing is moved to the front. -/
theorem join_front (queue : Queue) (item : Nat) : (join queue item).front = queue.front := rfl

/-- Whoever has waited longest is next. -/
theorem next_first (queue : Queue) : next queue = queue.items.head? := by
  cases h : queue.front <;> simp [next, Queue.items, h]

end Waiting

end

theorem prove_join_last : spec_join_last canonical := by
  unfold spec_join_last
  first | exact @Waiting.join_last | (intros; apply Waiting.join_last <;> assumption)

theorem prove_join_front : spec_join_front canonical := by
  unfold spec_join_front
  first | exact @Waiting.join_front | (intros; apply Waiting.join_front <;> assumption)

theorem prove_next_first : spec_next_first canonical := by
  unfold spec_next_first
  first | exact @Waiting.next_first | (intros; apply Waiting.next_first <;> assumption)
