"""The audit loop: from graded runs to findings, and from a finding to its fix."""
