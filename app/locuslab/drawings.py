"""Read the lines of a user's DXF or SVG drawing."""

import io
import itertools
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import StudyError
from .reading import decode

EXTENSIONS = ".dxf", ".svg"
MOST_BYTES, MOST_POINTS = 50_000_000, 100_000

_SAG = 5e-4  # of an entity's size
_FARTHEST = 1e15
_STRAIGHT = "LINE", "LWPOLYLINE", "POLYLINE"
_PIECES = 24  # of a curved segment of an SVG
_INCH, _PIXELS = 0.0254, 96


class Segment(NamedTuple):
    """A straight line of a drawing."""

    start: complex
    end: complex
    layer: str


class Drawing(NamedTuple):
    """A drawing in its own unit, with y upwards. Points are complex numbers."""

    lines: list[NDArray[np.complex128]]
    """Its curves as polylines."""
    features: NDArray[np.complex128]
    """The ends of its lines and the centres of its circles."""
    metres: float | None
    """The size of its unit, if it states one."""


class Segments(NamedTuple):
    """The straight lines of a DXF file."""

    lines: tuple[Segment, ...]
    """Its lines and the sides of its straight polylines, each with a complex `start` and `end`, and a `layer`."""
    others: tuple[str, ...]
    """The type of each entity that is not among those."""
    metres: float | None
    """The size of its unit, if it states one."""


class _Lines:
    def __init__(self) -> None:
        self.lines, self.features, self._count = list[NDArray[np.complex128]](), list[complex](), 0

    def add(self, points: NDArray[np.complex128]) -> None:
        self._count += len(points)
        if self._count > MOST_POINTS:
            raise ValueError(f"its lines have more than {MOST_POINTS:,} points, which is the limit")
        if len(points) > 1 and np.isfinite(points).all() and (points != points[0]).any():
            self.lines.append(points)

    def drawing(self, metres: float | None) -> Drawing:
        if not self.lines:
            raise ValueError("it has no lines")
        return Drawing(self.lines, np.array(self.features, complex), metres)


def _dxf(path: Path) -> tuple[Drawing, Segments]:
    import ezdxf
    from ezdxf import disassemble, units
    from ezdxf.entities import Circle

    document, found, segments, others = ezdxf.readfile(path), _Lines(), list[Segment](), list[str]()
    for entity in disassemble.recursive_decompose(document.modelspace()):
        if isinstance(entity, Circle):
            found.features.append(complex(*entity.ocs().to_wcs(entity.dxf.center).vec2))
        outline = None if "TEXT" in entity.dxftype() else disassemble.make_primitive(entity).path
        if outline and entity.dxftype() in _STRAIGHT and not outline.has_curves:
            ends = [complex(each.x, each.y) for each in outline.control_vertices()]
            segments += [Segment(*pair, entity.dxf.layer) for pair in itertools.pairwise(ends)]
        else:
            others.append(entity.dxftype())
        for part in outline.sub_paths() if outline else ():
            box = part.bbox()
            if not (farthest := max(map(abs, (*box.extmin, *box.extmax)))) + box.size.magnitude < _FARTHEST:
                raise ValueError(f"it has a place that is no number, or is beyond {_FARTHEST:g}")
            sag = max(_SAG * box.size.magnitude, 1e-9 * farthest)  # rounding would never let a finer one be reached
            found.add(np.array([complex(each.x, each.y) for each in (part.flattening(sag) if sag else ())]))
            corners = (part.start, part.end) if part.has_curves else part.control_vertices()
            found.features += [complex(each.x, each.y) for each in corners]
    known = 0 < document.units < len(units.METER_FACTOR) and units.METER_FACTOR[document.units]
    drawing = found.drawing(1 / known if known else None)
    return drawing, Segments(tuple(segments), tuple(others), drawing.metres)


def _svg(path: Path) -> Drawing:
    """The origin is the page's lower left corner. Only a page whose width has a unit of length has a scale."""
    import svgelements as svg

    text, found = decode(path.read_bytes()), _Lines()
    if text is None or "<!ENTITY" in text:
        raise ValueError("it is not text" if text is None else "it declares XML entities, which are not read")
    page = svg.SVG.parse(io.StringIO(text.lstrip()), ppi=_PIXELS)
    if not isinstance(page, svg.SVG):
        raise ValueError("it is not an SVG drawing")
    top = 1j * (page.height if page.viewbox or "height" in page.values else 0.0)
    for shape in page.elements(lambda each: isinstance(each, svg.Shape) and each.values.get("visibility") != "hidden"):
        for part in svg.Path(abs(svg.Path(shape))).as_subpaths():
            segments = [each for each in part if not isinstance(each, svg.Move) and each.start is not None]
            pieces = (
                each.npoint(np.linspace(0, 1, 2 if isinstance(each, svg.Linear) else _PIECES + 1)) for each in segments
            )
            lines = [top + np.asarray(piece, float) @ (1, -1j) for piece in pieces]
            found.add(
                np.concatenate([line[bool(index) :] for index, line in enumerate(lines)] or [np.zeros(0, complex)])
            )
            found.features += [end for line in lines for end in (line[0], line[-1])]
    scaled = re.search(r"(mm|cm|in|pt|pc)\s*$", str(page.values.get("width", "")))
    return found.drawing(_INCH / _PIXELS if scaled else None)


@lru_cache(maxsize=4)
def _read(path: Path, version: tuple[int, int]) -> tuple[Drawing, Segments] | str:
    """Return a file's drawing, or why it has none. `version` changes when the file does."""
    try:
        return _dxf(path) if path.suffix.lower() == ".dxf" else (_svg(path), Segments((), (), None))
    except Exception as error:  # each library has many of its own for a damaged file
        return re.sub(f"(File )?'?{re.escape(str(path))}'?", "it", str(error)).strip(" .") or "it is damaged"


def read_drawing(path: Path) -> Drawing:
    """Return the lines of a DXF or an SVG file, which is read again only if it has changed. Raises `StudyError`."""
    return _checked(path)[0]


def read_segments(path: Path) -> Segments:
    """Return the straight lines of a DXF file. Raises `StudyError`."""
    return _checked(path)[1]


def _checked(path: Path) -> tuple[Drawing, Segments]:
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise StudyError(f"{path.name} cannot be read: {getattr(error, 'strerror', error)}") from None
    if path.suffix.lower() not in EXTENSIONS:
        raise StudyError(f"{path.name} is neither a DXF nor an SVG file")
    if not path.is_file() or status.st_size > MOST_BYTES:
        raise StudyError(f"{path.name} is no file of at most {MOST_BYTES // 10**6} MB")
    if isinstance(found := _read(path, (status.st_mtime_ns, status.st_size)), str):
        raise StudyError(f"{path.name} cannot be shown: {found}")
    return found
