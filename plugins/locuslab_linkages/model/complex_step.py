"""Derivatives that the engine's recording does not hold, by running the same formulas on complex arrays.

The imaginary part of f(x + ih), divided by a minute h, is the derivative with no error but rounding. That serves for
derivatives by dimensions and by the drawing, and for a sketch that is too small or too large to be recorded.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import Floats

from .configuration import Configuration
from .design import Design
from .graph import Attachment
from .shapes import Place

_STEP = 1e-30


class UnrecordedEquations:
    """Stands in for the `EquationSystem` of a design whose size the engine does not take, such as an open chain."""

    def __init__(self, design: Design) -> None:
        self._design, self._attachments = design, design.attachments()

    def linearise(self, x: Floats) -> tuple[Floats, Floats]:
        design, equations = self._design, self._design.structure.equations
        if not equations:
            return np.zeros((*x.shape[:-1], 0)), np.zeros((*x.shape[:-1], 0, x.shape[-1]))
        residuals = _stacked(design.residuals(_at(design, x, self._attachments)), x.shape[:-1])
        return residuals, jacobians(design, x, self._attachments)

    def outputs_at(self, x: Floats) -> Floats:
        return _stacked(_coordinates(self._design, _at(self._design, x, self._attachments)), x.shape[:-1])

    def output_rates(self, x: Floats, rates: Floats) -> Floats:
        stepped = x + 1j * _STEP * rates
        return _slopes(_coordinates(self._design, _at(self._design, stepped, self._attachments)), stepped.shape[:-1])


def jacobians(design: Design, x: Floats, attachments: Mapping[Attachment, Place]) -> Floats:
    """The (..., equations, variables) Jacobians at (..., variables) poses, with these attachments.

    A coordinate of an attachment may be a (..., 1) array, with a value for each pose.
    """
    stepped = x[..., None, :] + 1j * _STEP * np.eye(x.shape[-1])
    return _slopes(design.residuals(_at(design, stepped, attachments)), stepped.shape[:-1]).mT


def residuals_by_dimensions(design: Design, x: Floats, names: Sequence[str]) -> Floats:
    """The (names, poses, equations) derivatives of the residuals by some dimensions, at (poses, variables) `x`."""
    stepped = _with_stepped_dimensions(design, names)
    return _slopes(stepped.residuals(_at(stepped, x)), (len(names), len(x)))


def joints_by_dimensions(design: Design, x: Floats, names: Sequence[str], rates: Floats) -> Floats:
    """The (names, poses, 2 · joints) derivatives of the joints' coordinates by some dimensions.

    With each dimension, the (poses, variables) `x` change at the (names, poses, variables) `rates`.
    """
    stepped = _with_stepped_dimensions(design, names)
    return _slopes(_coordinates(design, _at(stepped, x + 1j * _STEP * rates)), rates.shape[:-1])


def _with_stepped_dimensions(design: Design, names: Sequence[str]) -> Design:
    """The design with each named dimension a (names, 1) array that has the imaginary step in its own row."""
    steps = 1j * _STEP * np.eye(len(names))[:, :, None]
    stepped = {name: design.dimensions[name] + step for name, step in zip(names, steps)}
    return design._replace(dimensions=design.dimensions | stepped)


def _at(design: Design, x: Any, attachments: Mapping[Attachment, Place] | None = None) -> Configuration:
    return design.at(dict(zip(design.structure.variables, np.moveaxis(x, -1, 0))), attachments)


def _coordinates(design: Design, configuration: Configuration) -> list[Any]:
    return [part for joint in design.structure.joints for part in configuration.joint(joint)]


def _stacked(values: Sequence[Any], shape: tuple[int, ...]) -> Floats:
    """Numbers and arrays that broadcast to `shape`, along a further last axis."""
    stack = np.empty((*shape, len(values)))
    for column, value in enumerate(values):
        stack[..., column] = value
    return stack


def _slopes(values: Iterable[Any], shape: tuple[int, ...]) -> Floats:
    return _stacked([value.imag for value in values], shape) / _STEP
