"""What every problem type is, what it may offer besides, and the checks on what it returns."""
