"""The user's plugin folder, and what is remembered about the plugins in it."""

import itertools
import json
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from locuslab import folders
from locuslab.writing import write_atomically

_OLD = ".old-"
_OURS = ".installed"  # in a folder that LocusLab made, and so may delete


def folder() -> Path:
    """Return the user's plugin folder, which may not exist yet.

    It holds single files, and a folder for each installed plugin.
    """
    return folders.home() / "plugins"


def removed() -> Path:
    """Return the folder that keeps a user's own plugin once it is removed or replaced: it may be the only copy."""
    return folder() / "removed"


def _file() -> Path:
    return folders.home() / "plugins.json"


def notes(name: str) -> dict[str, Any]:
    """Whether a plugin is `disabled`, the `types` that it then had, and the `spec` from which it was installed."""
    return _all_notes().get(name, {})


def _all_notes() -> dict[str, dict[str, Any]]:
    try:
        stored = json.loads(_file().read_bytes())
        return {name: each for name, each in stored.items() if isinstance(each, dict)}
    except (OSError, ValueError, AttributeError, RecursionError):
        return {}


def note(name: str, **changes: Any) -> None:
    """Store notes about a plugin. A value of None takes a note out. Raises `OSError`."""
    stored = _all_notes()
    stored[name] = {key: value for key, value in (stored.get(name, {}) | changes).items() if value is not None}
    _file().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(_file(), json.dumps({name: each for name, each in stored.items() if each}, indent=2).encode())


def put(staged: Path, place: Path) -> None:
    """Move a folder or a file into place, replacing any that is there.

    After an `OSError` the old one is still there.
    """
    if staged.is_dir():
        (staged / _OURS).touch()
    if place.exists() and not (place / _OURS).exists():
        kept = _keep(place)
        try:
            staged.rename(place)
        except OSError:
            kept.rename(place)
            raise
        return
    if place.exists():
        place.rename(place.with_name(_OLD + place.name))
    try:
        staged.rename(place)
    finally:
        finish_swaps()


def finish_swaps() -> None:
    """Tidy up after a replacement that was cut short: keep the new folder if it is in place, and otherwise the old."""
    with suppress(OSError):
        for old in folder().glob(f"{_OLD}*"):
            place = old.with_name(old.name.removeprefix(_OLD))
            if place.exists():
                _delete(old)
            else:
                old.rename(place)


def take_out(place: Path) -> Path | None:
    """Delete an installed folder, or move anything else aside and return where it is kept. Raises `OSError`."""
    if place.is_symlink() or not (place / _OURS).exists():
        return _keep(place)
    _delete(place)
    return None


def _delete(place: Path) -> None:
    """Delete a folder by first renaming it, so that no half of it is left under its name."""
    shutil.rmtree(place.rename(place.with_name(f".work-{secrets.token_hex(4)}")), ignore_errors=True)


def _keep(place: Path) -> Path:
    removed().mkdir(exist_ok=True)
    names = itertools.chain([place.name], (f"{place.stem}-{number}{place.suffix}" for number in itertools.count(2)))
    return place.rename(next(removed() / name for name in names if not (removed() / name).exists()))
