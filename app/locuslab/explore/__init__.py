"""Solve many designs of one study, whatever its problem type: design maps, optimising and sweeps.

A *design* is the study with other values for a few settings, and a *score* a number by which designs are compared.
"""

from .sweeping import SweepTable, sweep

__all__ = ["SweepTable", "sweep"]
