"""A large package that only some users need, and that the window offers to install."""

import importlib.util
import sys
from dataclasses import dataclass
from pathlib import Path

from locuslab import folders
from locuslab.errors import StudyError


@dataclass(frozen=True)
class Extra:
    """An optional package. Call `require` before importing it."""

    title: str
    """What people call it, such as "OpenCASCADE"."""
    module: str
    """The top-level module that it provides."""
    requirement: str
    """What pip is asked for."""
    megabytes: int
    """About how much room it takes."""

    @property
    def folder(self) -> Path:
        """Where the window installs it."""
        return folders.home() / "extras" / f"{self.module}-{sys.implementation.cache_tag}"

    def require(self) -> None:
        """Make the module importable, or raise a `StudyError` on which opening a file offers to install it."""
        if self.folder.is_dir() and str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        if importlib.util.find_spec(self.module) is None:
            raise MissingExtra(self)


class MissingExtra(StudyError):
    """An `Extra` is not installed."""

    def __init__(self, extra: Extra, file: str = "") -> None:
        how = f'Open the file in the window, which offers to install it, or run: pip install "{extra.requirement}"'
        super().__init__(f"reading this needs {extra.title}, which is not installed. {how}", file=file)
        self.extra = extra

    def in_file(self, file: str) -> "MissingExtra":
        return MissingExtra(self.extra, self.file or file)
