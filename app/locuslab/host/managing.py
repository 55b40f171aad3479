"""Install, update, enable, disable and remove plugins. None of these loads one: reload the registry afterwards."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError

from . import children, crashes, store
from .children import Log
from .modules import is_native
from .registry import Plugin, registry
from .sources import BUNDLED, INSTALLED, name_of, of_packages, sources
from .specs import read_spec

TRUST = (
    "A plugin is a program that runs with your rights: it can read and change your files. "
    "Install only those that you trust."
)

_LONGEST_LOAD = 120  # seconds


@contextmanager
def _workshop() -> Iterator[Path]:
    """An empty folder beside the plugins, for one process at a time."""
    from filelock import FileLock, Timeout

    store.folder().mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(store.folder() / ".lock").acquire(timeout=0)
    except Timeout:
        raise PluginError("Another LocusLab is changing the plugins. Try again when that is done.") from None
    with lock:
        for left in store.folder().glob(".work-*"):
            shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=".work-", dir=store.folder(), ignore_cleanup_errors=True) as work:
            yield Path(work).absolute()


def install(text: str, log: Log, control: Control) -> str:
    """Install and enable the plugin that `text` names, in place of any of the same name, and return its name.

    If it fails, nothing has changed. Raises `StudyError` if the text names nothing, and otherwise `PluginError`,
    `OSError` or `Cancelled`.
    """
    return _install(read_spec(text), log, control, disabled=None, types=None)


def _install(spec: str, log: Log, control: Control, **notes: None) -> str:
    with _workshop() as work:
        if spec.lower().endswith(".py") and Path(spec).is_file():
            name, staged = name_of(Path(spec).stem), work / Path(spec).name
            shutil.copyfile(spec, staged)
            place = store.folder() / f"{name}.py"
        else:
            staged, name = _fetch(spec, work, log, control)
            place = store.folder() / name
        former = [source for source in sources() if source.name == name]
        if not name[:1].isalnum():
            raise PluginError(f"A plugin's name must begin with a letter or a digit, and '{staged.name}' does not.")
        if not all(source.place for source in former) or place == store.removed():
            raise PluginError(f"The name '{name}' is taken by a part of LocusLab, or cannot be a plugin's.")
        _try(staged, name, work / "answer.json", log, control)
        control.check()
        store.put(staged, place)
        with suppress(OSError):  # it is installed, and at worst cannot be updated
            store.note(name, spec=spec, **notes)
            for source in former:
                crashes.forgive(source)
                if source.place and source.place.exists() and not source.place.samefile(place):
                    store.take_out(source.place)
    return name


def _fetch(spec: str, work: Path, log: Log, control: Control) -> tuple[Path, str]:
    """Fetch a plugin at the package versions that the other plugins use, since all share one path.

    Only a first try tells the plugin's name, and so which of the installed ones it replaces.
    """
    from . import layer

    staged, distribution = layer.fetch(spec, work, {}, log, control)
    name = name_of(distribution)
    others = [each for each in sources() if each.origin == INSTALLED and each.name != name]
    pinned = layer.versions(str(each.place) for each in others)
    if any(pinned.get(key, version) != version for key, version in layer.versions([str(staged)]).items()):
        log("Trying again, with the versions that other plugins use…")
        staged, _ = layer.fetch(spec, work, pinned, log, control)
    for other in others:
        if shared := {*other.roots} & {*of_packages(staged, name).roots}:
            raise PluginError(f"'{name}' and the plugin '{other.name}' both have a module named '{min(shared)}'.")
    return staged, name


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
        if taken := [problem.name for problem in other.problems if problem.name in found["types"]]:
            raise PluginError(
                f"The problem type '{taken[0]}' of '{name}' is already taken by the plugin '{other.name}'."
            )


def spec_of(plugin: Plugin) -> str:
    """Return what a plugin was installed from, if it can be updated from there."""
    spec = store.notes(plugin.name).get("spec")
    return spec if plugin.source.place and isinstance(spec, str) else ""


def update(plugin: Plugin, log: Log, control: Control) -> str:
    """Install a plugin again from where it came. Raises as `install` does."""
    if not (spec := spec_of(plugin)):
        raise StudyError(f"'{plugin.name}' was not installed by LocusLab, so there is nowhere to update it from")
    return _install(read_spec(spec), log, control)


def needs_restart(plugin: Plugin) -> bool:
    """Return whether this process has loaded code from a plugin's folder that a reload does not replace.

    That is a library, or native code.
    """
    place, modules = plugin.source.place, list(sys.modules.items())
    files = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in modules)
    own = [(name, file) for name, file in files if place and isinstance(file, str) and Path(file).is_relative_to(place)]
    return any(name.partition(".")[0] not in plugin.source.roots or is_native(file) for name, file in own)


def set_enabled(plugin: Plugin, enabled: bool) -> None:
    """Enable or disable a plugin.

    One that has crashed is tried again. Raises `StudyError`, `PluginError` or `OSError`.
    """
    if plugin.source.origin == BUNDLED:
        raise StudyError(f"'{plugin.name}' is a part of LocusLab, and is always enabled")
    with _workshop():
        store.note(plugin.name, disabled=None if enabled else True, types=None if enabled else plugin.types)
    crashes.forgive(plugin.source)


def remove(plugin: Plugin) -> Path | None:
    """Remove a plugin, and return where its file is kept, if it is. Raises `StudyError`, `PluginError` or `OSError`."""
    if plugin.source.place is None:
        how = (
            "is a part of LocusLab"
            if plugin.source.origin == BUNDLED
            else "was installed beside LocusLab by other means"
        )
        raise StudyError(f"'{plugin.name}' {how}, so it cannot be removed here")
    with _workshop():
        kept = store.take_out(plugin.source.place)
        store.note(plugin.name, spec=None, disabled=None, types=None)
    crashes.forgive(plugin.source)
    return kept
