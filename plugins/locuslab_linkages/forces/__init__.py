"""The forces in a machine that moves as its inputs prescribe: inverse dynamics, with friction."""
