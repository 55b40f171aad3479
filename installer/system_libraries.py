"""What Qt needs from a Linux system, and how to install it."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    """One thing by its name in each family of distributions."""

    debian: str
    fedora: str
    arch: str


LIBRARIES = {
    "libGL.so.1": Package("libgl1", "mesa-libGL", "libglvnd"),
    "libEGL.so.1": Package("libegl1", "mesa-libEGL", "libglvnd"),
    "libglib-2.0.so.0": Package("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": Package("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": Package("libfontconfig1", "fontconfig", "fontconfig"),
    "libxkbcommon-x11.so.0": Package("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": Package("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": Package("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": Package("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-shape.so.0": Package("libxcb-shape0", "libxcb", "libxcb"),
}
SCREEN = {
    "xvfb-run": Package("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    "xauth": Package("xauth", "xorg-x11-xauth", "xorg-xauth"),
    "git": Package("git", "git", "git"),  # a test installs from a git URL
}
FONTS = Package("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
VENV = Package(f"python3.{sys.version_info.minor}-venv", "python3", "python")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing(screen: bool) -> list[Package]:
    """With `screen`, also what the tests need."""
    packages = [package for library, package in LIBRARIES.items() if not _loads(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
        packages.append(FONTS)
    return packages + [package for program, package in SCREEN.items() if screen and not shutil.which(program)]


def commands(packages: list[Package]) -> list[list[str]]:
    """What root would run. Where the package manager is unknown, Debian's names are the best guide."""
    debian, fedora, arch = (list(dict.fromkeys(names)) for names in zip(*packages))
    if shutil.which("dnf") and not shutil.which("apt-get"):
        return [["dnf", "install", "-y", *fedora]]
    if shutil.which("pacman") and not shutil.which("apt-get"):
        return [["pacman", "-S", "--needed", "--noconfirm", *arch]]
    return [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *debian]]


def _as_root() -> list[str] | None:
    """The prefix that runs a command as root with no password asked, if there is one."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        return ["sudo", "-n"]
    return None


def install(packages: list[Package], needed: bool) -> None:
    """Install them if that is allowed, and otherwise print the line that would. Without `needed` ones, exit."""
    if not packages:
        return
    steps, prefix = commands(packages), _as_root()
    if prefix is not None and shutil.which(steps[0][0]):
        print(f"Installing system packages: {' '.join(steps[-1])}", file=sys.stderr, flush=True)
        quiet = ["env", "DEBIAN_FRONTEND=noninteractive"]
        # A failed update is no reason to stop: one unreachable source is enough to cause it.
        outcomes = [subprocess.run([*prefix, *quiet, *step], stdout=subprocess.DEVNULL) for step in steps]
        if outcomes[-1].returncode == 0:
            return
    line = " && ".join(" ".join(["sudo", *step]) for step in steps)
    print(f"LocusLab needs system packages that are missing. Install them with:\n\n    {line}\n", file=sys.stderr)
    if needed:
        sys.exit(1)
