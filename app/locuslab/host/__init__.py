"""Find, load and install plugins, and answer for what they do."""

from .faults import blame, blaming
from .registry import Plugin, Registry, registry

__all__ = ["Plugin", "Registry", "blame", "blaming", "registry"]
