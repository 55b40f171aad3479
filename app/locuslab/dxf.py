"""Write a DXF file that states its unit."""

import io
from collections.abc import Mapping
from typing import Any

from . import mechanics
from .errors import StudyError

_UNIT_CODES = {"in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6, "μm": 13, "dm": 14}  # for the header's $INSUNITS


def stated_unit(unit: str, file: str) -> str:
    """Return the symbol of a study's unit of length, for a `file`, such as "a DXF file", that is made at full size.

    Raises a `StudyError` on which the window asks for the unit, if there is none that CAD knows.
    """
    if (symbol := mechanics.length_symbol(unit) or "") in _UNIT_CODES:
        return symbol
    cause = f"{file} cannot state the unit {unit!r}" if unit else f"{file} states its unit, and this study has none"
    raise StudyError(f"{cause}; set the length unit to mm, cm, m, in or ft", "length_unit")


class DxfFile:
    """A DXF file to be exported, in a study's `unit`, with some `layers` and their colours' numbers.

    Raises as `stated_unit` does.
    """

    def __init__(self, unit: str, layers: Mapping[str, int]) -> None:
        import ezdxf

        self._document = ezdxf.new("R2010", units=_UNIT_CODES[stated_unit(unit, "a DXF file")])
        for name, colour in layers.items():
            self._document.layers.add(name, color=colour)
        self.space: Any = self._document.modelspace()
        """ezdxf's model space, to which entities are added."""

    def text(self, words: str, place: complex, height: float, layer: str) -> None:
        """Add words as they are, though DXF takes %%, a caret and a backslash for the start of a code."""
        literal = words.replace("%", "%%%").replace("^", "^ ").replace("\\", "\\U+005C")
        self.space.add_text(literal, height=height, dxfattribs={"layer": layer, "insert": (place.real, place.imag)})

    def encoded(self) -> bytes:
        """Return the file's bytes."""
        text = io.StringIO()
        self._document.write(text)
        return bytes(self._document.encode(text.getvalue()))
