"""The kinds of linkage that are searched, each as a construction in closed form."""

from .catalogue import FAMILIES, FOURBAR, GROUND, INPUT, TRACER, Family
from .plane import Planar

__all__ = ["FAMILIES", "FOURBAR", "GROUND", "INPUT", "TRACER", "Family", "Planar"]
