"""What the installer runs once its Python is unpacked, and what the uninstaller runs.

finish.py install      LocusLab and its packages, the compiled solver, the menu entry and the file type
finish.py unregister   takes the last two away
finish.py uninstall    and then the program. Studies, settings and plugins stay
finish.py retire       on Windows, unregisters and lists the program's files, which a running Python cannot delete
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

PREFIX = Path(sys.prefix)
OWN = PREFIX / "share" / "locuslab"
OWN_FILES = (
    ".nonadmin",
    "LICENSE.txt",
    "THIRD-PARTY.txt",
    "uninstall.sh",
    "_conda",
    "Menu/locuslab.*",
    "conda-meta/*",
    "share/locuslab/*",
    "locuslab-cache/**/*",
    "lib/**/__pycache__/*.pyc",
    "lib/*/site-packages/PySide6/Qt/lib/libx*",
)
OWN_FILES_ON_WINDOWS = (
    "_conda.exe",
    "install.log",
    "pre_uninstall.bat",
    "Uninstall-LocusLab.exe",
    "Lib/_nsis.py",
    "Lib/_system_path.py",
    "pkgs/**/*",
)
QT_NEEDS = (
    "xcb-cursor",
    "xcb-icccm",
    "xcb-image",
    "xcb-keysyms",
    "xcb-render-util",
    "xcb-util",
    "xkbcommon",
    "xkbcommon-x11",
)


def command_link() -> Path:
    return Path.home() / ".local" / "bin" / "locuslab"


def mime_file() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "mime" / "packages" / "application-x-locuslab.xml"


def install_wheels() -> None:
    with tempfile.TemporaryDirectory(dir=PREFIX) as folder:
        with zipfile.ZipFile(PREFIX / "wheels.zip") as archive:
            archive.extractall(folder)
        options = ["--quiet", "--no-index", "--no-deps", "--no-warn-script-location", "--root-user-action=ignore"]
        pip = [sys.executable, "-I", "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir"]
        command = [*pip, "install", "--no-user", *options, *map(str, Path(folder).glob("*.whl"))]
        # Even when isolated, pip reads the machine's configuration, which may name another place to install to.
        subprocess.run(command, env=os.environ | {"PIP_CONFIG_FILE": os.devnull}, check=True)
    (PREFIX / "wheels.zip").unlink()


def give_qt_its_libraries() -> None:
    """Qt looks beside its own libraries, and then only in the system's."""
    folder = Path(str(metadata.distribution("PySide6-Essentials").locate_file("PySide6/Qt/lib")))
    for library in (each for name in QT_NEEDS for each in (PREFIX / "lib").glob(f"lib{name}.so.?")):
        (folder / library.name).unlink(missing_ok=True)
        (folder / library.name).symlink_to(library)


def write_script(path: Path, *lines: str) -> None:
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)


def write_scripts() -> None:
    python = shlex.quote(sys.executable)
    write_script(
        PREFIX / "bin" / "locuslab",
        "unset PYTHONHOME PYTHONPATH  # another Python's packages must not stand in for these",
        f'PYTHONNOUSERSITE=1 exec {python} -P -m locuslab "$@"',
    )
    write_script(PREFIX / "uninstall.sh", f"exec {python} -I {shlex.quote(str(OWN / 'finish.py'))} uninstall")
    with suppress(OSError):  # the command of another LocusLab stays
        command_link().parent.mkdir(parents=True, exist_ok=True)
        command_link().symlink_to(PREFIX / "bin" / "locuslab")


def licence_of(package: metadata.Distribution) -> str:
    facts = package.metadata
    classified = [
        each.rpartition(" :: ")[2] for each in facts.get_all("Classifier", []) if each.startswith("License ::")
    ]
    stated = (facts["License"] or "").strip()
    short = stated if "\n" not in stated and len(stated) < 80 else ""
    return facts["License-Expression"] or short or "; ".join(classified) or "See its own licence file"


