"""The parts of the goal pane: what Lean knows at a place, as text whose every subterm can be explored."""
