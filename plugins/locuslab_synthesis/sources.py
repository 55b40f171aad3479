"""Where a task's candidates come from: the search of a family, or the fit of the user's own linkage."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from locuslab.plugin import Adjustable, Adjusts, Control, HeldStudy, StudyError, Values

from .checking.proposal import Proposal
from .design import SLIDE_WAY, Design
from .families import TRACER, Family
from .fitting.search import refit, search
from .fitting.sketch import Sketch, Start
from .fitting.sketch_fit import Fit, SketchFit
from .stating.settings import SKETCH
from .task import Task

_SKETCH_STARTS, _SKETCH_FINALISTS = 6, 3
_SKETCH_STAGES = (0.1, 25), (0.1, 60), (1.0, 60), (40.0, 40)  # each a penalty and so many evaluations
_HURRIED_STAGES = (1.0, 8), (20.0, 4)


class Source(Protocol):
    """Something that proposes linkages. It is hashable, so that its answers can be kept."""

    @property
    def name(self) -> str:
        """Its candidates' family."""

    @property
    def title(self) -> str:
        """What the window calls them."""

    def search(self, task: Task, control: Control) -> Sequence[Proposal]:
        """Return linkages that may meet a task. Raises `StudyError`."""

    def follow(self, chosen: Any, task: Task, control: Control, hurried: bool) -> Proposal | None:
        """Fit a study's `chosen` linkage to the task as it is now, or return None if it is of no use for that."""


class FamilySource(NamedTuple):
    """The search of one family."""

    family: Family

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def title(self) -> str:
        return self.family.title

    def search(self, task: Task, control: Control) -> Sequence[Proposal]:
        return [*map(Proposal.of, search(self.family, task, control))]

    def follow(self, chosen: Any, task: Task, control: Control, hurried: bool) -> Proposal | None:
        family, joints = self.family, {name: complex(*at) for name, at in vars(chosen.joints).items()}
        pins = {*"".join(family.members(task.traced).values()), *([SLIDE_WAY] if family.slides else ())}
        if joints.keys() != pins or len({joints[name] for name in pins - {TRACER}}) < len(pins - {TRACER}):
            return None
        design = refit(Design(family, joints, np.radians(chosen.turns)), task, control, hurried)
        return Proposal.of(design) if np.isfinite(list(design.joints.values())).all() else None


class SketchSource(NamedTuple):
    """The fit of a linkage that the user has sketched."""

    linkage: HeldStudy
    tracer: str | None
    settings: Values
    """The linkage's. They tell it from an equal study that has other values of the outer parameters."""

    @property
    def name(self) -> str:
        return SKETCH

    @property
    def title(self) -> str:
        return "Your linkage"

    def adjustable(self) -> Adjustable:
        assert isinstance(self.linkage.problem, Adjusts)
        try:
            return self.linkage.problem.adjustable(self.linkage.settings)
        except StudyError as error:
            raise StudyError(f"cannot be fitted: {error.cause}", "linkage") from None

    def _sketch(self, task: Task, control: Control) -> Sketch:
        adjustable = self.adjustable()
        return Sketch(adjustable, self.tracer or adjustable.tracer, task, control)

    def search(self, task: Task, control: Control) -> Sequence[Proposal]:
        sketch = self._sketch(task, control)
        found: list[tuple[Any, SketchFit]] = [(None, SketchFit(sketch, each)) for each in sketch.starts(_SKETCH_STARTS)]
        for stage in _SKETCH_STAGES:
            tried = [(fit, each) for _, each in found if (fit := each.run(*stage))]
            found = sorted(tried, key=lambda pair: pair[0].cost)[:_SKETCH_FINALISTS]
        return [self._proposal(sketch, fit) for fit, _ in found]

    def follow(self, chosen: Any, task: Task, control: Control, hurried: bool) -> Proposal | None:
        sketch = self._sketch(task, control)
        unit = 1.0 if sketch.slides else math.radians(1)
        fitting = SketchFit(sketch, Start((chosen.start or 0.0) * unit, np.multiply(chosen.turns, unit)))
        *_, fit = (fitting.run(*stage) for stage in (_HURRIED_STAGES if hurried else _SKETCH_STAGES))
        return fit and self._proposal(sketch, fit)

    def _proposal(self, sketch: Sketch, fit: Fit) -> Proposal:
        mechanism = sketch.mechanism
        assert mechanism.restate
        changes = {**mechanism.restate(dict(zip(mechanism.dimensions, fit.values.tolist())), fit.place)}
        changes |= sketch.adjustable.make_room(*sorted((fit.place[sketch.input] + fit.turns[[0, -1]]).tolist()))
        changes |= {"input": mechanism.inputs[0]} | ({} if sketch.task.traced else {"output": mechanism.outputs[0]})
        if sketch.task.traced and sketch.tracer != sketch.adjustable.tracer:
            changes["traced"] = [
                sketch.tracer,
                *(each for each in self.linkage.settings.traced if each != sketch.tracer),
            ]
        start, *turns = (
            np.append(fit.place[sketch.input], fit.turns) * (1 if sketch.slides else 180 / math.pi)
        ).tolist()
        chosen = {"family": SKETCH, "start": round(start, 7), "turns": [round(turn, 7) for turn in turns]}
        table = self.linkage.replace(changes).to_dict()
        table.setdefault("parameters", {})  # its formulas may use the outer ones
        return Proposal(SKETCH, self.title, table, fit.turns, sketch.tracer, sketch.link, chosen, None, sketch.slides)


def chosen_of(stored: Any) -> Values:
    """Return the settings that a stored `chosen` table would be read as."""
    return Values({"start": None, **stored, "joints": Values(stored.get("joints", {}))})