def list_licences() -> None:
    records = [json.loads(path.read_bytes()) for path in (PREFIX / "conda-meta").glob("*.json")]
    found = {each["name"].lower(): (each["version"], each.get("license", "")) for each in records}
    found |= {each.name.lower(): (each.version, licence_of(each)) for each in metadata.distributions()}
    lines = [f"{name} {version}: {licence}" for name, (version, licence) in sorted(found.items())]
    head = "What this installation holds. Each Python package has its licence files with it.\n"
    (PREFIX / "THIRD-PARTY.txt").write_text("\n".join([head, *lines, ""]), "utf-8")


def menu(action: str) -> list[Path]:
    from menuinst import api

    (PREFIX / ".nonadmin").touch()  # so that it never asks for root
    if sys.platform == "linux":
        mime_file().parent.mkdir(parents=True, exist_ok=True)
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").mkdir(parents=True, exist_ok=True)
    return [*map(Path, getattr(api, action)(OWN / "menu.json", target_prefix=str(PREFIX), base_prefix=str(PREFIX)))]


def pass_files_whole(entries: list[Path]) -> None:
    """menuinst puts the file's name into a shell command, where a space or a quote in it would not stay text."""
    program = re.sub(r'(["`$\\])', r"\\\1", str(PREFIX / "bin" / "locuslab")).replace("\\", "\\\\").replace("%", "%%")
    for entry in (path for path in entries if path.suffix == ".desktop"):
        entry.write_text(re.sub(r"(?m)^Exec=.*", lambda _: f'Exec="{program}" %f', entry.read_text("utf-8")), "utf-8")


def install() -> None:
    print("Installing LocusLab's packages…", flush=True)
    install_wheels()
    if sys.platform == "linux":
        give_qt_its_libraries()
    if os.name == "posix":
        write_scripts()
    print("Compiling the solver for this computer…", flush=True)
    (PREFIX / "locuslab-cache").mkdir(exist_ok=True)
    subprocess.run([sys.executable, "-I", "-c", "from locuslab import engine; engine.warm_up()"], check=True)
    list_licences()
    pass_files_whole(menu("install"))


def unregister() -> None:
    menu("remove")
    if sys.platform == "linux":
        mime_file().unlink(missing_ok=True)  # without xdg-mime, menuinst leaves it
        with suppress(OSError):
            subprocess.run(["update-mime-database", mime_file().parent.parent], capture_output=True)
    if command_link().is_symlink() and command_link().readlink().is_relative_to(PREFIX):
        command_link().unlink()


def installed_files() -> set[Path]:
    """From conda's records and pip's, so that nothing of the user's is among them."""
    records = [*(PREFIX / "conda-meta").glob("*.json")]
    files = {PREFIX / name for record in records for name in json.loads(record.read_bytes())["files"]}
    files |= {Path(str(file.locate())) for package in metadata.distributions() for file in package.files or ()}
    files |= {path for pattern in OWN_FILES for path in PREFIX.glob(pattern)}
    return {path for path in (Path(os.path.normpath(file)) for file in files) if path.is_relative_to(PREFIX)}


def folders_of(files: set[Path]) -> list[Path]:
    """The folders of the installation that hold them, each before the one that holds it."""
    folders = {folder for path in files for folder in (path, *path.parents) if folder.is_relative_to(PREFIX)}
    return sorted(filter(Path.is_dir, folders), reverse=True)


def retire() -> None:
    """Unregister, and write the list that remove_files.nsh reads."""
    unregister()
    files = installed_files() | {path for pattern in OWN_FILES_ON_WINDOWS for path in PREFIX.glob(pattern)}
    lines = [f"f{path.relative_to(PREFIX)}" for path in sorted(files) if not path.is_dir()]
    lines += [f"d{folder.relative_to(PREFIX)}" for folder in folders_of(files) if folder != PREFIX]
    (PREFIX / "installed-files.txt").write_bytes("".join(f"{line}\r\n" for line in lines).encode("utf-16-le"))


def uninstall() -> None:
    files = installed_files()
    unregister()
    for path in files:
        with suppress(OSError):
            path.unlink()
    for folder in folders_of(files):
        with suppress(OSError):
            folder.rmdir()
    kept = f" Files of yours are still in {PREFIX}." if PREFIX.exists() else ""
    print(f"LocusLab is uninstalled. Your studies, settings and plugins are kept.{kept}")


if __name__ == "__main__":
    {"install": install, "unregister": unregister, "uninstall": uninstall, "retire": retire}[sys.argv[1]]()
