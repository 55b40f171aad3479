"""Open a study by its path, or an example by its name."""

import os
import re
from importlib import resources
from pathlib import Path

from locuslab.errors import StudyError, suggestion
from locuslab.host import registry

from .files import read_text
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
    """Open a study file, or the example of that name if there is no such file. Raises `StudyError`."""
    source = os.fspath(path)
    file = file_of(source)
    try:
        if not source or not os.path.lexists(file):
            named = re.fullmatch(r"[\w-]+", source)
            raise StudyError(f"no such file or example{suggestion(source, examples())}" if named else "no such file")
        return Study.from_text(read_text(file), source, Path(os.path.realpath(file)).parent)
    except StudyError as error:
        raise error.in_file(source) from None
