"""Where plugins come from."""

import re
import tomllib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from pathlib import Path

from locuslab.errors import StudyError
from locuslab.plugin.hooks import PROJECT

from . import store
from .modules import app_path, load, load_file, load_from, roots_of

BUNDLED, ENVIRONMENT, INSTALLED, FILE = "bundled", "environment", "installed", "file"


@dataclass(frozen=True)
class Source:
    """Where one plugin is, and how to load it."""

    name: str
    origin: str
    load: Callable[[], Sequence[object]]
    """A function that imports the plugin afresh, and returns the modules that implement hooks."""
    version: str = ""
    place: Path | None = None
    """The plugin's file or folder, if it has one of its own."""
    roots: Sequence[str] = ()
    """The top-level modules that are the plugin's own code."""
    fingerprint: Hashable = None
    """A value that changes when the plugin's code does."""
    project: Path | None = None
    """The author's own file or folder, if the plugin is only being tried out."""


def name_of(distribution: str) -> str:
    """Return a plugin's name: that of its package or file, less the customary prefix."""
    return re.sub(r"[-_.\s]+", "-", distribution.strip()).lower().removeprefix(f"{PROJECT}-")


def sources() -> list[Source]:
    """Find every plugin. The bundled ones come first, so that no other can take their names."""
    folder = store.folder()
    store.finish_swaps()
    found = [
        *_in_environment(),
        *(of_packages(each) for each in _listed(folder, Path.is_dir) if each != store.removed()),
    ]
    found += map(of_file, _listed(folder, lambda path: path.suffix.lower() == ".py" and path.is_file()))
    return sorted(found, key=lambda source: source.origin != BUNDLED)


def _listed(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    try:
        found = (path for path in folder.iterdir() if not path.name.startswith((".", "_")) and wanted(path))
        return sorted(found, key=lambda path: path.stem)  # an original comes before its copies
    except OSError:
        return []


def _entries(distribution: metadata.Distribution) -> list[metadata.EntryPoint]:
    try:
        return [*distribution.entry_points.select(group=PROJECT)]
    except (OSError, ValueError, TypeError):  # its list is damaged
        return []


def _in_environment() -> Iterator[Source]:
    seen = set()
    for distribution in metadata.distributions(path=app_path()):
        if not (entries := _entries(distribution)) or distribution.name in seen:
            continue
        seen.add(distribution.name)
        version = distribution.version
        if distribution.name == PROJECT:
            yield from (
                Source(re.sub(r"^\d+-", "", each.name), BUNDLED, partial(load, [each]), version) for each in entries
            )
        else:
            yield Source(
                name_of(distribution.name), ENVIRONMENT, partial(load, entries), version, None, roots_of(entries)
            )


def of_packages(folder: Path, name: str = "") -> Source:
    """Return the source for a folder into which a plugin was installed with its dependencies."""
    name = name or folder.name
    own = [each for each in metadata.distributions(path=[str(folder)]) if name_of(each.name or "") == name]
    entries, version = (_entries(own[0]), own[0].version) if own else ([], "")
    importer = partial(load_from, folder, entries)
    return Source(name, INSTALLED, importer, version, folder, roots_of(entries), folder.stat().st_ino)


def of_file(path: Path) -> Source:
    """Return the source for a plugin that is a single Python file."""
    module = f"{PROJECT}_file_{re.sub(r'[^0-9a-z]', '_', name_of(path.stem))}"
    try:
        code = path.read_bytes()
    except OSError:
        code = None

    return Source(name_of(path.stem), FILE, partial(load_file, module, path, code), "", path, [module], code)


def of_project(path: Path) -> Source:
    """A plugin as its author has it, not installed: a file, or a folder with a pyproject.toml. Raises `StudyError`."""
    if path.is_file() and path.suffix.lower() == ".py":
        return replace(of_file(path.absolute()), project=path.absolute())
    try:
        project = tomllib.loads((path / "pyproject.toml").read_text("utf-8-sig"))["project"]
        declared = project["entry-points"][PROJECT]
        entries = [metadata.EntryPoint(key, value, PROJECT) for key, value in declared.items()]
        name, roots = name_of(project["name"]), roots_of(entries)
    except OSError:
        cause = (
            "is neither a .py file nor a folder with a pyproject.toml" if path.exists() else "no such file or folder"
        )
        raise StudyError(cause, file=str(path)) from None
    except (ValueError, KeyError, TypeError, AttributeError, AssertionError) as error:
        cause = (
            f"needs a name and [project.entry-points.{PROJECT}]" if not isinstance(error, ValueError) else str(error)
        )
        raise StudyError(cause, file=str(path / "pyproject.toml")) from None
    folder = (path / "src" if (path / "src").is_dir() else path).absolute()
    importer, version = partial(load_from, folder, entries), str(project.get("version", ""))
    return Source(name, INSTALLED, importer, version, folder, roots, project=path.absolute())
