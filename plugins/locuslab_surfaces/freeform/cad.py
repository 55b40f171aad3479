"""The faces of a STEP or IGES file, and the study that opening one makes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, Extra, Floats, Imported, Importer, Job, StudyError, counted

from .trim import trim_of

OPEN_CASCADE = Extra("OpenCASCADE", "OCP", "cadquery-ocp-novtk>=8.0", 400)
STEP, IGES = (".step", ".stp"), (".iges", ".igs")
CAD_EXTENSIONS = *STEP, *IGES
MOST_BYTES, MOST_SECONDS = 100_000_000, 300

_COMPARED = 300  # of the largest faces, for a first pair


class Face(NamedTuple):
    """A face in millimetres: the number of its solid, its (triangles, 3, 3) corners, and its NURBS with its loops."""

    solid: int
    corners: Floats
    nurbs: dict[str, Any]

    def table(self, scale: float = 1.0) -> dict[str, Any]:
        """Return the face as a study's surface, with its lengths multiplied by `scale`."""
        own = self.nurbs
        table = {"shape": "nurbs"} | {key: own[key] for key in ("degrees", "knots_u", "knots_v")}
        table["points"] = (np.array(own["points"]) * scale).tolist()
        table |= {"weights": own["weights"]} if np.ptp(own["weights"]) else {}
        trim = trim_of(own["loops"], tuple((own[key][0], own[key][-1]) for key in ("knots_u", "knots_v")))
        return table | ({"trim": trim} if trim else {})


@dataclass(frozen=True, eq=False)
class Part:
    """A CAD file's faces, and how many more could not be read."""

    faces: list[Face]
    failed: int


_parts: dict[tuple[Path, int, int], Part | str] = {}


def _version(path: Path) -> tuple[Path, int, int]:
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise StudyError(f"it cannot be read: {getattr(error, 'strerror', error)}") from None
    if path.suffix.lower() not in CAD_EXTENSIONS or not path.is_file() or status.st_size > MOST_BYTES:
        raise StudyError(f"it is no STEP or IGES file of at most {MOST_BYTES // 10**6} MB")
    return path.resolve(), status.st_mtime_ns, status.st_size


def _answer(path: Path, control: Control) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        answer, began = Path(folder) / "faces.json", time.monotonic()
        child = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("occ.py")), str(path), str(answer)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": str(OPEN_CASCADE.folder)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while child.poll() is None:
                control.check()
                if time.monotonic() - began > MOST_SECONDS:
                    return {"error": f"reading it took more than {MOST_SECONDS} s, which is the limit"}
                time.sleep(0.02)
        finally:
            child.kill()
            child.wait()
        return {"error": "OpenCASCADE failed on it"} if child.returncode else json.loads(answer.read_bytes())


def _part(answer: dict[str, Any]) -> Part | str:
    own = (each for each in answer.get("faces", ()) if each["triangles"])
    if not (
        faces := [Face(each["solid"], np.array(each["vertices"])[each["triangles"]], each["nurbs"]) for each in own]
    ):
        return answer.get("error", "none of its faces could be read")
    return Part(faces, answer["failed"])


def part_of(path: Path, control: Control | None) -> Part:
    """Return a file's part, which is read again only if it has changed. Raises `StudyError` or `Cancelled`.

    With no `control` nothing is read, so the window's thread may ask.
    """
    if (found := _parts.get(version := _version(path))) is None:
        OPEN_CASCADE.require()
        if control is None:
            raise StudyError("it is still being read")
        for old in list(_parts)[:-1]:
            _parts.pop(old, None)
        found = _parts[version] = _part(_answer(version[0], control))
    if isinstance(found, str):
        raise StudyError(found)
    return found


def _likely_pair(faces: list[Face]) -> list[Face]:
    """Return the two faces whose boxes overlap most, of different solids if any of those overlap."""
    faces = sorted(faces, key=lambda face: -np.ptp(face.corners, axis=(0, 1)).sum())[:_COMPARED]
    low, high = (np.array([end(face.corners, axis=(0, 1)) for face in faces]) for end in (np.min, np.max))
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    solids = np.array([face.solid for face in faces])
    scores = np.where((shared >= 0).all(axis=2), shared.sum(axis=2) * np.where(solids[:, None] != solids, 1e6, 1), 0)
    np.fill_diagonal(scores, -1)
    return [faces[k] for k in np.unravel_index(scores.argmax(), scores.shape)]


def _imported(path: Path, control: Control) -> Imported:
    part = part_of(path, control)
    first, second = _likely_pair(part.faces)
    notes = [f"Two of its {len(part.faces):,} faces were taken. To choose others, click them with Face A and Face B."]
    table = {
        "type": "surfaces",
        "length_unit": "mm",
        "part": path.resolve().name,
        "a": first.table(),
        "b": second.table(),
    }
    if first is second:
        centre, size = first.corners.mean(axis=(0, 1)), np.ptp(first.corners, axis=(0, 1)).max()
        table["b"] = {"shape": "plane", "size": float(f"{2 * size:.2g}"), "position": centre.tolist()}
        notes = ["It has one face, so the other surface is a plane."]
    return Imported(
        table, notes + [f"Left out {counted(part.failed, 'face')} that could not be read."] * bool(part.failed)
    )


def _read(path: Path) -> Job[Imported]:
    return Job(partial(_imported, path), f"Reading {path.name}")


IMPORTERS = Importer("step", "STEP parts", STEP, _read), Importer("iges", "IGES parts", IGES, _read)
