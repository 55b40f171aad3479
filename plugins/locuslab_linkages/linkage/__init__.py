"""The `linkage` problem type: any planar linkage, from a drawing that the pointer edits."""

from .problem import Linkage

__all__ = ["Linkage"]
