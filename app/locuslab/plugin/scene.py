"""What a plugin shows, as plain data. Positions have two coordinates in a planar scene, else three."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locuslab.engine import Floats, Point


class Tone(enum.Enum):
    """A colour by its role; the theme says what it looks like."""

    INK = enum.auto()
    MUTED = enum.auto()
    GUIDE = enum.auto()
    FIRST = enum.auto()
    SECOND = enum.auto()
    DRIVEN = enum.auto()
    X = enum.auto()
    Y = enum.auto()
    Z = enum.auto()


Colour = Tone | int
"""A tone, or the index of the branch whose colour is meant."""

MarkerShape = Literal["dot", "ring", "diamond", "square", "cross", "triangle"]


@dataclass(frozen=True, eq=False)
class Curve:
    """A polyline. With `branch`, its points are that branch's, and a click on it goes there."""

    points: ArrayLike
    colour: Colour = Tone.INK
    width: float = 2.5  # pixels
    dashed: bool = False
    branch: int | None = None


@dataclass(frozen=True, eq=False)
class Marker:
    """A symbol of fixed size on the screen. `legend` names its shape in the key; a click goes to `point`."""

    position: ArrayLike
    shape: MarkerShape = "dot"
    colour: Colour = Tone.INK
    legend: str = ""
    point: Point | None = None


@dataclass(frozen=True, eq=False)
class Label:
    """Plain text. With `length`, that number and the study's unit follow it. It stands off in the direction `away`."""

    position: ArrayLike
    text: str
    length: float | None = None
    away: ArrayLike = (0, -1)


@dataclass(frozen=True, eq=False)
class Region:
    """A box in which the search could not resolve the solutions. It is shown only on request."""

    points: ArrayLike  # its lowest and its highest corner


@dataclass(frozen=True, eq=False)
class Link:
    """A rigid body: a bar between two points, or a plate on more. In 3D, layers stack along z."""

    points: ArrayLike
    colour: Colour = Tone.FIRST
    layer: int = 0


@dataclass(frozen=True, eq=False)
class Pin:
    position: ArrayLike
    name: str = ""
    grounded: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles. The window uploads a mesh once, so keep it and move it by a `Surface`'s transform."""

    vertices: Floats  # (n, 3)
    normals: Floats  # (n, 3), of any length
    triangles: NDArray[np.int64]  # (k, 3)

    @classmethod
    def grid(cls, points: Floats) -> "Mesh":
        """From (rows, columns, 3) points. Triangles that touch a point that is not finite are left out."""
        rows, columns, _ = points.shape
        index = np.arange(rows * columns).reshape(rows, columns)
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
        triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
        vertices = points.reshape(-1, 3)
        finite = np.asarray(np.isfinite(vertices).all(axis=1))
        with np.errstate(all="ignore"):
            order: Literal[1, 2] = 2 if min(rows, columns) > 2 else 1
            normals = np.cross(*np.gradient(points, axis=(0, 1), edge_order=order)).reshape(-1, 3)
        vertices, normals = (np.nan_to_num(array, posinf=0, neginf=0) for array in (vertices, normals))
        return cls(vertices, normals, triangles[finite[triangles].all(axis=1)])


@dataclass(frozen=True, eq=False)
class Surface:
    """A lit mesh, placed by a 4×4 transform. A click on it shows the handles of its `group`."""

    mesh: Mesh
    transform: Floats | None = None
    colour: Colour = Tone.FIRST
    opaque: bool = False
    group: str = ""


class Along(NamedTuple):
    """Keeps a handle on the line through it in this direction."""

    direction: ArrayLike


class Around(NamedTuple):
    """Keeps a handle on its circle about this axis through this centre."""

    centre: ArrayLike
    axis: ArrayLike


class Drive(NamedTuple):
    """Move the cursor along its branch until a variable has this value, or as far towards it as it goes."""

    variable: str
    value: float


Changes = Mapping[str, Any]
"""New stored values by path, as `Study.replace` takes them."""


@dataclass(frozen=True, eq=False)
class Handle:
    """Something to pull. `drag` gets where it was grabbed and where that spot is now, in three coordinates.

    A knob is grabbed at its position, an arrow from `path`'s start to its position, and a ring or an
    invisible grip anywhere on `path`. One with a `group` shows only while that group is chosen.
    """

    name: str
    position: ArrayLike
    drag: Callable[[Floats, Floats], Changes | Drive]
    hint: str = ""
    track: Along | Around | None = None
    style: Literal["knob", "arrow", "ring", "grip"] = "knob"
    path: ArrayLike | None = None
    colour: Colour = Tone.INK
    group: str = ""


Item = Curve | Marker | Label | Region | Link | Pin | Surface | Handle


@dataclass(frozen=True, eq=False)
class Scene:
    items: Sequence[Item] = ()
    planar: bool = False
    axes: Sequence[str] = ("x", "y", "z")
    caption: str = ""
    extent: ArrayLike | None = None
    """Further points that fitting the view must take in, such as all the places that a mechanism sweeps."""
    diagram: bool = False
    """Are the axes different quantities? `extent` is then their ranges, and each may get a scale of its own."""
