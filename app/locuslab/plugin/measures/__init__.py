"""The quantities that a user defines by formula, in the `[measures]` of a study."""
