"""The problem type whose answer is the curves on which some residuals vanish."""
