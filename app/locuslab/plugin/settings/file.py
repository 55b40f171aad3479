"""The setting that names a file of the user's."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .single import Reading, Setting, Text


@dataclass(frozen=True)
class File(Setting):
    """A file's path from the study's folder, read as a `Path`, or as None if it is empty. The file is not opened.

    The path follows the study to another folder, and no export replaces the file.
    """

    extensions: Sequence[str] = field(default=(), kw_only=True)
    """The endings, such as ".png", of the files that the form offers."""

    def read(self, stored: Any, reading: Reading) -> Any:
        text = Text("", 4096).read(stored, reading)
        return (reading.folder or Path()) / _portable(text) if text.strip() else None

    def moved(self, stored: str, old: Path | None, new: Path | None) -> str:
        """Return the path by which a study in the folder `new` names the file that one in `old` names as `stored`.

        If `new` is None, that is the file's whole path.
        """
        if old == new or not stored.strip() or "\n" in stored:
            return stored
        try:
            named = (old or Path()) / _portable(stored)
            file = Path(os.path.realpath(named.parent), named.name)  # ".." leads out of a folder's real place
            return Path(os.path.relpath(file, os.path.realpath(new)) if new else file).as_posix()
        except ValueError:  # it is on another drive, or is no path
            return named.absolute().as_posix()


def _portable(path: str) -> str:
    return os.path.expanduser(path.strip().replace("\\", "/"))  # noqa: PTH111 (never raises)
