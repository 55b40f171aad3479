"""The vector field of some differential equations, with its exact derivatives at many places at once."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, Values, Vectorised, directional_derivative, partial_derivatives

from ..ranges import variable_of
from .rates import Rate, states_of


class Flow(NamedTuple):
    """The rates of the states, as functions of a place that holds the states and the free parameters."""

    rates: tuple[Rate, ...]
    columns: tuple[int, ...]
    """Where the state of each rate is in a place."""

    def at(self, place: Sequence[Any]) -> Callable[[Sequence[Any]], list[Any]]:
        """Return the rates as a function of the states alone, with the parameters of a place."""

        def rates(states: Sequence[Any]) -> list[Any]:
            given = dict(zip(self.columns, states))
            return [rate(*(given.get(column, value) for column, value in enumerate(place))) for rate in self.rates]

        return rates

    def derivative(self, place: Sequence[Any], *directions: Sequence[Any]) -> list[Any]:
        """Return the rates' derivative by the states along each of some directions in turn, on floats or symbols."""
        function = self.at(place)
        for direction in directions:
            function = partial(directional_derivative, function, along=direction)
        return function([place[column] for column in self.columns])


def _jacobian(place: Sequence[Any], flow: Flow) -> list[Any]:
    columns = partial_derivatives(flow.at(place), [place[column] for column in flow.columns])
    return [entry for row in zip(*columns) for entry in row]


def _form(numbers: Sequence[Any], p: tuple[Flow, int]) -> list[Any]:
    """Given a place and then some directions, return the derivative along them."""
    (flow, width), n = p, len(p[0].rates)
    return flow.derivative(numbers[:width], *(numbers[start : start + n] for start in range(width, len(numbers), n)))


class Field:
    """A flow's derivatives at (points, variables) places."""

    def __init__(self, p: Values, rates: Sequence[Rate] = ()) -> None:
        """Take a study's own equations, or other `rates` of the same states."""
        self.flow = flow = Flow(tuple(rates or p.equations), tuple(map(list(p.variables).index, states_of(p))))
        self.size, spans = len(flow.rates), [variable_of(p.variables[state]) for state in states_of(p)]
        self.scales = np.array([span.high - span.low for span in spans])
        """The width of each state's range."""
        self._jacobian = Vectorised(_jacobian, flow)

    def jacobians(self, places: Floats) -> Floats:
        """Return the (points, states, states) Jacobians."""
        return self._jacobian(places.T).T.reshape(len(places), self.size, self.size)

    def eigenvalues(self, places: Floats) -> np.ndarray:
        """Return the (points, states) eigenvalues by falling real part, or NaN where the Jacobian is not finite.

        A real part that is only rounding is made zero.
        """
        jacobians = self.jacobians(places)
        known = np.isfinite(jacobians).all(axis=(1, 2))
        values = np.full((len(places), self.size), complex(np.nan, np.nan))
        values[known] = np.linalg.eigvals(jacobians[known])
        values.real[np.abs(values.real) < 1e-13 * np.abs(values).max(axis=1, keepdims=True)] = 0.0
        return -np.sort(-values, axis=1)

    def form(self, places: Floats, *directions: np.ndarray) -> np.ndarray:
        """Return the second or the third derivative along (points, states) directions, which may be complex."""
        choices = [((1, each.real), (1j, each.imag)) if np.iscomplexobj(each) else ((1, each),) for each in directions]
        terms = list(itertools.product(*choices))
        inputs = np.array([np.hstack([places, *(part for _, part in term)]) for term in terms])
        values = Vectorised(_form, (self.flow, places.shape[1]))(inputs.T).T
        return np.tensordot([np.prod([unit for unit, _ in term]) for term in terms], values, 1)
