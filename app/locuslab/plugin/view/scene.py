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
"""The names of the shapes in which a `Marker` can be drawn."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A polyline through `points`, `width` pixels wide.

    If `branch` is given, the points must be that branch's, and a click on the line moves the cursor there. `legend`
    names its colour in the legend.
    """

    points: ArrayLike
    colour: Colour = Tone.INK
    width: float = 2.5
    dashed: bool = False
    branch: int | None = None
    legend: str = ""
    name: str = ""
    """If it draws a part, such as a spring: what the pointer calls that, as for a `Link`."""
    kind: str = ""
    """The word before its name, such as "Spring"."""
    dots: ArrayLike | None = None
    """Places on it to mark with dots, in the order of a motion. A few arrowheads then show that order."""
    framed: bool = True
    """Whether fitting the view takes it in."""
    arcs: ArrayLike | None = None
    """The arc length at each of its points, if it draws only a stretch of its `branch`."""


@dataclass(frozen=True, eq=False)
class Image:
    """A picture that lies under a planar scene, between its lower left and its upper right corner in `points`."""

    points: ArrayLike
    pixels: NDArray[np.uint8]
    """Of shape (rows, columns, 4): red, green, blue and opacity, top row first. The window converts an array once."""
    opacity: float = 0.5


@dataclass(frozen=True, eq=False)
class Marker:
    """A symbol of fixed size on the screen.

    `legend` names its shape in the legend, and a click on it moves the cursor to `point`.
    """

    position: ArrayLike
    shape: MarkerShape = "dot"
    colour: Colour = Tone.INK
    legend: str = ""
    point: Point | None = None


@dataclass(frozen=True, eq=False)
class Label:
    """Plain text beside a position, set off from it in the direction `away`.

    If `length` is given, that number and the study's unit follow the text. A `Handle` may refer to the label by its
    `name`, and one that is `locked` has a padlock.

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
    """A vector drawn from a position. `legend` names its colour in the legend, and `text` stands at its tip."""

    position: ArrayLike
    vector: ArrayLike
    colour: Colour = Tone.INK
    legend: str = ""
    text: str = ""
    value: str = ""
    """Its size in words, such as "12 N", which the pointer reads."""
    follows_play: bool = False
    """Whether it is a velocity for rising arc length, which is reversed while the cursor runs the other way."""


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

    points: ArrayLike
    """The box's lowest and its highest corner."""


@dataclass(frozen=True, eq=False)
class Link:
    """A rigid body: a boss at one point, a bar between two, or a plate round more.

    In a planar scene, a link of a higher `layer` lies over one of a lower.
    """

    points: ArrayLike
    colour: Colour = Tone.FIRST
    layer: int = 0
    ghost: bool = False
    """Whether it is drawn faintly, as a place where the body could also be."""
    name: str = ""
    """What the pointer calls it. The quantities whose names begin with this belong to it."""
    kind: str = "Link"
    """The word before its name, such as "Cylinder"."""
    width: float = 1.0
    """Its bars' width, as a multiple of the usual."""
    details: Callable[[], Sequence["Item"]] | None = None
    """Return what is shown over the faded scene while it is selected, such as its free-body diagram."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A guide between two points, or a curved one through more. If `block` is a position, a block is drawn there."""

    points: ArrayLike
    colour: Colour = Tone.MUTED
    block: ArrayLike | None = None
    block_colour: Colour = Tone.FIRST
    layer: int | None = None
    """The layer of the link in which the slot is cut. Without one, it lies under all the links."""
    name: str = ""


@dataclass(frozen=True, eq=False)
class Pin:
    """A pin joint of a planar linkage, with its name beside it.

    A `grounded` one has a support, and a `locked` one a padlock.
    """

    position: ArrayLike
    name: str = ""
    grounded: bool = False
    locked: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that share vertices.

    The window uploads a mesh once, so keep it, and move it by a `Surface`'s transform.
    """

    vertices: Floats
    """Of shape (n, 3)."""
    normals: Floats
    """One for each vertex, of any length."""
    triangles: NDArray[np.int64]
    """Of shape (k, 3): the indices of each triangle's vertices."""

    @classmethod
    def grid(cls, points: Floats) -> "Mesh":
        """Make a mesh from (rows, columns, 3) points. Triangles that touch a point that is not finite are left out."""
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
        """Make a mesh by turning a profile about a unit `axis` through `start`. Each row is a radius and a height.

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
    name: str = ""
    """What the pointer calls it. By default that is its group."""


Item = Curve | Image | Marker | Label | Arrow | Patch | Region | Link | Slot | Pin | Surface | Handle
"""The type of anything that a scene can hold."""


@dataclass(frozen=True, eq=False)
class Scene:
    """All that stands still in the viewport: its items, and how they are viewed.

    A `planar` scene is shown in 2D at first. `axes` has the axes' labels, and `caption` a few words on the whole.
    """

    items: Sequence[Item] = ()
    planar: bool = False
    axes: Sequence[str] = ("x", "y", "z")
    caption: str = ""
    extent: ArrayLike | None = None
    """Further points that fitting the view must take in, such as all the places that a mechanism sweeps."""
    idle: Sequence[Item] = ()
    """What is shown in place of the cursor's items while there is no cursor."""
    focused: bool = False
    """Whether only the cursor's branch is shown, here and in the plots."""
    diagram: bool = False
    """Whether the axes are different quantities. `extent` is then their ranges, and each may get its own scale."""
    normal: ArrayLike | None = None
    """If a scene in space keeps to a plane, that plane's normal. The view then opens face-on."""
    logarithmic: Sequence[bool] = (False, False)
    """For each axis of a planar diagram, whether positions along it are the powers of ten of the numbers shown."""


@dataclass(frozen=True, eq=False)
class Canvas:
    """A further planar picture beside the viewport, such as a dial. It always shows its scene's `extent`."""

    title: str
    scene: Scene
    at: Callable[[Point], Sequence[Item]] = lambda point: ()
    """Return the items that move with the cursor, at its point."""
    click: Callable[[Floats], Changes] | None = None
    """Return the changes for a click on an empty place. It may raise `StudyError`."""
