"""OpenCASCADE's own surfaces and files, to compare with and to import."""

import numpy as np
from OCP.collections import Array1_double, Array1_int, Array2_double, Array2_gp_Pnt
from OCP.Geom import Geom_BSplineSurface, Geom_Plane, Geom_RectangularTrimmedSurface, Geom_SphericalSurface
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt
from scipy.spatial.transform import Rotation


def _row(kind, values):
    row = kind(1, len(values))
    for index, value in enumerate(values.tolist(), 1):
        row.SetValue(index, value)
    return row


def cad_surface(table):
    """The surface of a study's table: a sphere, a plane or a NURBS."""
    turn = Rotation.from_euler("XYZ", table.get("rotation", [0, 0, 0]), degrees=True).as_matrix()
    frame = gp_Ax3(gp_Pnt(*table.get("position", [0, 0, 0])), gp_Dir(*turn[:, 2]), gp_Dir(*turn[:, 0]))
    if table["shape"] == "sphere":
        return Geom_SphericalSurface(frame, table["radius"])
    if table["shape"] == "plane":
        return Geom_RectangularTrimmedSurface(Geom_Plane(frame), *[-table["size"] / 2, table["size"] / 2] * 2)
    net = np.array(table["points"], float)
    rows, columns, _ = net.shape
    poles, weights = Array2_gp_Pnt(1, rows, 1, columns), Array2_double(1, rows, 1, columns)
    for i, j in np.ndindex(rows, columns):
        poles.SetValue(i + 1, j + 1, gp_Pnt(*net[i, j]))
        weights.SetValue(i + 1, j + 1, table["weights"][i][j] if "weights" in table else 1.0)
    knots, repeats = zip(*(np.unique(np.array(table[f"knots_{name}"], float), return_counts=True) for name in "uv"))
    rows = [*(_row(Array1_double, each) for each in knots), *(_row(Array1_int, each) for each in repeats)]
    return Geom_BSplineSurface(poles, weights, *rows, *table["degrees"])


def write(shapes, path):
    """Write some shapes to a STEP or an IGES file."""
    from OCP.IGESControl import IGESControl_Writer
    from OCP.STEPControl import STEPControl_AsIs, STEPControl_Writer

    writer = IGESControl_Writer() if path.suffix == ".igs" else STEPControl_Writer()
    for shape in shapes:
        writer.AddShape(shape) if path.suffix == ".igs" else writer.Transfer(shape, STEPControl_AsIs)
    writer.Write(str(path))
    return path


def drilled_plate_and_ball():
    """A plate 60 by 60 by 20, with a hole of radius 8 at (10, 0); a ball of radius 10 about the middle of its top."""
    from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
    from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder, BRepPrimAPI_MakeSphere
    from OCP.gp import gp_Ax2

    drill = BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(10, 0, -30), gp_Dir(0, 0, 1)), 8, 40).Shape()
    plate = BRepAlgoAPI_Cut(BRepPrimAPI_MakeBox(gp_Pnt(-30, -30, -20), 60, 60, 20).Shape(), drill).Shape()
    return plate, BRepPrimAPI_MakeSphere(gp_Ax2(gp_Pnt(0, 0, 0), gp_Dir(1, 2, 3)), 10).Shape()
