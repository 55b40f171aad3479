"""One of several answers among which the user chooses, with a moving picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..interaction.editing import Changes
from .scene import Item, Scene


@dataclass(frozen=True, eq=False)
class Card:
    """An entry of the window's list of candidates."""

    title: str
    facts: Sequence[tuple[str, str]]
    """A few names, each with its value in words."""
    scene: Scene
    """The part of its planar picture that stands still. The `extent` should hold what moves."""
    at: Callable[[float], Sequence[Item]] = lambda share: ()
    """Return the items that move, at a share from 0 to 1 of a lap. The window calls this for every frame."""
    verdicts: Sequence[tuple[str, bool]] = ()
    """What was checked, each in a few words, and whether it is good news."""
    chosen: bool = False
    """Whether it is the one in the viewport."""
    changes: Changes | None = None
    """What a click on the card changes, as one undo step."""
    study: Mapping[str, Any] | None = None
    """If given, the card has a button that opens the study of this table."""
