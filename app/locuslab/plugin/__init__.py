"""All that a plugin imports."""

from locuslab.engine import (
    ANGLE,
    LENGTH,
    Box,
    Branch,
    Control,
    Floats,
    Method,
    Point,
    Points,
    Solutions,
    SpecialPoint,
    Variable,
)
from locuslab.errors import StudyError, suggestion
from locuslab.formulas import Expression

from .colours import Colour, Tone
from .compound import Group, Interval, Variants, Vector
from .curve_problem import CurveProblem
from .curve_result import CurveResult
from .curve_views import markers, regions, residual_plot, special_table
from .editing import Action, Along, Around, Ask, Changes, Drive, Gesture, Handle, Mark, Stored, Tool
from .exporter import Exporter
from .hooks import hookimpl
from .lists import Items, Name, Named, check_key
from .plots import Plot, Quantity, Row, Table, unit_text
from .problem import Problem, Request, Result
from .scene import Arrow, Curve, Item, Label, Link, Marker, MarkerShape, Mesh, Patch, Pin, Region, Scene, Slot, Surface
from .settings import Angle, Choice, Coordinate, Flag, Formula, Length, Number, Reading, Setting, Text
from .values import Values

__all__ = [
    "ANGLE",
    "LENGTH",
    "Action",
    "Along",
    "Angle",
    "Around",
    "Arrow",
    "Ask",
    "Box",
    "Branch",
    "Changes",
    "Choice",
    "Colour",
    "Control",
    "Coordinate",
    "Curve",
    "CurveProblem",
    "CurveResult",
    "Drive",
    "Exporter",
    "Expression",
    "Flag",
    "Floats",
    "Formula",
    "Gesture",
    "Group",
    "Handle",
    "Interval",
    "Item",
    "Items",
    "Label",
    "Length",
    "Link",
    "Mark",
    "Marker",
    "MarkerShape",
    "Mesh",
    "Method",
    "Name",
    "Named",
    "Number",
    "Patch",
    "Pin",
    "Plot",
    "Point",
    "Points",
    "Problem",
    "Quantity",
    "Reading",
    "Region",
    "Request",
    "Result",
    "Row",
    "Scene",
    "Setting",
    "Slot",
    "Solutions",
    "SpecialPoint",
    "Stored",
    "StudyError",
    "Surface",
    "Table",
    "Text",
    "Tone",
    "Tool",
    "Values",
    "Variable",
    "Variants",
    "Vector",
    "check_key",
    "hookimpl",
    "markers",
    "regions",
    "residual_plot",
    "special_table",
    "suggestion",
    "unit_text",
]
