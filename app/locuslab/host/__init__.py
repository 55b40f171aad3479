"""Find and load plugins, and answer for what they do."""

from .faults import blame, blaming
from .registry import Registry, registry

__all__ = ["Registry", "blame", "blaming", "registry"]
