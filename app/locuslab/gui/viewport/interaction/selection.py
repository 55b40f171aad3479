"""What the pointer is over and what is selected in the viewport, and the highlights that show them."""

from collections.abc import Sequence

from PySide6.QtGui import QPainter

from locuslab.errors import PluginError, StudyError
from locuslab.gui.state.extent import world_vertices
from locuslab.gui.state.session import Session
from locuslab.host import blaming
from locuslab.plugin import Floats, Item, Link, Marker, Pin, Slot, Surface
from locuslab.plugin.view.positions import check

from ..render import ink, machinery
from ..render.picture import Picture
from . import pointing
from .pointing import Thing


class Selection:
    """The selected thing is kept by its identity, so it stays selected while it moves or is edited."""

    def __init__(self, session: Session, picture: Picture) -> None:
        self._session, self._picture = session, picture
        self.pointed: Thing | None = None
        self._selected: Thing | None = None
        self._pins: Sequence[str] = ()

    def thing_at(self, pixel: Floats) -> Thing | None:
        """Return the thing under a pixel. A picture that is out of date has none."""
        shown, cursor, frame = self._session.shown, self._session.cursor, self._picture.frame
        if shown is None or frame.greyed:
            return None
        return pointing.thing_at(frame, shown, self._picture.camera, pixel, cursor.branch if cursor else 0)

    def select(self, thing: Thing | None) -> None:
        """Select one thing, or none."""
        self._selected, self._pins = thing, [thing.name] if thing and isinstance(thing.item, Pin) else ()

    def select_pins(self, names: Sequence[str]) -> None:
        """Select several pins, and nothing else."""
        self._selected, self._pins = None, names

    def toggled(self, thing: Thing | None) -> list[str]:
        """Return the names of the selected pins, with a pin added to them or taken out."""
        names = [pin.name for pin in self.pins]
        if not (thing and isinstance(thing.item, Pin)):
            return names
        return [name for name in names if name != thing.name] + [thing.name] * (thing.name not in names)

    @property
    def pins(self) -> list[Pin]:
        """The selected pins as they are drawn now."""
        return [item for item in self._picture.frame.items if isinstance(item, Pin) and item.name in self._pins]

    @property
    def link(self) -> Link | None:
        """The selected link as it is drawn now, if one is selected."""
        return thing.item if (thing := self.selected) and isinstance(thing.item, Link) else None

    def details(self) -> Sequence[Item]:
        """Return what the selected link shows of itself."""
        if not ((link := self.link) and link.details):
            return ()
        try:
            with blaming(self._session.study.problem):
                return check(link.details())
        except (PluginError, StudyError) as error:
            self.select(None)
            self._session.warn(str(error))
            return ()

    @property
    def selected(self) -> Thing | None:
        """The selected thing as it is drawn now, if it still is."""
        return next((Thing(item, getattr(item, "point", None)) for item in self._items_of(self._selected)), None)

    def _items_of(self, thing: Thing | None) -> list[Item]:
        """Return the items that draw a thing. One without a name is only itself."""
        if thing is None:
            return []
        identity = thing.identity
        if not any(part or part == 0 for part in identity[1:]):
            return [item for item in self._picture.frame.items if item is thing.item]
        return [
            item for item in self._picture.frame.items if type(item) is identity[0] and Thing(item).identity == identity
        ]

    def words(self, thing: Thing, separator: str = "\n") -> str:
        """Return a thing's name and values."""
        if not (shown := self._session.shown):
            return ""
        try:
            with blaming(shown.study.problem):
                values = pointing.values(thing, shown, self._session.cursor, self._picture.frame)
        except PluginError as error:
            values = [str(error)]
        return separator.join([pointing.title(thing, shown), *values])

    def paint(self, painter: QPainter) -> None:
        """Paint a glow on the selected thing, and a fainter one on that under the pointer."""
        camera, accent = self._picture.camera, self._picture.theme.accent
        chosen = [] if self._picture.details else self.pins or self._items_of(self._selected)
        for thing, items, alpha in ((self._selected, chosen, 0.38), (self.pointed, self._items_of(self.pointed), 0.18)):
            for item in items:
                glow = ink.faded(accent, alpha)
                if isinstance(item, Pin | Marker):
                    ink.disc(painter, ink.point(camera.project(item.position)[0]), 12, glow, ink.pen(glow))
                elif (line := pointing.outline(item)) is not None:
                    width = machinery.BAR_WIDTH + 6 if isinstance(item, Link) else 26 if isinstance(item, Slot) else 8
                    painter.setPen(ink.pen(glow, width))
                    ink.polylines(painter, camera.project_line(line))
                elif isinstance(item, Surface) and thing is self._selected and not item.group:
                    ink.brackets(painter, camera.project(world_vertices(item))[:, :2], accent)
