"""Turn the drag of a handle into edits."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.errors import PluginError, StudyError
from locuslab.gui.state.form_entries import name_of
from locuslab.gui.state.session import Session
from locuslab.host import blaming
from locuslab.plugin import Drive, Floats, Job, Mark, Number, Setting, Vector, rounded
from locuslab.plugin.settings.single import DEGREES
from locuslab.plugin.view.plots import unit_text, with_suffix
from locuslab.study import Study

from .detents import Detents
from .picking import Grab

_ALIGNED = 4  # pixels
_NEAREST = 10  # pins: in a crowd, every place would line up with some pin


class Resolution(NamedTuple):
    """How finely the pointer sets lengths."""

    pixel: float
    grid: float = 0.0
    """With snapping, its spacing."""
    pins: Floats = np.zeros((0, 3))
    """The places of the pins with which a place lines up, in x or in y, when it comes near to that."""

    def length(self, value: float) -> float:
        return (
            rounded(round(value / self.grid) * self.grid, self.grid / 10) if self.grid else rounded(value, self.pixel)
        )

    def place(self, place: Floats) -> Floats:
        tidy = np.array([self.length(part) for part in place.tolist()])
        for axis, pin in self.alignments(place):
            tidy[axis] = pin[axis]
        return tidy

    def alignments(self, place: Floats) -> Iterator[tuple[int, Floats]]:
        """Yield each axis on which a place takes a pin's coordinate, with that pin's place."""
        pins = self.pins[np.argsort(np.linalg.norm(self.pins - place, axis=1))[:_NEAREST]]
        for axis in (0, 1) if len(pins) else ():
            gaps = np.abs(pins[:, axis] - place[axis])
            if gaps.min() <= _ALIGNED * self.pixel:
                yield axis, pins[gaps.argmin()]


def pull(session: Session, grab: Grab, place: Floats, resolution: Resolution, detents: Detents | None = None) -> str:
    """Apply a handle's move to `place`. Returns the new values in words, or why they are refused."""
    study, exact = session.study, grab.handle.rounds == "place"
    try:
        with blaming(study.problem):
            outcome = grab.handle.drag(grab.spot, resolution.place(place) if exact else place)
            if isinstance(outcome, Drive):
                session.drive(outcome)
                return _driven(session, outcome)
            if isinstance(outcome, Job):
                session.edit_later(outcome)
                return ""
            if not isinstance(outcome, Mapping):
                raise TypeError(f"the drag of the handle '{grab.handle.name}' must give changes or a Drive")
            settings = {} if exact else {path: study.lookup(path)[0] for path in outcome}
            changes = {path: _tidy(setting, outcome[path], resolution) for path, setting in settings.items()}
        if detents and not exact and (caught := detents.caught(outcome, resolution.pixel)):
            return _stop_at(session, detents.study, *caught)
        session.edit(outcome if exact else changes)
        if grab.handle.shows in outcome:
            changes = {grab.handle.shows: changes.get(grab.handle.shows, outcome[grab.handle.shows])}
            settings = {path: session.study.lookup(path)[0] for path in changes}
    except StudyError as error:
        return ": ".join(filter(None, (error.key, error.cause)))
    except PluginError as error:
        session.report(error)
        return ""
    words = []
    for path, value in changes.items():
        setting = settings[path]
        number = setting.item if isinstance(setting, Vector) else setting
        if isinstance(number, Number):
            text = ", ".join(f"{part:.6g}" for part in (value if isinstance(value, list) else [value]))
            words.append(f"{name_of(study, path)} {with_suffix(text, unit_text(number.unit, study.length_unit))}")
    return "   ".join(words)


def _stop_at(session: Session, grabbed: Study, path: str, mark: Mark) -> str:
    """Set a number exactly to its mark.

    The rest of its vector, which the drag may have rounded, goes back as it was.
    """
    whole = path.rpartition(".")[0]
    restored = {whole: grabbed.lookup(whole)[1]} if whole and isinstance(grabbed.lookup(whole)[0], Vector) else {}
    session.edit({**restored, path: mark.value})
    return f"{name_of(grabbed, path)} {mark.value:.6g}: {mark.text}"


def _tidy(setting: Setting, value: Any, resolution: Resolution) -> Any:
    """Round a dragged value to no more digits than the pointer can aim at. None clears a setting, and is kept."""
    if value is None:
        return None
    if isinstance(setting, Vector):
        return [_tidy(setting.item, part, resolution) for part in value]
    if not isinstance(setting, Number) or not math.isfinite(value):
        return value
    tidy = rounded(value, 0.1) if setting.unit == DEGREES else resolution.length(value)
    if setting.positive and value > 0 and (tidy <= 0 or value < 10 * resolution.pixel * (not resolution.grid)):
        tidy = rounded(value, value / 10)
    return min(max(tidy, setting.low), setting.high)


def _driven(session: Session, drive: Drive) -> str:
    shown, cursor = session.shown, session.cursor
    if shown is None or cursor is None or drive.variable not in shown.quantities:
        return ""
    quantity = shown.quantities[drive.variable]
    short = cursor[drive.variable] - drive.value
    if quantity.cycle:
        short = math.remainder(short, quantity.cycle[1] - quantity.cycle[0])
    return shown.in_words(quantity, cursor) + (": it can go no further" if abs(short) > 1e-9 else "")
