"""A virtual screen for one process of the tests, since windows on a shared screen take each other's focus."""

import os
import shutil
import subprocess

# The server ends when this process does, and so closes the shell's input.
_SERVER = "Xvfb -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset 2>/dev/null & read _; kill $!"


def can_have_own_screen():
    return os.environ.get("QT_QPA_PLATFORM") == "xcb" and bool(shutil.which("Xvfb"))


def take_own_screen():
    """Start a screen and make it this process's. It lasts while the object that is returned does."""
    server = subprocess.Popen(_SERVER, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
    return server
