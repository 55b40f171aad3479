"""Robots in URDF and MJCF. MuJoCo reads both, and is loaded only when it is needed."""

import re
from functools import partial
from pathlib import Path

from locuslab.plugin import Imported, Importer, Job

_ROOT = re.compile(rb"<(robot|mujoco)[\s>/]")
_HEAD = 100_000  # bytes


def _read(format: str, path: Path) -> Job[Imported]:
    from .robot import imported

    return Job(partial(imported, format, path), f"Importing {path.name}")


def _has_root(tag: str, path: Path) -> bool:
    if path.suffix.lower() != ".xml":
        return True
    with path.open("rb") as file:
        found = _ROOT.search(file.read(_HEAD).replace(b"\0", b""))  # UTF-16 has zeros between the letters
    return found is not None and found[1].decode() == tag


IMPORTERS = (
    Importer("urdf", "URDF robots", [".urdf", ".xml"], partial(_read, "urdf"), partial(_has_root, "robot")),
    Importer("mjcf", "MuJoCo models", [".xml", ".mjcf"], partial(_read, "mjcf"), partial(_has_root, "mujoco")),
)
