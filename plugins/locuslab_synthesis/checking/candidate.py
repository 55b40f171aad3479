"""A checked linkage, with its errors and the bounds that it breaks."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, listed, plain

from ..families import GROUND
from ..task import Task, outside
from ..words import amount, error_in_words
from .motion import Engine, Motion, Poses, trace_motion
from .proposal import Proposal
from .robustness import Robustness, robustness

EXACT = 1e-6
"""The share of the task's size below which an error is only rounding."""

_ROUNDING = 1e-7


class Candidate(NamedTuple):
    """A linkage that passes its targets in order on one circuit, with no dead point between them."""

    proposal: Proposal
    motion: Motion
    misses: Floats
    """At each target: a distance, or for a function the output's error with its sign."""
    angle_misses: Floats
    """For poses, the error of the body's angle."""
    stray: float
    """Its greatest distance from the task's guide, between the targets."""
    size: float
    """The greatest distance within a link."""
    breaches: Mapping[str, str]
    """For the key of each bound or tolerance that it breaks, how it does so."""
    robustness: Robustness | None = None
    remark: str = ""

    @property
    def proved(self) -> bool:
        """Whether the search has proved that the traced motion is whole."""
        return self.motion.result.coverage == "proved"

    @property
    def largest(self) -> float:
        return float(np.abs(self.misses).max())

    def error(self, task: Task) -> float:
        """Return the error by which candidates are ranked, as a share of the task's size."""
        squares = (self.misses / task.error_size) ** 2 + self.angle_misses**2
        return math.sqrt(squares.max() if task.kind == "function" else squares.mean())

    def rank(self, task: Task) -> tuple[float, float]:
        """Return its key in the list. Exact ones are told apart by their stray, transmission angle and size."""
        error, sine = self.error(task), math.sin(np.nan_to_num(self.motion.least_transmission))
        faults = (
            self.stray / task.error_size * (task.kind == "path") + 0.05 * (1 - sine) + 0.004 * self.size / task.reach
        )
        return error * (error > EXACT), faults

    def to_dict(self, task: Task, study: Mapping[str, Any]) -> dict[str, Any]:
        proposal, fields = self.proposal, dict[str, Any]()
        fields |= {"tracer": proposal.tracer} if task.traced else {}
        fields |= {"link": proposal.link, "angle_error": _summary(self.angle_misses)} if task.kind == "poses" else {}
        return {
            "family": proposal.family,
            "study": study,
            "inputs": plain(self.motion.targets.inputs),
            "error": _summary(self.misses),
            **fields,
            "stray": self.stray,
            "least_transmission": plain(np.array([self.motion.least_transmission]))[0],
            "size": self.size,
            "proved": self.proved,
            "survives": self.robustness and self.robustness.survives,
            "remark": self.remark,
        }


def _summary(misses: Floats) -> dict[str, float]:
    return {"rms": math.sqrt(np.mean(misses**2)), "largest": float(np.abs(misses).max())}


def check(proposal: Proposal, task: Task, engine: Engine) -> Candidate | str:
    """Have the engine trace a proposal, and measure it against the task. Return its defect if it has one."""
    if isinstance(motion := trace_motion(proposal, task, engine), str):
        return motion
    angle_misses = np.zeros(len(task))
    if task.traced:
        misses = np.abs(motion.targets.joints[proposal.tracer] - task.points)
    else:
        misses = outputs(task, motion, motion.targets) - task.outputs
    if task.kind == "poses":
        angle_misses = np.abs(np.angle(body_turns(proposal, motion, motion.targets) * np.exp(-1j * task.outputs)))
    if task.kind == "swing":  # the output's true extremes count, and not only where it is at the two inputs
        swept = outputs(task, motion, motion.whole) * np.sign(task.outputs[1])
        misses = np.abs(misses) + np.maximum([-swept.min(), swept.max() - abs(task.outputs[1])], 0)
    stray = _stray(proposal, task, motion, misses)
    misses = misses - (misses.max() + misses.min()) / 2 if task.kind == "function" else misses
    lengths = dict(lengths_of(motion))
    breaches = dict(_breaches(proposal, task, motion, lengths)) | dict(_missed(task, misses, angle_misses))
    sturdy = (
        robustness(proposal, task, motion, engine) if task.link_tolerance and engine.proves and not breaches else None
    )
    return Candidate(proposal, motion, misses, angle_misses, stray, max(lengths.values()), breaches, sturdy)


def outputs(task: Task, motion: Motion, poses: Poses) -> Floats:
    """Return the output's turn or travel from the first target, in some poses of a motion."""
    column = motion.result.variables.index(motion.study.settings.output)
    moved = poses.places[:, column] - motion.targets.places[0, column]
    if task.slides:
        return moved
    unwrapped = np.unwrap(motion.whole.places[:, column] - motion.targets.places[0, column])
    rough = np.interp(np.abs(poses.inputs - poses.inputs[0]), np.abs(motion.whole.inputs - poses.inputs[0]), unwrapped)
    return moved + math.tau * np.rint((rough - moved) / math.tau)


