"""Arithmetic on the Bernstein coefficients of a surface's weighted points.

A *net* has the shape (coordinates, spans, spans, degree + 1, degree + 1).
"""

import math

import numpy as np

from locuslab.plugin import Floats

_SMOOTH = 1e-11  # of the steepest slope
_LEAST_BULGE, _MOST_BULGE = -1.0, 6.0  # which keep a factor positive, and within 2.5 times its ends
_MOST_SPANS = 500


def along(net: Floats, axis: int) -> Floats:
    """Return a view of a net as (spans, degree + 1, ...) along a parameter."""
    return np.moveaxis(net, (1 + axis, 3 + axis), (0, 1))


def from_along(view: Floats, axis: int) -> Floats:
    """Undo `along`."""
    return np.moveaxis(view, (0, 1), (1 + axis, 3 + axis))


def multiplied(view: Floats, factors: Floats) -> Floats:
    """Multiply each span of a view from `along` by a polynomial, given their (spans, degree + 1) coefficients."""
    degree, other = view.shape[1] - 1, factors.shape[1] - 1
    matrices = np.zeros((len(view), degree + other + 1, degree + 1))
    for i, j in np.ndindex(degree + 1, other + 1):
        share = math.comb(degree, i) * math.comb(other, j) / math.comb(degree + other, i + j)
        matrices[:, i + j, i] = share * factors[:, j]
    return np.einsum("ski,si...->sk...", matrices, view)


def without_false_creases(net: Floats, axis: int, ends: Floats) -> Floats:
    """Return a weighted net of the same surface, whose slope along a parameter jumps only where the surface's own does.

    At the double knots of an exact circle, the weighted points turn a corner although their quotient does not: the
    jump in their slope is a multiple of themselves. Multiplying each span by 1 + c·t·(1 - t) leaves the quotient as it
    is, and with the right bulges c cancels those jumps. `ends` has the (spans, 2) ends of the spans.
    """
    view, widths = along(net, axis), np.diff(ends)[:, 0]
    if not 1 < len(view) <= _MOST_SPANS:
        return net
    flat = view.reshape(*view.shape[:2], -1)
    slopes = np.diff(flat, axis=1) * ((view.shape[1] - 1) / widths)[:, None, None]
    # There is a row for the end of each span. That of the last is the seam, if the surface has one.
    jumps, values = np.roll(slopes[:, 0], -1, axis=0) - slopes[:, -1], flat[:, -1]
    multiples, least = (jumps * values).sum(axis=1) / (values * values).sum(axis=1), _SMOOTH * np.abs(slopes).max()
    smooth = np.abs(jumps - multiples[:, None] * values).max(axis=1) <= least
    sides = (np.eye(len(view)) + np.roll(np.eye(len(view)), 1, axis=1)) / widths
    for mended in (smooth, np.append(smooth[:-1], False)):
        if not (np.abs(jumps[mended]) > least).any():
            break
        bulges = np.linalg.lstsq(sides[mended], -multiples[mended])[0]
        cancelled = np.abs(sides[mended] @ bulges + multiples[mended]).max() <= least
        if cancelled and _LEAST_BULGE <= bulges.min() <= bulges.max() <= _MOST_BULGE:
            return from_along(multiplied(view, 1 + np.outer(bulges, [0, 0.5, 0])), axis)
    return net


def divided_at_edge(net: Floats, axis: int, side: int) -> Floats:
    """Return a net that vanishes along an edge, times a smooth positive function that grows as 1/t towards that edge.

    The edge is where a parameter is least (side 0) or greatest (side 1). The function is 1/t - 1 + t in the span at
    the edge, and 1 in the others.
    """
    view = np.flip(along(net, axis), (0, 1)) if side else along(net, axis)
    degree = view.shape[1] - 1
    quotient = view[:1, 1:] * (degree / np.arange(1, degree + 1)).reshape(-1, 1, 1, 1)
    view = np.concatenate([multiplied(quotient, np.array([[1, 0.5, 1]])), multiplied(view[1:], np.ones((1, 2)))])
    return from_along(np.flip(view, (0, 1)) if side else view, axis)
