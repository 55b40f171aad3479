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
    Solutions,
    SpecialPoint,
    Variable,
)
from locuslab.errors import StudyError
from locuslab.formulas import Expression

from .compound import Group, Interval, Variants, Vector
from .curve_problem import CurveProblem
from .curve_result import CurveResult
from .curve_views import markers, regions, residual_plot
from .hooks import hookimpl
from .lists import Items, Name, Named
from .plots import Plot, Quantity, Row, Table
from .problem import Problem, Request, Result
from .scene import (
    Along,
    Around,
    Changes,
    Colour,
    Curve,
    Drive,
    Handle,
    Item,
    Label,
    Link,
    Marker,
    MarkerShape,
    Mesh,
    Pin,
    Region,
    Scene,
    Surface,
    Tone,
)
from .settings import Angle, Choice, Coordinate, Flag, Formula, Length, Number, Reading, Setting, Text
from .values import Values

__all__ = [
    "ANGLE",
    "LENGTH",
    "Along",
    "Angle",
    "Around",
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
    "Expression",
    "Flag",
    "Floats",
    "Formula",
    "Group",
    "Handle",
    "Interval",
    "Item",
    "Items",
    "Label",
    "Length",
    "Link",
    "Marker",
    "MarkerShape",
    "Mesh",
    "Method",
    "Name",
    "Named",
    "Number",
    "Pin",
    "Plot",
    "Point",
    "Problem",
    "Quantity",
    "Reading",
    "Region",
    "Request",
    "Result",
    "Row",
    "Scene",
    "Setting",
    "Solutions",
    "SpecialPoint",
    "StudyError",
    "Surface",
    "Table",
    "Text",
    "Tone",
    "Values",
    "Variable",
    "Variants",
    "Vector",
    "hookimpl",
    "markers",
    "regions",
    "residual_plot",
]
