"""Colours, as plugins name them."""

import enum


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
    FAULT = enum.auto()


Colour = Tone | int
"""A tone, or the index of the branch whose colour is meant."""
