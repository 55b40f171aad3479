"""Read a DXF drawing of lines as a linkage: each line is a link, and ends that meet are a pin."""

import itertools
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from locuslab.plugin import Imported, Question, Segments, StudyError, counted, listed, mechanics, read_segments

from ..model import GROUND
from .parts import MOST_JOINTS, Input, Parts

_MEETING = 1e-3  # of the median line's length
_FRAME = re.compile("ground|frame|base|fixed", re.IGNORECASE)
_UNITS = "mm", "cm", "dm", "m", "in", "ft", "μm"

_Bar = frozenset[int]


def _pins(drawing: Segments) -> tuple[list[complex], dict[_Bar, str]]:
    """Return where the lines end, and each line's layer by the ends that are on it."""
    segments = [each for each in drawing.lines if abs(each.end - each.start) > 1e-30]
    if not 0 < len(segments) <= MOST_JOINTS:
        raise StudyError(f"it has {len(segments):,} straight lines, and a linkage needs from 1 to {MOST_JOINTS}")
    near = _MEETING * float(np.median([abs(each.end - each.start) for each in segments]))
    places, bars = list[complex](), dict[_Bar, str]()
    for end in (end for each in segments for end in (each.start, each.end)):
        places += [] if any(abs(end - place) <= near for place in places) else [end]
    for start, end, layer in segments:
        along = (np.array(places) - start) / (end - start)
        held = frozenset(np.flatnonzero(abs(along - along.real.clip(0, 1)) * abs(end - start) <= near).tolist())
        if len(held) > 1 and not _FRAME.search(bars.get(held, "")):
            bars[held] = layer
    return places, bars


def _connected(bars: dict[_Bar, str]) -> dict[_Bar, str]:
    """Return the largest set of bars that hang together, with one on a layer for the ground if there is any."""
    groups: list[set[_Bar]] = []
    for bar in bars:
        touching = [group for group in groups if any(bar & other for other in group)]
        groups = [*(group for group in groups if group not in touching), {bar}.union(*touching)]
    best = max(
        groups, key=lambda group: (any(_FRAME.search(bars[bar]) for bar in group) and len(group) > 1, len(group))
    )
    return {bar: layer for bar, layer in bars.items() if bar in best}


def _plates(bars: list[_Bar]) -> list[_Bar]:
    """Join the bars that make a triangle, or share two pins, since they move as one."""
    links = list[_Bar]()
    for bar in bars:
        while True:
            touching = [link for link in links if link & bar]
            pairs = itertools.combinations(touching, 2)
            rigid = [link for link in touching if len(link & bar) > 1]
            rigid = rigid or next(([a, b] for a, b in pairs if (a & b) - bar and a & bar != b & bar), [])
            if not rigid:
                break
            links, bar = [link for link in links if link not in rigid], bar.union(*rigid)
        links.append(bar)
    return links


class _Sketch:
    """The links of a drawing, before the ground and the input are chosen."""

    def __init__(self, drawing: Segments) -> None:
        self._places, every = _pins(drawing)
        if not every:
            raise StudyError("its lines are all too short")
        bars, self._notes = _connected(every), list[str]()
        frame = frozenset[int]().union(*(bar for bar, layer in bars.items() if _FRAME.search(layer)))
        self._links = _plates([*filter(None, [frame]), *bars])
        if len(self._links) < 2:
            raise StudyError("its lines make one rigid body. Ends must meet to be pinned, and a triangle is rigid")
        self._framed = next((k for k, link in enumerate(self._links) if frame and frame <= link), None)
        symbols = (
            unit for unit in _UNITS if drawing.metres and np.isclose(mechanics.metres_per(unit) or 0, drawing.metres)
        )
        self._unit = next(symbols, "")
        if apart := len(every) - len(bars):
            self._notes.append(f"Left out {counted(apart, 'line')} not joined to the linkage.")
        if kinds := [f"{count} {kind}" for kind, count in Counter(drawing.others).items()]:
            self._notes.append(f"Left out what is no straight line: {listed(kinds)}.")

    def _size(self, link: int) -> float:
        return max(abs(self._places[a] - self._places[b]) for a, b in itertools.combinations(self._links[link], 2))

    def imported(self, ground: int | None = None, input: int | None = None) -> Imported:
        """Return the study with these links, by index, as the ground and the input. Either may be left to a guess."""
        every = range(len(self._links))
        if ground is None:
            ground = max(every, key=self._size) if self._framed is None else self._framed
        cranks = [k for k in every if k != ground and self._links[k] & self._links[ground]]
        input = min(cranks, key=self._size) if input is None else input
        parts = Parts(notes=[*self._notes], unit=self._unit)
        joints = {k: parts.add_joint(self._places[k]) for k in sorted(frozenset[int]().union(*self._links))}
        labels = ["–".join(joints[k] for k in sorted(link)) for link in self._links]
        names = [
            parts.add_link([joints[k] for k in sorted(link)], label.replace("–", ""))
            for link, label in zip(self._links, labels)
        ]
        parts.weld([GROUND, names[ground]])
        parts.inputs.append(Input(names[input]))
        parts.notes.append(
            f"A DXF file marks no ground or input. {labels[ground]} is the ground, and {labels[input]} the input."
        )
        words = [f"{label}, {self._size(k):.4g} {self._unit}".strip() + " long" for k, label in enumerate(labels)]
        turning = partial(self.imported, ground)
        questions = (
            Question("Which link is the ground?", words, ground, self.imported),
            Question(
                "Which link is the input?",
                [words[k] for k in cranks],
                cranks.index(input),
                lambda k: turning(cranks[k]),
            ),
        )
        return replace(parts.imported(), questions=questions)


def read(path: Path) -> Imported:
    """Return the study of a DXF file's lines. Raises `StudyError`."""
    return _Sketch(read_segments(path)).imported()
