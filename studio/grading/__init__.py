"""Judge a submission, and read what graded runs say."""
