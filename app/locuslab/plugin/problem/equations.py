"""Plain residuals as a system that the engine traces and differentiates, with no problem type round them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from locuslab import engine
from locuslab.engine import Control, Curves, Floats, Method, Model, System, Variable
from locuslab.errors import suggestion

from ..settings.values import Values
from .contents import without_cached
from .recording import checked_residuals, system_of

_Function = Callable[[Values, Any], Any]
_CORRECTOR = Method()


@dataclass(frozen=True, eq=False)
class EquationSystem:
    """The equations `residuals(x, p) = 0`, in variables `x` with parameters `p`, for `trace` and `correct`.

    The functions are called once with symbols for the variables and for the floats in the parameters. That recording
    gives exact derivatives, and serves every later system with the same functions and names, whatever its numbers and
    ranges. So give plain functions or methods, not a new closure each time, and let them depend on nothing else. With
    `math`'s functions in place of numpy's, or an `if` on a number, they still work, but slowly and by differences.
    A `CurveProblem` whose `residuals` and `outputs` are the same plain functions shares the recording.

    A *place* is the variables' values in order. There may be from 2 to 100 variables.
    """

    residuals: _Function
    """Gives the numbers that are zero at a solution. It reads a variable as `x.name` or `x["name"]`."""
    variables: Mapping[str, Variable]
    parameters: Any = None
    """What the functions get as `p`: floats in any nesting of tuples, dicts and `Values`. All else must be hashable."""
    _: KW_ONLY
    outputs: _Function | None = None
    """Gives further numbers or vectors by name, which every traced point has."""
    limits: _Function | None = None
    """Gives numbers of order one that may not be negative: a branch ends where one reaches zero."""
    watch: Collection[str] = ()
    """The variables whose folds `trace` locates. Branches run the way that raises the first of them at the seed."""

    def __post_init__(self) -> None:
        self.columns(*self.watch)

    def with_parameters(self, parameters: Any) -> "EquationSystem":
        """The same equations with other parameters. They are not recorded again if only floats differ."""
        return replace(self, parameters=parameters)

    def columns(self, *names: str) -> list[int]:
        """The indices of these variables in a place. Raises `ValueError` for a name that is no variable."""
        order = list(self.variables)
        for name in names:
            if name not in self.variables:
                raise ValueError(f"'{name}' is no variable{suggestion(name, order)}")
        return [order.index(name) for name in names]

    def linearise(self, places: ArrayLike) -> tuple[Floats, Floats]:
        """The (..., equations) residuals and (..., equations, variables) Jacobians at (..., variables) places.

        The places need not be solutions. A residual written as `abs(f)` counts as `f`, which is smooth at its zeros.
        """
        return engine.linearise(self._system, np.asarray(places, float))

    def outputs_at(self, places: ArrayLike) -> Floats:
        """The (..., numbers) values of `outputs` at (..., variables) places: flat, in the order that it gives them."""
        return engine.outputs_at(self._system, np.asarray(places, float))

    def output_rates(self, places: ArrayLike, rates: ArrayLike) -> Floats:
        """How fast the numbers of `outputs_at` change while the variables change at (..., variables) `rates`."""
        return engine.output_rates(self._system, np.asarray(places, float), np.asarray(rates, float))

    def second_derivatives(self, places: ArrayLike, rates: ArrayLike) -> tuple[Floats, Floats]:
        """The second derivatives in time of the residuals and of the outputs, while the variables' `rates` are steady.

        The shapes are (..., equations) and (..., numbers). The first call makes a further recording.
        """
        return engine.second_derivatives(self._system, np.asarray(places, float), np.asarray(rates, float))

    @staticmethod
    def fits(variables: int, equations: int) -> bool:
        """Tell whether the engine takes a system with so many variables and equations."""
        return 2 <= variables <= engine.MAX_VARIABLES and 1 <= equations <= engine.MAX_EQUATIONS

    @cached_property
    def _system(self) -> System:
        engine.warm_up(False)
        names, functions = tuple(self.variables), (self.residuals, self.limits, self.outputs)

        def make(p: Any) -> Model:
            def of_place(function: _Function) -> Callable[[Sequence[Any]], Any]:
                return lambda x: function(Values(dict(zip(names, x))), p)

            parts: dict[str, Any] = {key: of_place(each) for key, each in zip(Model._fields, functions) if each}
            return Model(**parts)

        remake, tested = partial(getattr, self, "_system"), partial(checked_residuals, self.residuals)
        owner = *functions, None
        return system_of(owner, make, self.parameters, self.variables, self.watch, remake=remake, tested=tested)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return partial(type(self), **without_cached(self)), ()


def trace(
    system: EquationSystem,
    seeds: Sequence[Mapping[str, float] | ArrayLike] | Floats = (),
    *,
    search: bool = False,
    control: Control | None = None,
    effort: float = 1.0,
    method: Method = _CORRECTOR,
    past_stalls: bool = True,
) -> Curves:
    """Follow the curves on which a system's residuals vanish, by pseudo-arclength continuation.

    Args:
        system: It has one equation fewer than variables, or more if some are redundant.
        seeds: Rough points near the curves: places, or values by name. A variable that is not named starts in the
            middle of its range. A branch is followed once, however many seeds lead to it.
        search: Also find every other branch within the ranges, and try to prove that none is missed.
        control: Lets another thread watch and cancel the work.
        effort: Multiplies the search's budget.
        method: How the branches are followed.
        past_stalls: Examine a singular point that stops a branch, and go on beyond it. That may take a second, so a
            curve that is only an ornament is better without. A search always does it.

    Raises:
        ValueError: A seed does not fit the variables.
        StudyError: The system is too large, or its branches need too many points.
        Cancelled: `control` was cancelled.
    """
    places = [_place(system, seed) for seed in seeds]
    engine.warm_up(search)
    return engine.trace(system._system, places, search, control, effort, method, past_stalls)


def _place(system: EquationSystem, seed: Mapping[str, float] | ArrayLike) -> list[float]:
    if isinstance(seed, Mapping):
        system.columns(*seed)
        return [float(seed.get(name, (span.low + span.high) / 2)) for name, span in system.variables.items()]
    place = np.asarray(seed, float)
    if place.shape != (len(system.variables),):
        raise ValueError(f"each seed must have a value for each of {', '.join(system.variables)}, not {seed}")
    return [*place.tolist()]
