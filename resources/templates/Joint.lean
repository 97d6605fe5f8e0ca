import %root%.Harness
%imports%-- !benchmark @start imports
-- !benchmark @end imports

/-! To claim that some specs contradict each other, list them below, prove that nothing meets them together,
and prove the `sat_` theorem of each. Otherwise leave this file alone. -/

-- !benchmark @start global_aux
-- !benchmark @end global_aux

-- !solution @start def=joint_unsatisfiability kind=joint_unsat
-- specs=[<FILL: two or more specs, with commas between>]
-- !solution @end def=joint_unsatisfiability kind=joint_unsat

-- !benchmark @start proof_aux def=joint_unsatisfiability
-- !benchmark @end proof_aux def=joint_unsatisfiability

-- !benchmark @start claim def=joint_unsatisfiability kind=joint_unsat
-- joint_unsat spec_one spec_two by
-- !benchmark @end claim def=joint_unsatisfiability
-- !benchmark @start proof def=joint_unsatisfiability kind=joint_unsat
-- sorry
-- !benchmark @end proof def=joint_unsatisfiability
