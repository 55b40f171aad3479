"""An atlas of random linkages of one family, and the ones whose curves are most like a path.

An atlas is made when it is first needed, from a fixed seed, and kept while the program runs.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Control, Floats

from ..families import Family, Planar
from ..task import Points

_ENTRIES = {1: 20_000, 2: 40_000}  # by the number of loops
_BATCH, _TRIAL_POSES, _POSES = 4000, 10, 36
_LEAST_SINE = math.sin(math.radians(8))
_HARMONICS = np.array([*range(1, 7), *range(-6, 0)])
_OPEN_POINTS, _SHIFTS = 16, 36


class Atlas(NamedTuple):
    """Linkages that move without a dead point from the crank's angle `start` through `travel`."""

    family: Family
    closed: bool
    numbers: Mapping[str, Floats]
    """Each of shape (entries, 1): the shape's, `start`, `travel`, and the tracer's `arm x` and `arm y`."""
    least_sine: Floats
    bulk: Floats
    """The longest link over the size of the curve."""
    descriptors: np.ndarray
    """(entries, numbers): each curve by its arc length, without its place and its size."""


class Matches(NamedTuple):
    """Entries of an atlas, each with the way in which its curve lies along a path."""

    entries: np.ndarray
    sense: Floats
    mirror: Floats
    angles: Floats
    """(matches, targets): the crank's angles."""


_atlases: dict[tuple[Family, bool, bool], Atlas] = {}


def atlas_of(family: Family, full_turn: bool, closed: bool, control: Control) -> Atlas:
    """Return the atlas of closed or open curves, of cranks that turn fully or that need not."""
    key = family, full_turn, closed
    if key not in _atlases:
        random, batches = np.random.default_rng(0), list[Atlas]()
        wanted = _ENTRIES[family.loops] // (3 if "span" in family.held else 1)  # a tetrad is dear to draw
        while sum(len(batch.bulk) for batch in batches) < wanted:
            control.check()
            with np.errstate(all="ignore"):
                batches.append(_batch(family, full_turn, closed, random))
        numbers = {name: np.concatenate([batch.numbers[name] for batch in batches]) for name in batches[0].numbers}
        columns = (np.concatenate(column) for column in list(zip(*batches))[3:])
        _atlases[key] = Atlas(family, closed, numbers, *columns)
    return _atlases[key]


def _batch(family: Family, full_turn: bool, closed: bool, random: np.random.Generator) -> Atlas:
    start = random.uniform(0, math.tau, (_BATCH, 1)) * (not closed)
    travel = np.full_like(start, math.tau) if closed else random.uniform(0.5, 6, start.shape)
    angles = start + (math.tau if full_turn else travel) * np.linspace(0, 1, _TRIAL_POSES + 1)
    n = {"start": start, "travel": travel, "arm x": random.normal(0.5, 0.9, start.shape)}
    n["arm y"] = random.normal(0, 0.9, start.shape)
    places, least = {"O": Planar(0.0, 0.0), "A": Planar.at(angles)}, np.ones(_BATCH)
    for step in family.steps:
        n |= zip(step.free + step.held, step.draw(random, places, _BATCH))
        for sine in step.place(n, places):
            least = np.minimum(least, sine.min(axis=1))
    kept = least > _LEAST_SINE
    pins = {name: np.broadcast_to(at.value, angles.shape)[kept, 0] for name, at in places.items()}
    n = {name: values[kept] for name, values in n.items()}
    curves = _curves(family, n)[1]
    longest = np.max([np.abs(pins[first] - pins[second]) for first, second in family.spans(False)], axis=0)
    bulk = longest / np.hypot(np.ptp(curves.real, axis=1), np.ptp(curves.imag, axis=1))
    return Atlas(family, closed, n, least[kept], bulk, np.nan_to_num(_describe(curves, closed)))


def _curves(family: Family, n: Mapping[str, Floats]) -> tuple[Floats, Points]:
    """Return the crank's angles along each entry's travel, and where its tracer then is."""
    angles = n["start"] + n["travel"] * np.linspace(0, 1, _POSES + 1)
    single = {name: values.astype(np.float32) for name, values in n.items()}
    places, (first, second) = family.construct(single, angles.astype(np.float32))[0], family.axis(family.carrier)
    tracer = places[first] + (places[second] - places[first]) * Planar(single["arm x"], single["arm y"])
    return angles, np.nan_to_num(tracer.value)


def shares_along(curves: Points) -> Floats:
    """Return the share of each (..., points) polyline's length at which each of its points lies."""
    arcs = np.cumsum(np.abs(np.diff(curves, prepend=curves[..., :1])), axis=-1, dtype=float)
    return arcs / np.maximum(arcs[..., -1:], 1e-300)


def _interpolate(wanted: Floats, shares: Floats, values: np.ndarray) -> np.ndarray:
    """`numpy.interp` on each row, for shares from 0 to 1."""
    offsets = 2.0 * np.arange(len(shares))[:, None]
    return np.interp(wanted + offsets, (shares + offsets).ravel(), values.ravel())


def _describe(curves: Points, closed: bool) -> np.ndarray:
    """Return Fourier's coefficients of closed curves, or evenly spaced points of open ones, as unit vectors."""
    even = np.arange(_POSES) / _POSES if closed else np.linspace(0, 1, _OPEN_POINTS)
    points = _interpolate(even, shares_along(curves), curves)
    if closed:  # the higher harmonics are small, but they are what tells curves apart
        vectors = points @ (np.exp(-1j * math.tau * np.outer(even, _HARMONICS)) * np.abs(_HARMONICS) ** 0.5)
    else:
        vectors = points - points.mean(axis=1, keepdims=True)
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.complex64)


def nearest(atlas: Atlas, allowed: np.ndarray, path: Points, shares: Floats, count: int) -> Matches:
    """Find the allowed entries whose curves are most like a polyline, however it is placed, mirrored or run through.

    The targets are at these `shares` of its length.
    """
    ways = np.array([path, path[::-1], path.conj(), path[::-1].conj()])
    shifts = np.arange(_SHIFTS if atlas.closed else 1) / _SHIFTS
    phases = np.exp(-1j * math.tau * np.outer(shifts, _HARMONICS)) if atlas.closed else np.ones((1, 1))
    variants = (_describe(ways, atlas.closed)[:, None] * phases).reshape(4 * len(shifts), -1).astype(np.complex64)
    likeness = np.abs(atlas.descriptors[allowed] @ variants.conj().T)
    best = np.argsort(-likeness.max(axis=1), kind="stable")[:count]
    entries, (way, shift) = allowed[best], np.divmod(likeness[best].argmax(axis=1), len(shifts))
    sense, mirror = np.where(way % 2, -1.0, 1.0), np.where(way > 1, -1.0, 1.0)
    angles, curves = _curves(atlas.family, {name: values[entries] for name, values in atlas.numbers.items()})
    along = (shifts[shift] + (sense < 0))[:, None] + sense[:, None] * shares
    laps = np.floor(along) * atlas.closed
    return Matches(entries, sense, mirror, _interpolate(along - laps, shares_along(curves), angles) + math.tau * laps)
