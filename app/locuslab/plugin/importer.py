"""Open another program's file as a study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from locuslab.jobs import Job


@dataclass(frozen=True, eq=False)
class Question:
    """A choice that a file leaves open. The window asks it, and elsewhere the `chosen` option stands."""

    prompt: str
    options: Sequence[str]
    chosen: int
    answer: Callable[[int], "Imported"]
    """Given an option's index, import the file that way. It runs on a background thread."""


@dataclass(frozen=True, eq=False)
class Imported:
    """What an `Importer` made of a file."""

    table: Mapping[str, Any]
    """The study as its own file would state it, with its `type`. Paths in it begin at the imported file's folder."""
    notes: Sequence[str] = ()
    """A sentence for each thing that was left out or assumed. They are shown as the study's warnings."""
    questions: Sequence[Question] = ()


@dataclass(frozen=True, eq=False)
class Importer:
    """A reader of another program's files, which a plugin offers through the hook `locuslab_importers`.

    `locuslab.load`, the command line, File > Open and a dropped file all use it. The file itself is never written to.
    """

    name: str
    """A lower-case word, by which messages name the importer."""
    title: str
    """What the Open dialog calls these files, such as "URDF robots"."""
    extensions: Sequence[str]
    """The endings of their names, in lower case and with the dot, such as [".urdf"]."""
    read: Callable[[Path], Imported | Job[Imported]]
    """Read a file, or return the `Job` that does. Raise `StudyError` with the cause if the file will not do."""
    recognises: Callable[[Path], bool] = lambda path: True
    """Say whether a file with one of the extensions is this importer's. It matters for a common one, such as .xml."""
