"""The hooks that a plugin module may implement. It registers under the entry point group `locuslab`."""

from collections.abc import Iterable
from pathlib import Path

import pluggy

from .importer import Importer
from .problem.base import Problem

PROJECT = "locuslab"

API_VERSION = 3
"""It rises when something is added. A plugin states the one that it needs as `LOCUSLAB_API`, or needs the first."""

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)
"""The decorator that marks a function of a plugin as one of LocusLab's hooks, such as `locuslab_problem_types`."""


@hookspec
def locuslab_problem_types() -> Iterable[Problem]:  # type: ignore[empty-body]
    """The problem types that this plugin adds."""


@hookspec
def locuslab_examples() -> Iterable[Path]:  # type: ignore[empty-body]
    """Study files for the gallery. Each is known by its file name without the extension."""


@hookspec
def locuslab_importers() -> Iterable[Importer]:  # type: ignore[empty-body]
    """Readers that open other programs' files as studies, of this plugin's problem types or of another's."""
