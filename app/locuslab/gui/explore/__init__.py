"""The panel in which many designs of the open study are solved: a design map, the optimiser and sweeps."""
