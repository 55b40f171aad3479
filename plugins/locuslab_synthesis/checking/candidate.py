"""A checked linkage, with its errors and the bounds that it breaks."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, plain

from ..task import Task
from .bounds import broken_bounds, lengths_of, missed_targets
from .motion import Motion, Poses, StudySolver, trace_motion
from .proposal import Proposal
from .robustness import Robustness, robustness

EXACT = 1e-6
"""The share of the task's size below which an error is only rounding."""


class Swing(NamedTuple):
    """What an output does between its true extremes."""

    travel: float
    out: float
    """The input's turn during the stroke out."""

    @property
    def time_ratio(self) -> float:
        return self.out / (math.tau - self.out)


class Candidate(NamedTuple):
    """A linkage that passes its targets in order on one circuit, with no dead point between them."""

    proposal: Proposal
    motion: Motion
    misses: Floats
    """At each target: a distance, or for a function the output's error with its sign."""
    angle_misses: Floats
    """For poses, the error of the body's angle. For a swing, that of the input's turn during the stroke out."""
    stray: float
    """Its greatest distance from the task's guide, between the targets."""
    size: float
    """The greatest distance within a link."""
    breaches: Mapping[str, str]
    """For the key of each bound or tolerance that it breaks, how it does so."""
    robustness: Robustness | None = None
    remark: str = ""
    swing: Swing | None = None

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
        fields |= {"swing": self.swing.travel, "time_ratio": self.swing.time_ratio} if self.swing else {}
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


def check(proposal: Proposal, task: Task, solver: StudySolver) -> Candidate | str:
    """Have the engine trace a proposal, and measure it against the task. Return its defect if it has one."""
    if isinstance(motion := trace_motion(proposal, task, solver), str):
        return motion
    angle_misses = np.zeros(len(task))
    if task.traced:
        misses = np.abs(motion.targets.joints[proposal.tracer] - task.points)
    else:
        misses = outputs(task, motion, motion.targets) - task.outputs
    if task.kind == "poses":
        angle_misses = np.abs(np.angle(body_turns(proposal, motion, motion.targets) * np.exp(-1j * task.outputs)))
    swing = None
    if task.kind == "swing":  # the output's true extremes count, and not where it is at the two inputs
        if (swing := _swing(proposal, task, motion)) is None:
            return "its output does not swing"
        misses = np.array([0, np.sign(task.outputs[1]) * swing.travel - task.outputs[1]])
        angle_misses = np.array([0, abs(swing.out - abs(proposal.turns[-1]))])
    offset = _offset(misses, task) if task.kind == "function" else 0.0
    misses, stray = misses - offset, _stray(proposal, task, motion, offset)
    lengths = dict(lengths_of(motion))
    breaches = dict(broken_bounds(proposal, task, motion, lengths)) | dict(missed_targets(task, misses, angle_misses))
    sturdy = (
        robustness(proposal, task, motion, solver) if task.link_tolerance and solver.proves and not breaches else None
    )
    size = max(lengths.values())
    return Candidate(proposal, motion, misses, angle_misses, stray, size, breaches, sturdy, swing=swing)


def _swing(proposal: Proposal, task: Task, motion: Motion) -> Swing | None:
    p, sense = motion.study.settings, np.sign(proposal.turns[-1])
    if len(ends := motion.result.branches[0].folds(p.output)) < 2:
        return None
    first = motion.targets.inputs[0]
    travels = np.array([sense * (end[p.input] - first) % math.tau for end in ends])
    reached = outputs(task, motion, Poses(first + sense * travels, np.array([end.place for end in ends]), {}))
    reached = reached * np.sign(task.outputs[1])
    return Swing(float(np.ptp(reached)), float((travels[reached.argmax()] - travels[reached.argmin()]) % math.tau))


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


def _offset(misses: Floats, task: Task) -> float:
    """A function's output may start anywhere: where its errors are even, or as near that as the tolerances allow."""
    even, room = (misses.max() + misses.min()) / 2, task.tolerances * (1 - 1e-9)
    least, most = (misses - room).max(), (misses + room).min()
    return float(np.clip(even, least, most) if least <= most else even)


def _stray(proposal: Proposal, task: Task, motion: Motion, offset: float) -> float:
    """Each pose is compared with the part of the guide between the targets on either side of it."""
    if task.kind == "swing":
        return 0.0
    travels, guide = np.abs(motion.whole.inputs - motion.whole.inputs[0]), task.guide
    used = slice(None if task.laps else travels.searchsorted(abs(proposal.turns[-1]), "right"))
    if not task.traced:
        wanted = np.interp(travels[used], np.abs(guide.real.ravel()), guide.imag.ravel())
        errors = outputs(task, motion, motion.whole)[used] - wanted
        return float(np.abs(errors - offset).max())
    lines = guide[(np.abs(proposal.turns).searchsorted(travels[used], "right") - 1).clip(0, len(guide) - 1)]
    offsets, chords = motion.whole.joints[proposal.tracer][used, None] - lines[:, :-1], np.diff(lines)
    shares = ((offsets * chords.conj()).real / np.maximum(np.abs(chords) ** 2, 1e-300)).clip(0, 1)
    return float(np.abs(offsets - shares * chords).min(axis=1).max())
