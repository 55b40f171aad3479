"""Open a study by its path, or an example by its name."""

import os
import re
from collections.abc import Generator
from importlib import resources
from pathlib import Path
from typing import Any

from locuslab.engine import Control
from locuslab.errors import StudyError, suggestion
from locuslab.host import registry
from locuslab.jobs import Job

from .files import read_text
from .importing import import_steps, importer_of
from .study import Study


def examples() -> dict[str, Path]:
    """Return the example files by name, the bundled ones first. A leading number in a file's name only orders them."""
    bundled = sorted(Path(str(resources.files("locuslab_resources") / "examples")).glob("*.toml"))
    found: dict[str, Path] = {}
    for path in [*bundled, *registry().examples]:
        found.setdefault(re.sub(r"^\d+-", "", path.stem).lower(), path)
    return found


def file_of(source: str) -> Path:
    """The file that a path names, or the example's of that name if there is no such file."""
    if not os.path.isfile(source) and source.lower() in examples():  # noqa: PTH113 (never raises)
        return examples()[source.lower()]
    return Path(source)


def load(path: str | os.PathLike[str]) -> Study:
    """Open a study file, a file that a plugin imports, or the example of that name if there is no such file.

    Raises `StudyError`, or `PluginError` if a plugin's code fails.
    """
    return load_job(path).run()


def load_job(path: str | os.PathLike[str]) -> Job[Study]:
    """Return the job that does what `load` does."""
    source = os.fspath(path)

    def work(control: Control) -> Generator[Any, None, Study]:
        file = file_of(source)
        try:
            if not source or not os.path.lexists(file):
                named = re.fullmatch(r"[\w-]+", source)
                cause = f"no such file or example{suggestion(source, examples())}" if named else "no such file"
                raise StudyError(cause)
            if importer := importer_of(file):
                return (yield from import_steps(importer, file, source, control))
            return Study.from_text(read_text(file), source, Path(os.path.realpath(file)).parent)
        except StudyError as error:
            raise error.in_file(source) from None

    return Job(work, f"Opening {Path(source).name}")
