"""The stability of steady states, and the Hopf points at which it changes. These are computed, and not proved."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from locuslab.plugin import Branch, Control, Curves, Floats, Points, SpecialPoint, locate_zeros, solve_each

from .field import Field

HOPF, NEUTRAL_SADDLE = "hopf", "neutral-saddle"

_COMPLEX = 1e-7  # of the greatest eigenvalue. Rounding splits a double real one by the square root of its own size
_ROUNDING = 1e-13  # of the greatest eigenvalue
_CANCELLED = 1e-9  # of the terms of a Lyapunov coefficient
_NO_EFFECT = 1e-14  # of the frequency, for an oscillation as wide as the ranges
_SAME_POINT, _BESIDE = 1e-9, 1e-7  # of a branch's length
_MOST_PAIRED = 20  # states, up to which neutral saddles are sought
_LEAST_POINTS = 100  # of a branch, so that a straight one shows how its eigenvalues change

_Spectrum = Callable[[Points], np.ndarray]


def with_stability(curves: Curves, field: Field, control: Control | None) -> Curves:
    """Return the curves with their Hopf points and neutral saddles, and with `unstable` on each branch.

    A branch gets a point just before and just beyond each special one, so that `unstable` changes between those.
    """
    branches, special_points = [], []
    spectrum = lru_cache(maxsize=8)(lambda at: field.eigenvalues(at.points))
    for branch in curves.branches:
        own = [each for each in curves.special_points if each.branch == branch.index]
        branch = branch.refined(np.linspace(0, branch.length, _LEAST_POINTS))
        crossings = _zero_real_parts(branch, spectrum, control)
        own += _hopf_points(field, branch, crossings)
        own += _neutral_saddles(field, branch, spectrum, control)
        arcs = [each.point.arc for each in (*own, *crossings)]
        branch = branch.refined(np.add.outer(arcs, np.array([-_BESIDE, _BESIDE]) * branch.length))
        branches.append(branch.with_fields(unstable=(spectrum(branch).real > 0).sum(axis=1)))
        special_points += sorted(own, key=lambda each: each.point.arc)
    special_points += [each for each in curves.special_points if each.branch is None]
    return replace(curves, branches=tuple(branches), special_points=tuple(special_points))


def _zero_real_parts(branch: Branch, spectrum: _Spectrum, control: Control | None) -> list[SpecialPoint]:
    """Locate where the first, the second, and each further greatest real part passes through zero.

    Unlike the usual product of the eigenvalues' sums, these also change sign where two pairs cross together.
    """
    counts = (spectrum(branch).real > 0).sum(axis=1)
    ranks = range(max(counts.min() - 1, 0), min(counts.max() + 1, spectrum(branch).shape[1]))
    tests = [lambda at, rank=rank: spectrum(at)[:, rank].real for rank in ranks]
    found = [point for test in tests for point in locate_zeros(branch, test, HOPF, samples=0, control=control)]
    found.sort(key=lambda each: each.point.arc)
    apart = np.diff([each.point.arc for each in found], prepend=-np.inf) > _SAME_POINT * branch.length
    return list(itertools.compress(found, apart))


def _stays_complex(field: Field, branch: Branch, crossing: SpecialPoint) -> bool:
    """Tell whether the eigenvalue nearest to the axis has much the same frequency on both sides of a point."""
    arcs = (crossing.point.arc + np.array([-1e-4, 0, 1e-4]) * branch.length).clip(0, branch.length)
    values = field.eigenvalues(branch.at_lengths(arcs).points)
    frequencies = np.abs(values[np.arange(len(values)), np.abs(values.real).argmin(axis=1)].imag)
    return bool(frequencies.min() > 0.9 * frequencies.max())


def _hopf_points(field: Field, branch: Branch, crossings: list[SpecialPoint]) -> list[SpecialPoint]:
    found = []
    for crossing in crossings:
        place = crossing.point.place[None]
        [values] = field.eigenvalues(place)
        nearest, size = values[np.abs(values.real).argmin()], np.abs(values).max()
        frequency = abs(nearest.imag)
        # In a stiff model a slow pair is small beside the greatest eigenvalue, but it stays a pair further on.
        if frequency > _COMPLEX * size or (frequency > _ROUNDING * size and _stays_complex(field, branch, crossing)):
            alone = (np.abs(values.real) < _COMPLEX * frequency).sum() == 2
            [coefficient] = lyapunov(field, place, np.array([frequency])) if alone else [np.nan]
            found.append(crossing.with_fields(frequency=float(frequency), lyapunov=float(coefficient)))
    return found


def _neutral_saddles(field: Field, branch: Branch, spectrum: _Spectrum, control: Control | None) -> list[SpecialPoint]:
    """Locate where two real eigenvalues are opposite. Nothing bifurcates there, though a trace of zero suggests it."""
    if not 2 <= field.size <= _MOST_PAIRED or not (spectrum(branch).real > 0).any():
        return []
    first, second = np.triu_indices(field.size, 1)

    def test(at: Points) -> Floats:
        sums = spectrum(at)[:, first] + spectrum(at)[:, second]
        return np.sign(np.cos(np.angle(sums).sum(axis=1))) * np.abs(sums).min(axis=1)

    def is_real(special: SpecialPoint) -> bool:
        [values] = field.eigenvalues(special.point.place[None])
        one = values[first[np.abs(values[first] + values[second]).argmin()]]
        return bool(one.imag == 0 and abs(one.real) > _COMPLEX * np.abs(values).max())

    return list(filter(is_real, locate_zeros(branch, test, NEUTRAL_SADDLE, samples=0, control=control)))


def lyapunov(field: Field, places: Floats, frequencies: Floats) -> Floats:
    """Return the first Lyapunov coefficient at each of some Hopf points, or zero where its terms cancel to rounding.

    With the eigenvectors Aq = iωq and pA = iωp, scaled so that |q| = 1 and p·q = 1, it is the real part of
    p·[C(q, q, q̄) - 2B(q, A⁻¹B(q, q̄)) + B(q̄, (2iω - A)⁻¹B(q, q))] over 2ω.
    """
    jacobians = np.nan_to_num(field.jacobians(places))
    shift = 1j * frequencies[:, None, None] * np.eye(field.size)
    left, _, right = np.linalg.svd(jacobians - shift)
    q, p = right[:, -1].conj(), left[:, :, -1].conj()
    with np.errstate(all="ignore"):
        p = p / (p * q).sum(axis=1, keepdims=True)
        mean = solve_each(jacobians, np.nan_to_num(field.form(places, q, q.conj()).real)[..., None])[..., 0]
        doubled = (np.linalg.pinv(2 * shift - jacobians) @ field.form(places, q, q)[..., None])[..., 0]
        forms = (
            field.form(places, q, q, q.conj()),
            -2 * field.form(places, q, mean),
            field.form(places, q.conj(), doubled),
        )
        terms = p * np.array(forms)
        total = terms.sum(axis=(0, 2)).real
        rounding = _CANCELLED * np.abs(terms).sum(axis=(0, 2)) + _NO_EFFECT * frequencies / field.scales.max() ** 2
        return np.where(np.abs(total) <= rounding, 0.0, total / (2 * frequencies))


def criticality(coefficient: float) -> str:
    """Return the word for a Hopf point with this Lyapunov coefficient."""
    return "supercritical" if coefficient < 0 else "subcritical" if coefficient > 0 else "degenerate"


def character(eigenvalues: np.ndarray) -> str:
    """Name the kind of a steady state, such as "Stable focus"."""
    real = eigenvalues.real
    if np.isnan(real).any():
        return "Stability unknown"
    if not real.all():
        return "Unstable" if real.max() > 0 else "On the edge of stability"
    turning = bool(eigenvalues[np.abs(real).argmin()].imag)
    if real.min() < 0 < real.max():
        return "Saddle-focus" if turning else "Saddle"
    return f"{'Unstable' if real.max() > 0 else 'Stable'} {'focus' if turning else 'node'}"
