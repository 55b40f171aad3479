"""Find every branch by interval branch and prune, and audit the traced branches against what was proved."""
