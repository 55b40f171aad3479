"""Install a plugin's `Extra`, beside the app's own packages."""

import importlib
import shutil
import tempfile
from pathlib import Path

from locuslab.engine import Control
from locuslab.plugin import Extra

from . import layer
from .children import Log


def install(extra: Extra, log: Log, control: Control) -> None:
    """Fetch an extra with pip. If that fails, nothing has changed. Raises `PluginError`, `OSError` or `Cancelled`."""
    extra.folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".work-", dir=extra.folder.parent, ignore_cleanup_errors=True) as work:
        packages, _ = layer.fetch(extra.requirement, Path(work).absolute(), {}, log, control)
        shutil.rmtree(extra.folder, ignore_errors=True)
        packages.rename(extra.folder)
    importlib.invalidate_caches()
