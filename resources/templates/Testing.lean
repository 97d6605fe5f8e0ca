%imports%
/-! Aids for testing this task. No solver sees them. Three kinds of name have a meaning:

- `def generator.SPEC.VARIABLE (n : Nat) : T` gives values for a variable whose premises are hard to meet by chance.
  Within one sample, all of a spec's generators get the same `n`.
- `def precondition.API (arguments) : Prop` says where the API's result matters. Elsewhere, mutants may differ.
- `def wrong.API.NAME : Signature` is an implementation that the specs should reject.
-/
