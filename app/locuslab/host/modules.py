"""Import a plugin afresh, without letting it stand in for any of the app's own modules."""

import importlib
import importlib.machinery
import re
import site
import sys
import types
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

from locuslab.plugin.hooks import PROJECT

from . import store

_ADDED: list[Path] = []  # to Python's path


def app_path() -> list[str]:
    """Python's path without the plugins' own folders."""
    own = (store.folder().absolute(), *_ADDED)
    return [each for each in sys.path if each and not any(Path(each).absolute().is_relative_to(one) for one in own)]


def roots_of(entries: Iterable[metadata.EntryPoint]) -> list[str]:
    """Return the top-level modules that some entry points name."""
    return [re.split(r"[.:\s]", entry.value.strip())[0] for entry in entries]


def load(entries: Sequence[metadata.EntryPoint]) -> list[object]:
    """Import the modules that a plugin's entry points name."""
    return [entry.load() for entry in entries]


def load_from(folder: Path, entries: Sequence[metadata.EntryPoint]) -> list[object]:
    """Import a plugin from its folder.

    That goes last on the path, so that nothing in it replaces one of the app's packages.
    """
    if not entries:
        raise ImportError(f"it has no entry point in the group '{PROJECT}', so it is not a LocusLab plugin")
    if folder not in _ADDED:
        _ADDED.append(folder)
    site.addsitedir(str(folder))
    importlib.invalidate_caches()
    roots = roots_of(entries)
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) if name.partition(".")[0] in roots else None
        if file and any(Path(file).is_relative_to(each) for each in _ADDED) and not is_native(file):
            del sys.modules[name]
    for root in roots:
        spec = importlib.machinery.PathFinder.find_spec(root, [str(folder)])
        rival = importlib.machinery.PathFinder.find_spec(root, app_path())
        if (
            spec
            and spec.origin
            and (root in sys.stdlib_module_names or (rival and rival.origin not in (None, spec.origin)))
        ):
            raise ImportError(f"its module '{root}' has the name of one that LocusLab has already")
    return load(entries)


def is_native(file: str) -> bool:
    """Return whether a module's file is compiled code, which a process cannot unload."""
    return file.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))


def load_file(module: str, path: Path, code: bytes | None) -> list[object]:
    """Import a single-file plugin without cached bytecode, which would miss an edit within the same second."""
    made = sys.modules[module] = types.ModuleType(module)
    made.__file__ = str(path)
    exec(compile(path.read_bytes() if code is None else code, path, "exec"), vars(made))
    return [made]
