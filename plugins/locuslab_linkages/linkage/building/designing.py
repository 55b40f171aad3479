"""Put a study's `Design` together: its frame, its gears, and what moves, holds and limits its inputs."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Values

from ...model import GROUND, TIME, Constraint, Design, Held, Range
from .drives import motion_of
from .gearing import geared_travels, gears_of, mesh_of, never_repeat
from .inputs import Span, held_value, inputs_of, limits_of
from .loading import is_loaded
from .reading import drawn_joints, drawn_values, frame_of, input_of
from .references import is_length

UNREPEATED_TURNS = 2
"""How far to each side the input of gears that never repeat is followed, if it has no stroke."""


def _size(p: Values) -> float:
    places = np.array([0j, *drawn_joints(p).values()])[bool(vars(p.joints)) :]
    return float(np.abs(places - places[0]).max()) or 1.0


@lru_cache(maxsize=32)
def mechanism_of(p: Values) -> Design:
    """Return the design with all its freedoms: none of its inputs is held, driven or limited. Raises `StudyError`."""
    motion = motion_of(p)
    frame = frame_of(p, next(iter(motion.laws)) if motion else input_of(p))
    meshes = [mesh_of(gear, frame, p, _size(p)) for gear in gears_of(p)]
    return frame.with_constraints(*meshes) if meshes else frame


def holding(p: Values, values: Mapping[str, float]) -> Design:
    """Return the design with some variables held at these values."""
    held = [Held(name, float(value), None if is_length(p, name) else _size(p)) for name, value in values.items()]
    return mechanism_of(p).with_constraints(*held) if held else mechanism_of(p)


def design_of(p: Values, whole: bool = False) -> Design:
    """Return the design whose curve is the study's motion. With `whole`, no stroke limits it. Raises `StudyError`."""
    mechanism = mechanism_of(p)
    input, spans = mechanism.structure.input, dict[str, Span]()
    further: list[Constraint] = []
    if motion := motion_of(p):
        design, drives = mechanism, motion.drives(p, _size(p))
        further += [Range(TIME, 0.0, motion.end, "s", "Time", rising=True), *drives]
        for drive in drives:
            values = np.nan_to_num(np.atleast_1d(drive.value(np.linspace(0, motion.end, 1025))), posinf=0, neginf=0)
            spans[drive.name] = min(float(values.min()), drive.drawn), max(float(values.max()), drive.drawn)
    else:
        design = holding(p, {name: held_value(p, name) for name in inputs_of(p, mechanism.structure)[1:]})
        if input and not whole and (stroke := limits_of(p, input)):
            spans[input] = stroke
        if len(design.structure.variables) == 1 and (spans or is_loaded(p)):
            # A lone lever is no curve to the engine, so the ground's angle, which is zero, is a second variable.
            further += [Range(GROUND, -1.0, 1.0, ANGLE), Held(GROUND, 0.0, None)]
    ranges = _wider_ranges(p, design, spans) if spans or vars(p.gears) else {}
    if not motion:
        ranges |= spans
    further += [
        Range(name, *span, LENGTH if is_length(p, name) else ANGLE, rising=name == input and not motion)
        for name, span in ranges.items()
    ]
    return design.with_constraints(*further) if further else design


def _wider_ranges(p: Values, design: Design, spans: Mapping[str, Span]) -> dict[str, Span]:
    """The ranges of the variables that inputs within these `spans` take further than the links' lengths alone would."""
    structure, drawn = design.structure, drawn_values(p)
    travels = {name: max(drawn[name] - low, high - drawn[name]) for name, (low, high) in spans.items()}
    ranges = {}
    if gears := gears_of(p):
        unwound = bool(never_repeat(gears))
        if unwound and not spans and not is_length(p, structure.input):
            travels[structure.input] = UNREPEATED_TURNS * math.tau
        travels = geared_travels(design, travels) | travels
        for name in (name for name in travels if unwound and not is_length(p, name)):
            reach = travels[name] if name == structure.input and not spans else 1.5 * travels[name] + 2 * math.tau
            ranges[name] = drawn[name] - reach, drawn[name] + reach
    usual = design.ranges() if any(is_length(p, name) for name in travels) else {}
    for name in (name for name in travels if is_length(p, name) and not usual[name].periodic):
        if (reach := drawn[name] + 1.25 * travels[name]) > usual[name].high:
            ranges[name] = 0.0 if name in p.cylinders else -reach, reach
    return ranges
