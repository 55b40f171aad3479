#!/usr/bin/env python3
"""Set up a clone of LocusLab and run it. This needs only Python 3.11 or newer.

    python3 installer/launch.py [ARGUMENTS]           the app; the arguments are those of `locuslab`
    python3 installer/launch.py --test [ARGUMENTS]    the tests; the arguments are pytest's
    python3 installer/launch.py --lint                ruff, mypy and import-linter
    python3 installer/launch.py --benchmark [NAME]    the benchmarks
    python3 installer/launch.py --campaign [COUNT]    random problems with known answers, to look for a false proof
    python3 installer/launch.py --walk [STEPS]        a long random walk through the window
    python3 installer/launch.py --installer           build the installer into dist/

The environment is `.venv` in the clone, or `LOCUSLAB_VENV`. What set-up prints goes to standard error.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python runs first)
    sys.exit("LocusLab needs Python 3.11 or newer, and this is " + sys.version.split()[0])

import hashlib
import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import system_libraries

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(os.environ.get("LOCUSLAB_VENV") or ROOT / ".venv").absolute()
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / ("python.exe" if os.name == "nt" else "python"))
LOCK = ROOT / "requirements.lock"
EXTRAS = {"--test": {"dev"}, "--lint": {"dev"}, "--walk": {"dev"}, "--benchmark": {"dev", "benchmark"}}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: str) -> bool:
    """Run a command, and return whether it succeeded."""
    try:
        return subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode == 0
    except OSError:
        return False


def make_environment(extras: set[str]) -> None:
    """Install the clone, editable, at the locked versions, unless that was done since they last changed."""
    recipe = b"".join(path.read_bytes() for path in (ROOT / "pyproject.toml", LOCK)) + os.fsencode(ROOT)
    wanted = {hashlib.sha256(recipe).hexdigest(), *extras}
    stamp = ENVIRONMENT / "locuslab-installed"
    if stamp.exists() and Path(PYTHON).exists() and wanted <= set(stamp.read_text().split()):
        return
    if not succeeds(PYTHON, "-m", "pip", "--version"):
        if not importlib.util.find_spec("ensurepip"):  # Debian packages it apart
            system_libraries.install([system_libraries.VENV], needed=True)
        say(f"Making an environment in {ENVIRONMENT}")
        if subprocess.run([sys.executable, "-m", "venv", str(ENVIRONMENT)], stdout=sys.stderr).returncode:
            sys.exit("The environment could not be made. Set LOCUSLAB_VENV to a folder that you may write to.")
    say("Installing LocusLab's packages. This happens once, and takes a minute or two.")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", LOCK.name]
    project = f".[{','.join(sorted(extras))}]" if extras else "."
    if subprocess.run([*install, "--no-compile", "--editable", project], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The packages could not be installed: see pip's message above. Run this again to retry.")
    sources = [ROOT / "app", ROOT / "plugins", ENVIRONMENT]  # pip would use one core, and leave out an editable project
    succeeds(PYTHON, "-m", "compileall", "-q", "-j", "0", *map(str, sources))
    stamp.write_text(" ".join(wanted))


def on_a_screen(command: list[str]) -> list[str]:
    """On Linux, run under Xvfb: the tests move the pointer, and a desktop's own windows would be in the way."""
    if not sys.platform.startswith("linux"):
        return command
    has_display = bool(os.environ.get("DISPLAY"))
    system_libraries.install(system_libraries.missing(screen=True), needed=not has_display)
    if not (shutil.which("xvfb-run") and shutil.which("xauth")):
        return command
    return ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24", "env", "QT_QPA_PLATFORM=xcb", *command]


def main(arguments: list[str]) -> int:
    """Set up what is missing, then run the app or do what the first argument asks. Return the exit status."""
    task = arguments[0] if arguments else ""
    make_environment(EXTRAS.get(task, set()))
    if task == "--lint":
        checks = ["ruff check", "ruff format --check", "mypy", "lint-imports"]
        commands = [[str(PROGRAMS / name), *options] for name, *options in map(str.split, checks)]
        return max([subprocess.run(command, cwd=ROOT).returncode for command in commands])
    if task == "--test":
        options = arguments[1:] or ["--numprocesses=2", "--dist=loadgroup", "--no-loadscope-reorder"]
        return subprocess.run(on_a_screen([PYTHON, "-m", "pytest", *options]), cwd=ROOT).returncode
    if task == "--benchmark":
        return subprocess.run(on_a_screen([PYTHON, "tests/benchmarks/run.py", *arguments[1:]]), cwd=ROOT).returncode
    if task == "--campaign":
        return subprocess.run([PYTHON, "-m", "campaign", *arguments[1:]], cwd=ROOT / "tests").returncode
    if task == "--walk":
        return subprocess.run(
            on_a_screen([PYTHON, "-m", "support.walk", *arguments[1:]]), cwd=ROOT / "tests"
        ).returncode
    if task == "--installer":
        if sys.platform.startswith("linux"):
            system_libraries.install(system_libraries.missing(screen=False), needed=True)  # Qt draws the icon
        return subprocess.run([PYTHON, str(ROOT / "installer" / "build.py")]).returncode
    draws = task not in ("run", "examples", "plugins", "-h", "--help", "--version") or any(
        extension in argument for argument in arguments for extension in (".png", ".svg", ".gif")
    )
    if draws and sys.platform.startswith("linux"):
        system_libraries.install(system_libraries.missing(screen=False), needed=False)
    command = [PYTHON, "-P", "-m", "locuslab", *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)
    return subprocess.run(command).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
