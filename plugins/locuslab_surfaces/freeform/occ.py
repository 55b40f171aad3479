"""A script that reads a STEP or IGES file with OpenCASCADE, and writes its faces as JSON: occ.py FILE ANSWER.

It runs in a process of its own, since the reader holds Python's lock for long and a damaged file may crash it.
Lengths are in millimetres.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools, BRepTools_WireExplorer
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.IFSelect import IFSelect_RetDone
from OCP.IGESControl import IGESControl_Reader
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

MOST_FACES = 5000

_SAG = 1e-5  # of the shorter range of a face's parameters, for its trim
_COARSE = 2e-3  # of the part's size, for its picture


def _within(shape: Any, kind: Any, *avoided: Any) -> Iterator[Any]:
    explorer = TopExp_Explorer(shape, kind, *avoided)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def _loop(wire: Any, face: Any, sag: float) -> list[tuple[float, float]]:
    explorer, corners = BRepTools_WireExplorer(TopoDS.Wire(wire), face), []
    while explorer.More():
        points = GCPnts_TangentialDeflection(BRepAdaptor_Curve2d(explorer.Current(), face), 0.5, sag)
        own = [points.Value(k + 1).Coord()[:2] for k in range(points.NbPoints())]
        corners += (own[::-1] if explorer.Current().Orientation() == TopAbs_REVERSED else own)[:-1]
        explorer.Next()
    return corners


def _span(start: float, end: float, knots: list[float], periodic: bool) -> tuple[float, float]:
    """Return a face's range within its surface's. An end that is nearly a knot is that, so that a seam closes."""
    period, near = knots[-1] - knots[0], _SAG * (end - start)
    knots = [knot + lap * period for lap in range(-2, 3) for knot in knots] if periodic else knots
    start, end = (next((knot for knot in knots if abs(knot - each) < near), each) for each in (start, end))
    return (start, min(end, start + period)) if periodic else (max(start, knots[0]), min(end, knots[-1]))


def _nurbs(original: Any) -> dict[str, Any]:
    face = TopoDS.Face(BRepBuilderAPI_NurbsConvert(original, True).Shape())
    surface, (u0, u1, v0, v1) = BRepAdaptor_Surface(face).BSpline().Copy(), BRepTools.UVBounds_s(face)
    u0, u1 = _span(u0, u1, [surface.UKnot(k + 1) for k in range(surface.NbUKnots())], surface.IsUPeriodic())
    v0, v1 = _span(v0, v1, [surface.VKnot(k + 1) for k in range(surface.NbVKnots())], surface.IsVPeriodic())
    surface.Segment(u0, u1, v0, v1)
    surface.SetUNotPeriodic()
    surface.SetVNotPeriodic()
    loops = [_loop(wire, face, _SAG * min(u1 - u0, v1 - v0)) for wire in _within(face, TopAbs_WIRE)]
    down, across = surface.Bounds()[0] - u0, surface.Bounds()[2] - v0  # cutting a periodic one may shift it by a period
    rows, columns = range(1, surface.NbUPoles() + 1), range(1, surface.NbVPoles() + 1)
    return {
        "degrees": [surface.UDegree(), surface.VDegree()],
        "knots_u": [
            surface.UKnot(k) for k in range(1, surface.NbUKnots() + 1) for _ in range(surface.UMultiplicity(k))
        ],
        "knots_v": [
            surface.VKnot(k) for k in range(1, surface.NbVKnots() + 1) for _ in range(surface.VMultiplicity(k))
        ],
        "points": [[surface.Pole(i, j).Coord() for j in columns] for i in rows],
        "weights": [[surface.Weight(i, j) for j in columns] for i in rows],
        "loops": [[(u + down, v + across) for u, v in loop] for loop in loops],
    }


def _triangles(face: Any) -> dict[str, Any]:
    mesh = BRep_Tool.Triangulation_s(face, location := TopLoc_Location())
    return {
        "vertices": [mesh.Node(k + 1).Transformed(location.Transformation()).Coord() for k in range(mesh.NbNodes())],
        "triangles": [[index - 1 for index in mesh.Triangle(k + 1).Get()] for k in range(mesh.NbTriangles())],
    }


def read(path: str) -> dict[str, Any]:
    """Return a file's "faces" and how many "failed", or else an "error"."""
    reader = IGESControl_Reader() if path.lower().endswith((".igs", ".iges")) else STEPControl_Reader()
    if reader.ReadFile(path) != IFSelect_RetDone:
        return {"error": "it is damaged, or is of another format"}
    shape = reader.OneShape() if reader.TransferRoots() else None
    solids = [[*_within(solid, TopAbs_FACE)] for solid in _within(shape, TopAbs_SOLID)] if shape else []
    solids += [[face] for face in _within(shape, TopAbs_FACE, TopAbs_SOLID)] if shape else []
    if not 0 < (count := sum(map(len, solids))) <= MOST_FACES:
        return {"error": f"it has {count:,} faces, and from 1 to {MOST_FACES:,} are needed"}
    BRepBndLib.Add_s(shape, box := Bnd_Box())
    BRepMesh_IncrementalMesh(shape, _COARSE * box.SquareExtent() ** 0.5, False, 0.3)
    faces = []
    for number, solid in enumerate(solids):
        for face in map(TopoDS.Face, solid):
            try:
                faces.append({"solid": number, **_triangles(face), "nurbs": _nurbs(face)})
            except Exception:  # OpenCASCADE's failures have no common class
                continue
    return {"faces": faces, "failed": count - len(faces)}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(read(sys.argv[1])))
