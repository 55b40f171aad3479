"""Install, update, enable, disable and remove plugins. None of these loads one: reload the registry afterwards."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError, excerpt
from locuslab.writing import write_atomically

from . import children, crashes, store
from .children import Log
from .registry import Plugin, registry
from .sources import BUNDLED, INSTALLED, is_native, name_of

TRUST = (
    "A plugin is a program that runs with your rights: it can read and change your files. "
    "Install only those that you trust."
)

_LONGEST_LOAD = 120  # seconds
_GIT = re.compile(
    r"(ssh|git)://|\w+://.*\.git/?([@#].*)?$|https://(github\.com|gitlab\.com|codeberg\.org)/[^/]+/[^/.]+/?$"
)


def _spec_of(text: str) -> str:
    """As pip takes it, and with a whole path, so that it still means the same for an update."""
    from packaging.requirements import InvalidRequirement, Requirement

    text = text.strip().strip("\"'")
    path = Path(text).expanduser() if not text.startswith("~") or text.startswith("~/") else Path(text)
    if text and len(text) < 1000 and "\0" not in text and "://" not in text and _exists(path):
        if path.is_dir() and not any((path / name).is_file() for name in ("pyproject.toml", "setup.py")):
            raise StudyError("this folder has no pyproject.toml, so it is not a package", file=text)
        return str(path.resolve())
    if found := re.fullmatch(r"(\w+@[\w.-]+):(?!//)(.+)", text):
        return f"git+ssh://{found[1]}/{found[2]}"
    if re.match(r"\w[\w+]*://", text):
        return f"git+{text}" if _GIT.match(text) else text
    if re.search(r"[/\\]|\.(py|whl|zip|tar\.gz)$", text) and " @ " not in text:
        raise StudyError("no such file or folder", file=text)
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise StudyError(f"{excerpt(text)} is no folder, wheel, .py file, git URL or package name") from None


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


@contextmanager
def _workshop() -> Iterator[Path]:
    """An empty folder beside the plugins, for one process at a time."""
    from filelock import FileLock, Timeout

    store.folder().mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(store.folder() / ".lock").acquire(timeout=0)
    except Timeout:
        raise PluginError("Another LocusLab is installing a plugin. Try again when that is done.") from None
    with lock:
        for left in store.folder().glob(".work-*"):
            shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=".work-", dir=store.folder(), ignore_cleanup_errors=True) as work:
            yield Path(work).absolute()


def install(text: str, log: Log, control: Control, replacing: str = "") -> str:
    """Gives the plugin's name. It replaces one of that name. Unless it returns, nothing has changed.

    Raises `StudyError` if the text names nothing, and otherwise `PluginError`, `OSError` or `Cancelled`.
    """
    spec = _spec_of(text)
    with _workshop() as work:
        if spec.lower().endswith(".py") and Path(spec).is_file():
            name, staged = name_of(Path(spec).stem), work / Path(spec).name
            shutil.copyfile(spec, staged)
            place = store.folder() / f"{name}.py"
        else:
            from . import layer

            others = [each.source for each in registry().plugins if each.source.origin == INSTALLED]
            pinned = layer.versions(str(each.place) for each in others if each.name != replacing)
            pinned = {
                key: version for key, version in pinned.items() if name_of(key) not in {each.name for each in others}
            }
            staged, distribution = layer.fetch(spec, work, pinned, log, control)
            name = name_of(distribution)
            place = store.folder() / name
        former = [plugin.source for plugin in registry().plugins if plugin.name == name]
        if not all(source.place for source in former) or place == store.removed() or not name[:1].isalnum():
            raise PluginError(f"The name '{name}' is taken by a part of LocusLab, or cannot be a plugin's.")
        _try(staged, name, work / "answer.json", log, control)
        control.check()
        store.note(name, spec=spec, disabled=None, types=None)
        for source in former:
            crashes.forgive(source)
            if source.place and source.place.exists() and not (source.place == place and staged.is_dir()):
                store.take_out(source.place)
        store.put(staged, place) if staged.is_dir() else write_atomically(place, staged.read_bytes())
    return name


def _try(staged: Path, name: str, answer: Path, log: Log, control: Control) -> None:
    log(f"Trying {name}…")
    status = children.run(
        [sys.executable, "-P", "-B", "-m", "locuslab.host.probe", staged, name, answer], log, control, _LONGEST_LOAD
    )
    if not answer.exists():
        cause = f"took more than {_LONGEST_LOAD} s" if status is None else f"ended the process, with status {status}"
        raise PluginError(f"Loading '{name}' {cause}.")
    found = json.loads(answer.read_bytes())
    if found["error"]:
        raise PluginError(f"'{name}' does not load. {found['error']}")
    for other in (plugin for plugin in registry().plugins if plugin.name != name):
        for problem in (problem for problem in other.problems if problem.name in found["types"]):
            raise PluginError(
                f"The problem type '{problem.name}' of '{name}' is already taken by the plugin '{other.name}'."
            )


def spec_of(plugin: Plugin) -> str:
    """From which it can be updated, if it can."""
    spec = store.notes(plugin.name).get("spec")
    return spec if plugin.source.place and isinstance(spec, str) else ""


def update(plugin: Plugin, log: Log, control: Control) -> str:
    if not (spec := spec_of(plugin)):
        raise StudyError(f"'{plugin.name}' was not installed by LocusLab, so there is nowhere to update it from")
    return install(spec, log, control, plugin.name)


def needs_restart(plugin: Plugin) -> bool:
    """Has this process loaded code from its folder that a reload does not replace: a library, or native code?"""
    place, modules = plugin.source.place, list(sys.modules.items())
    files = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in modules)
    own = [(name, file) for name, file in files if place and isinstance(file, str) and Path(file).is_relative_to(place)]
    return any(name.partition(".")[0] not in plugin.source.roots or is_native(file) for name, file in own)


def set_enabled(plugin: Plugin, enabled: bool) -> None:
    """Enabling one that has crashed tries it again. Raises `StudyError` or `OSError`."""
    if plugin.source.origin == BUNDLED:
        raise StudyError(f"'{plugin.name}' is a part of LocusLab, and is always enabled")
    store.note(plugin.name, disabled=None if enabled else True, types=None if enabled else plugin.types)
    crashes.forgive(plugin.source)


def remove(plugin: Plugin) -> Path | None:
    """Gives where a single file is kept. Raises `StudyError` or `OSError`."""
    if plugin.source.place is None:
        how = (
            "is a part of LocusLab"
            if plugin.source.origin == BUNDLED
            else "was installed beside LocusLab by other means"
        )
        raise StudyError(f"'{plugin.name}' {how}, so it cannot be removed here")
    kept = store.take_out(plugin.source.place)
    store.note(plugin.name, spec=None, disabled=None, types=None)
    crashes.forgive(plugin.source)
    return kept
