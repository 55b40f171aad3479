"""One moment of a scene, with all that is needed to draw it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtGui import QColor

from locuslab.plugin import Colour, Floats, Item, Point, Scene, Tone
from locuslab.study.presentation import Presentation

from ..widgets.theme import Theme
from .extent import points_of


@dataclass(frozen=True, eq=False)
class Frame:
    """A scene, with the items that move with the cursor as they are at one point."""

    scene: Scene
    moving: Sequence[Item] = ()
    colours: Sequence[int] = ()
    length_unit: str = ""
    greyed: bool = False
    """It is not an answer for the present study."""

    @classmethod
    def of(cls, presentation: Presentation, point: Point | None, moving: Sequence[Item]) -> "Frame":
        return cls(presentation.scene_for(point), moving, presentation.colours, presentation.study.length_unit)

    @classmethod
    def at(cls, presentation: Presentation, point: Point | None) -> "Frame":
        return cls.of(presentation, point, presentation.items_at(point))

    @property
    def items(self) -> list[Item]:
        return [*self.scene.items, *self.moving]

    @property
    def blank(self) -> bool:
        """Whether there is nothing to draw.

        A diagram's axes count as something, and so does an empty sheet to draw on.
        """
        return not self.items and self.scene.extent is None

    def points(self) -> Floats:
        return points_of(self.items, self.scene.extent)

    def colour(self, colour: Colour, theme: Theme) -> QColor:
        if self.greyed:
            return QColor(theme.tones[Tone.MUTED])
        if isinstance(colour, Tone):
            return QColor(theme.tones[colour])
        return theme.branch(self.colours[colour] if colour < len(self.colours) else colour)
