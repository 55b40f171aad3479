"""The two surfaces as triangles, as they are drawn."""

import trimesh

from locuslab.plugin import CurveResult, StudyError, mechanics

from ..picture import placed_mesh


def _meshes(result: CurveResult) -> dict[str, trimesh.Trimesh]:
    """Return each surface by name, in millimetres if the study has a unit, since neither format states one."""
    scale, meshes = 1e3 * (mechanics.metres_per(result.length_unit) or 1e-3), {}
    for key in "ab":
        mesh, placing = placed_mesh(result.settings, key)
        if len(mesh.triangles):
            own = trimesh.Trimesh(mesh.vertices, mesh.triangles, validate=True)
            meshes[f"Surface_{key.upper()}"] = (own if placing is None else own.apply_transform(placing)).apply_scale(
                scale
            )
    if not meshes:
        raise StudyError("no point of either surface was found in the region")
    return meshes


def as_stl(result: CurveResult) -> bytes:
    """Return a binary STL file of both surfaces. Raises `StudyError`."""
    return bytes(trimesh.util.concatenate([*_meshes(result).values()]).export(file_type="stl"))


def as_obj(result: CurveResult) -> bytes:
    """Return an OBJ file with an object for each surface. Raises `StudyError`."""
    return str(trimesh.exchange.obj.export_obj(trimesh.Scene(_meshes(result)), header="LocusLab", digits=10)).encode()
