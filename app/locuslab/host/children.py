"""Run a child process, with its output as a log, until it ends or is cancelled."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from locuslab.engine import Control

Log = Callable[[str], None]

_POLL = 0.05  # seconds


def run(
    command: Sequence[str | Path],
    log: Log,
    control: Control,
    seconds: float | None = None,
    environment: Mapping[str, str] = os.environ,
) -> int | None:
    """Gives its exit status, or None if it took too long. Raises `Cancelled`. No process of its own outlives it."""
    environment = {**environment, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "GIT_TERMINAL_PROMPT": "0"}
    control.check()
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

    def copy() -> None:
        assert child.stdout
        with child.stdout:
            for line in child.stdout:
                log(line.decode(errors="replace").rstrip())

    reader, began = threading.Thread(target=copy, daemon=True), time.monotonic()
    reader.start()
    try:
        while child.poll() is None and (seconds is None or time.monotonic() - began < seconds):
            control.check()
            time.sleep(_POLL)
        return child.returncode
    finally:
        _end(child)
        reader.join(2)


def _end(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
    else:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
