"""Where LocusLab keeps what is not a study."""

import os
import sys
import tempfile
from pathlib import Path

import platformdirs

_NAME = "LocusLab"


def home() -> Path:
    """The folder of settings and autosaves, which `LOCUSLAB_HOME` moves. It may not exist yet."""
    return Path(os.environ.get("LOCUSLAB_HOME") or platformdirs.user_data_dir(_NAME, appauthor=False))


def cache(name: str) -> Path:
    """A writable folder for what can be made again. `LOCUSLAB_CACHE` moves its parent."""
    own = Path(sys.prefix) / "locuslab-cache"  # the installer makes this, so that the uninstaller takes it away
    usual = own if os.access(own, os.W_OK) else platformdirs.user_cache_dir(_NAME, appauthor=False)
    folder = Path(os.environ.get("LOCUSLAB_CACHE") or usual) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="locuslab-")) / name
        folder.mkdir()
    return folder
