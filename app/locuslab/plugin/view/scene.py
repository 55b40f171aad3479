"""What a plugin shows, as plain data. Positions have two coordinates in a planar scene, else three."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locuslab.engine import Floats, Point

from ..colours import Colour, Tone
from ..interaction.editing import Changes, Handle

MarkerShape = Literal["dot", "ring", "diamond", "square", "cross", "triangle"]


@dataclass(frozen=True, eq=False)
class Curve:
    """A polyline. With `branch`, its points are that branch's, and a click on it goes there."""

    points: ArrayLike
    colour: Colour = Tone.INK
    width: float = 2.5  # pixels
    dashed: bool = False
    branch: int | None = None
    legend: str = ""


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
    """Plain text. With `length`, that number and the study's unit follow it. It stands off in the direction `away`.

    One that would cover an earlier one is left out.
    """

    position: ArrayLike
    text: str
    length: float | None = None
    away: ArrayLike = (0, -1)
    name: str = ""
    locked: bool = False


@dataclass(frozen=True, eq=False)
class Arrow:
    """A vector at a point. `legend` names its colour in the key, and `text` stands at its tip."""

    position: ArrayLike
    vector: ArrayLike
    colour: Colour = Tone.INK
    legend: str = ""
    text: str = ""


@dataclass(frozen=True, eq=False)
class Patch:
    """The union of some polygons, each given anticlockwise, shaded under the curves."""

    polygons: Sequence[ArrayLike]
    colour: Colour = Tone.MUTED
    legend: str = ""
    branch: int | None = None


@dataclass(frozen=True, eq=False)
class Region:
    """A box in which the search could not resolve the solutions. It is shown only on request."""

    points: ArrayLike  # its lowest and its highest corner


@dataclass(frozen=True, eq=False)
class Link:
    """A rigid body: a boss at one point, a bar between two, or a plate round more. A planar scene stacks layers."""

    points: ArrayLike
    colour: Colour = Tone.FIRST
    layer: int = 0
    ghost: bool = False
    """Is it only where the body could also be?"""


@dataclass(frozen=True, eq=False)
class Slot:
    """A straight guide between two points. With `block`, a block sits in it there."""

    points: ArrayLike
    colour: Colour = Tone.MUTED
    block: ArrayLike | None = None
    block_colour: Colour = Tone.FIRST
    layer: int | None = None
    """That of the link in which it is cut. Without one, it lies under them all."""


@dataclass(frozen=True, eq=False)
class Pin:
    """A joint of a planar linkage, with its name beside it."""

    position: ArrayLike
    name: str = ""
    grounded: bool = False
    locked: bool = False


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
        vertices, triangles = points.reshape(-1, 3), _triangles(rows, columns)
        finite = np.asarray(np.isfinite(vertices).all(axis=1))
        with np.errstate(all="ignore"):
            order: Literal[1, 2] = 2 if min(rows, columns) > 2 else 1
            normals = np.cross(*np.gradient(points, axis=(0, 1), edge_order=order)).reshape(-1, 3)
        vertices, normals = (np.nan_to_num(array, posinf=0, neginf=0) for array in (vertices, normals))
        return cls(vertices, normals, triangles[finite[triangles].all(axis=1)])

    @classmethod
    def revolved(
        cls, profile: ArrayLike, sides: int = 64, start: ArrayLike = (0, 0, 0), axis: ArrayLike = (0, 0, 1)
    ) -> "Mesh":
        """A profile turned about a unit axis. Each row is a radius and a height.

        A row may go on with the normal's outward and upward parts. Then a row that is repeated makes a sharp rim.
        """
        way, angles = np.asarray(axis, float), np.linspace(0, 2 * np.pi, sides + 1)[:, None]
        first = np.cross(way, np.eye(3)[np.argmin(np.abs(way))])
        first /= np.linalg.norm(first)
        out = (np.cos(angles) * first + np.sin(angles) * np.cross(way, first))[:, None]
        radius, height, *normal = np.transpose(profile)[..., None]
        points = start + out * radius + way * height
        if not normal:
            return cls.grid(points)
        normals = out * normal[0] + way * normal[1]
        return cls(points.reshape(-1, 3), normals.reshape(-1, 3), _triangles(*points.shape[:2]))


@lru_cache(maxsize=16)
def _triangles(rows: int, columns: int) -> NDArray[np.int64]:
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Surface:
    """A lit mesh, placed by a 4×4 transform. A click on it shows the handles of its `group`."""

    mesh: Mesh
    transform: Floats | None = None
    colour: Colour = Tone.FIRST
    opaque: bool = False
    group: str = ""


Item = Curve | Marker | Label | Arrow | Patch | Region | Link | Slot | Pin | Surface | Handle


@dataclass(frozen=True, eq=False)
class Scene:
    """All that stands still in the viewport."""

    items: Sequence[Item] = ()
    planar: bool = False
    axes: Sequence[str] = ("x", "y", "z")
    caption: str = ""
    extent: ArrayLike | None = None
    """Further points that fitting the view must take in, such as all the places that a mechanism sweeps."""
    idle: Sequence[Item] = ()
    """What is shown in place of the cursor's items while there is no cursor."""
    focused: bool = False
    """Is only the cursor's branch shown, here and in the plots?"""
    diagram: bool = False
    """Are the axes different quantities? `extent` is then their ranges, and each may get a scale of its own."""


@dataclass(frozen=True, eq=False)
class Canvas:
    """A further planar picture beside the viewport, such as a dial. It always shows its scene's `extent`."""

    title: str
    scene: Scene
    at: Callable[[Point], Sequence[Item]] = lambda point: ()
    """What moves with the cursor."""
    click: Callable[[Floats], Changes] | None = None
    """What a click on an empty place changes, if anything. It may raise `StudyError`."""
