"""Follow one curve from a seed, by pseudo-arclength continuation or by an ODE, and find exact points on it."""
