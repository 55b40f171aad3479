"""All that a plugin imports."""

from locuslab.engine import ANGLE, LENGTH, Branch, Curves, Floats, Point, SpecialPoint, Variable
from locuslab.errors import StudyError
from locuslab.formulas import Expression

from .compound import Group, Interval, Variants, Vector
from .curve_problem import CurveProblem
from .curve_result import CurveResult
from .curve_views import markers
from .hooks import hookimpl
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
    Scene,
    Surface,
    Tone,
)
from .settings import Angle, Choice, Coordinate, Formula, Length, Number, Setting, Text
from .values import Values

__all__ = [
    "ANGLE",
    "LENGTH",
    "Along",
    "Angle",
    "Around",
    "Branch",
    "Changes",
    "Choice",
    "Colour",
    "Coordinate",
    "Curve",
    "CurveProblem",
    "CurveResult",
    "Curves",
    "Drive",
    "Expression",
    "Floats",
    "Formula",
    "Group",
    "Handle",
    "Interval",
    "Item",
    "Label",
    "Length",
    "Link",
    "Marker",
    "MarkerShape",
    "Mesh",
    "Number",
    "Pin",
    "Plot",
    "Point",
    "Problem",
    "Quantity",
    "Request",
    "Result",
    "Row",
    "Scene",
    "Setting",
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
]
