"""Colours, as plugins name them."""

import enum


class Tone(enum.Enum):
    """A colour named by its role in a picture. The light or dark theme says what it looks like."""

    INK = enum.auto()
    MUTED = enum.auto()
    GUIDE = enum.auto()
    FIRST = enum.auto()
    SECOND = enum.auto()
    DRIVEN = enum.auto()
    X = enum.auto()
    Y = enum.auto()
    Z = enum.auto()
    FAULT = enum.auto()


Colour = Tone | int
"""A `Tone`, or the index of the branch whose colour is meant."""

PAPER_BRANCHES = "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
"""The branches' colours, from Okabe and Ito's set, which stays distinct with each kind of colour blindness."""
PAPER_TONES = {
    Tone.INK: "#1f2633",
    Tone.MUTED: "#9aa3b2",
    Tone.GUIDE: "#c3c9d4",
    Tone.FIRST: "#8fb0d6",
    Tone.SECOND: "#d9bd8b",
    Tone.DRIVEN: "#5fb3a1",
    Tone.X: "#d1495b",
    Tone.Y: "#2e9e5b",
    Tone.Z: "#3a76d8",
    Tone.FAULT: "#e5484d",
}


def on_paper(colour: Colour) -> str:
    """Return a colour as "#rrggbb" in the light theme, for an export that draws its own pictures."""
    return PAPER_TONES[colour] if isinstance(colour, Tone) else PAPER_BRANCHES[colour % len(PAPER_BRANCHES)]
