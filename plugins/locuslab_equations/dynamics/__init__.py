"""Differential equations: the stability of their steady states, and their bifurcations in one parameter or two."""
