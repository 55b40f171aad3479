"""The meshes that a study's bodies wear, from their files."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from locuslab.plugin import Floats, Mesh, Values, counted, listed, mechanics

from .model.chain import Chain
from .model.parts import index_of

EXTENSIONS = ".stl", ".obj", ".ply", ".dae"
MOST_BYTES, MOST_TRIANGLES = 50_000_000, 1_000_000

Worn = tuple[int, Mesh, Floats]
"""A body, a mesh on it, and the 4×4 matrix that puts the mesh where it is drawn."""


@lru_cache(maxsize=256)
def _read(path: Path, version: tuple[int, int]) -> Any:
    """Return a file's triangles, or None. It is read from memory, so no path in it is followed."""
    import trimesh

    try:
        stream = io.BytesIO(path.read_bytes())
        scene = trimesh.load_scene(stream, path.suffix.lower()[1:], skip_materials=True, process=False)
        found = scene.to_mesh()
        metres = trimesh.units.unit_conversion(scene.units, "meters") if scene.units else 1.0
        found = trimesh.Trimesh(found.vertices * metres, found.faces)
    except Exception:  # each reader has many of its own for a damaged file
        return None
    return found if len(found.faces) else None


def _triangles(path: Path) -> Any:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    usable = path.suffix.lower() in EXTENSIONS and path.is_file() and status.st_size <= MOST_BYTES
    return _read(path, (status.st_mtime_ns, status.st_size)) if usable else None


def solid_of(path: Path, scale: Floats) -> tuple[float, Floats, Floats] | None:
    """Return the volume, centroid and inertia at unit density of a scaled mesh, or of its hull if it is open."""
    if (found := _triangles(path)) is None or np.linalg.matrix_rank((found.vertices - found.vertices[0]) * scale) < 3:
        return None
    solid = (found if found.is_volume else found.convex_hull).copy().apply_scale(scale)
    return float(solid.volume), solid.center_mass, solid.moment_inertia


@lru_cache(maxsize=256)
def _shaded(triangles: Any) -> Mesh:
    """Each triangle has its own vertices, so that a machined edge stays sharp."""
    corners = np.array(triangles.triangles).reshape(-1, 3)
    return Mesh(corners, np.repeat(triangles.face_normals, 3, axis=0), np.arange(len(corners)).reshape(-1, 3))


def worn_by(p: Values, chain: Chain) -> tuple[list[Worn], list[str]]:
    """Return a study's meshes, and warnings about those that cannot be shown. Raises `StudyError`."""
    worn, missing, room = list[Worn](), list[str](), MOST_TRIANGLES
    for k, row in enumerate(p.meshes if p.show_meshes else ()):
        body = index_of(row.body, chain.bodies, "body", f"meshes.{k}.body")
        if (found := _triangles((p.mesh_folder or Path()) / row.file)) is None or (room := room - len(found.faces)) < 0:
            missing.append(Path(row.file).name)
            continue
        turn: Floats = np.array(mechanics.euler_rotation(np.radians(row.rotation)))
        worn.append((body, _shaded(found), mechanics.homogeneous(turn * row.scale, row.at)))
    cause = f"past the limit of {MOST_TRIANGLES:,} triangles" if room < 0 else "that cannot be found or read"
    names = listed(dict.fromkeys(missing))
    return worn, [f"Left out {counted(len(missing), 'mesh')} {cause}: {names}."] if missing else []
