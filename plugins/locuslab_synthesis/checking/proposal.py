"""A linkage that is yet to be checked, as an ordinary `linkage` study."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats

from ..design import Design
from ..families import INPUT, TRACER
from ..task import Task

_STROKE_STEP = 1e-3  # degrees or lengths


class Proposal(NamedTuple):
    """A study that is drawn at the first target, with the input's turns to the others."""

    family: str
    title: str
    table: Mapping[str, Any]
    """The study, with no stroke."""
    turns: Floats
    """In radians, or in lengths if the input slides."""
    tracer: str
    link: str
    """The link that carries the tracer."""
    chosen: Mapping[str, Any]
    """What a synthesis stores to choose it."""
    design: Design | None = None
    slides: bool = False
    """Whether the input is a travel."""

    @classmethod
    def of(cls, design: Design) -> "Proposal":
        family, tracer = design.family, TRACER if TRACER in design.joints else ""
        table = design.table() | {"input": INPUT}
        return cls(family.name, family.title, table, design.turns, tracer, family.carrier, design.stored(), design)

    def study(self, task: Task) -> dict[str, Any]:
        """Return the study as it works: in the task's unit, and within its stroke unless it must turn fully."""
        table, travel = dict(self.table), float(self.turns[-1] if self.slides else np.degrees(self.turns[-1]))
        table |= {"length_unit": task.length_unit} if task.length_unit else {}
        table |= {"tolerance": task.link_tolerance} if task.link_tolerance else {}
        table |= {"speed": -60} if self.design and travel < 0 else {}
        end = round(math.copysign(math.ceil(abs(travel) / _STROKE_STEP - 1e-6), travel) * _STROKE_STEP, 9)
        return table if task.full_turn else table | {"stroke": sorted([0, end])}