def body_turns(proposal: Proposal, motion: Motion, poses: Poses) -> np.ndarray:
    """Return the turns of the tracer's link from the first target, as complex numbers of length one."""
    first, second = motion.study.settings.links[proposal.link][:2]
    way, drawn = (each.joints[second] - each.joints[first] for each in (poses, motion.targets))
    return np.exp(1j * np.angle(way / drawn[0]))


def _stray(proposal: Proposal, task: Task, motion: Motion, misses: Floats) -> float:
    """Each pose is compared with the part of the guide between the targets on either side of it."""
    if task.kind == "swing":
        return 0.0
    travels, guide = np.abs(motion.whole.inputs - motion.whole.inputs[0]), task.guide
    used = slice(None if task.laps else travels.searchsorted(abs(proposal.turns[-1]), "right"))
    if not task.traced:
        wanted = np.interp(travels[used], np.abs(guide.real.ravel()), guide.imag.ravel())
        errors = outputs(task, motion, motion.whole)[used] - wanted
        return float(np.abs(errors - (misses.max() + misses.min()) / 2).max())
    lines = guide[(np.abs(proposal.turns).searchsorted(travels[used], "right") - 1).clip(0, len(guide) - 1)]
    offsets, chords = motion.whole.joints[proposal.tracer][used, None] - lines[:, :-1], np.diff(lines)
    shares = ((offsets * chords.conj()).real / np.maximum(np.abs(chords) ** 2, 1e-300)).clip(0, 1)
    return float(np.abs(offsets - shares * chords).min(axis=1).max())


def lengths_of(motion: Motion) -> Iterator[tuple[tuple[str, str], float]]:
    """Yield each two joints of one link, with their distance."""
    joints = motion.targets.joints
    for own in vars(motion.study.settings.links).values():
        yield from (((a, b), float(abs(joints[a][0] - joints[b][0]))) for a, b in combinations(own, 2))


def pins_of(links: Mapping[str, Any], slotted: Any = ()) -> set[str]:
    """Return the joints that join two links, or that run in slots."""
    everywhere = [joint for own in links.values() for joint in own]
    return {joint for joint in everywhere if everywhere.count(joint) > 1 or joint in slotted}


def _breaches(
    proposal: Proposal, task: Task, motion: Motion, lengths: Mapping[tuple[str, str], float]
) -> Iterator[tuple[str, str]]:
    p, joints = motion.study.settings, motion.whole.joints
    links = vars(p.links)
    pins = pins_of(links, [slot.joint for slot in vars(p.slots).values()])
    if motion.least_transmission < task.least_transmission - _ROUNDING:
        yield "least_transmission", f"its transmission angle falls to {math.degrees(motion.least_transmission):.1f}°"
    if task.longest_link and lengths[pair := max(lengths, key=lengths.__getitem__)] > task.longest_link * (
        1 + _ROUNDING
    ):
        yield "longest_link", f"{'-'.join(pair)} is {amount(lengths[pair], task, 4)} long"
    length, pair = min(
        ((length, pair) for pair, length in lengths.items() if pins.issuperset(pair)), default=(math.inf, ("", ""))
    )
    if length < (task.shortest_link or 0) * (1 - _ROUNDING):
        yield "shortest_link", f"{'-'.join(pair)} is only {amount(length, task, 4)} long"
    carried = pins.intersection(links[proposal.link]) if task.kind == "poses" else pins.difference(links[GROUND])
    regions = (
        ("pivot_region", pins.intersection(links[GROUND]), 1),
        ("pin_region", carried, 1 if task.kind == "poses" else None),
    )
    for key, names, count in (each for each in regions if getattr(task, each[0])):
        box = getattr(task, key)
        if out := sorted(name for name in names if outside(box, joints[name][:count]).max() > _ROUNDING * task.size):
            yield key, f"{listed(out)} {'is' if len(out) == 1 else 'are'} outside the region"


def _missed(task: Task, misses: Floats, angle_misses: Floats) -> Iterator[tuple[str, str]]:
    if (shares := np.abs(misses) / task.tolerances).max() > 1:
        worst = int(shares.argmax())
        by, allowed = (error_in_words(abs(each[worst]), task) for each in (misses, task.tolerances))
        yield "tolerance", f"it misses target {worst + 1} by {by}, where {allowed} is allowed"
    if angle_misses.max() > task.angle_tolerance:
        yield (
            "angle_tolerance",
            f"pose {angle_misses.argmax() + 1} is turned {math.degrees(angle_misses.max()):.3g}° off",
        )
