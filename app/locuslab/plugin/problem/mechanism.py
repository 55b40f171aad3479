"""What one problem type offers to others, so that they can work on its mechanisms without importing it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from locuslab import engine
from locuslab.engine import LENGTH, Branch, Control, Curves, Floats, Model, Solutions, System, Variable
from locuslab.errors import StudyError, suggestion

from ..interaction.editing import Changes
from ..settings.values import Values
from ..view.scene import Item
from .contents import without_cached
from .expectations import EXPECTATIONS
from .recording import system_of
from .slips import kind_of, wrong_answer


class Dimension(NamedTuple):
    """An angle's value is in radians."""

    value: float
    unit: str = LENGTH
    tolerance: float = 0.0
    """By how much a part may be made off."""
    positive: bool = False


class Linearised(NamedTuple):
    """A mechanism's residuals and their exact derivatives, at several poses."""

    residuals: Floats  # (poses, equations)
    by_variable: Floats  # (poses, equations, variables)
    by_dimension: Floats  # (poses, equations, dimensions)


@dataclass(frozen=True, eq=False, kw_only=True)
class Mechanism:
    """A *place* is the variables' values in order. There is one input for each freedom."""

    variables: Mapping[str, Variable]
    inputs: Sequence[str]
    outputs: Sequence[str]
    """Both name variables."""
    dimensions: Mapping[str, Dimension]
    """They must be independent and regular: a plate's coordinates, say, and not its three sides."""
    residuals: Callable[[Values, Values], Any]
    """Of the variables, and of the `constants` and the dimensions. It is recorded as a `CurveProblem`'s is, once for
    each function: so give a method or a plain function, and not a new closure each time."""
    drawn: Mapping[str, float] | None
    """The drawn pose, which may be rough. None if it cannot be assembled."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    scene: Callable[[Floats, Branch | None], Sequence[Item]] | None = None
    """Its parts at a place, perhaps on a circuit. The paths of its handles are those of its own study."""
    planar: bool = True
    assembly: Callable[[Floats], str] | None = None
    """A word for how it is assembled at a place."""
    restate: Callable[[Mapping[str, float], Floats], Changes] | None = None
    """What gives its study these dimensions, drawn at this place. By default a dimension's name is its path."""
    searchable: bool = True
    """Is a search for its other circuits worth the wait?"""

    def __post_init__(self) -> None:
        for role, names in (("inputs", self.inputs), ("outputs", self.outputs)):
            if isinstance(names, str) and not set(names) <= set(self.variables):
                raise TypeError(f"a mechanism's {role} must be a list of names, such as [{names!r}]")
        for name, dimension in self.dimensions.items():
            if not hasattr(dimension, "value"):
                raise TypeError(f"the dimension '{name}' must be a Dimension, not {kind_of(dimension)}")
        for name in (*self.inputs, *self.outputs):
            if name not in self.variables:
                raise ValueError(f"'{name}' is no variable{suggestion(name, self.variables)}")
        if not (self.inputs and self.outputs) or not set(self.inputs).isdisjoint(self.outputs):
            raise ValueError("a mechanism needs at least one input, and at least one other variable as an output")
        if (count := len(self.variables) + len(self.dimensions)) > engine.MAX_VARIABLES:
            raise StudyError(f"it has {count} variables and dimensions, and the limit is {engine.MAX_VARIABLES}")

    @cached_property
    def values(self) -> Floats:
        """The dimensions' values, in order."""
        return np.array([dimension.value for dimension in self.dimensions.values()], float)

    def built(self, values: Floats, place: Floats) -> "Mechanism":
        """With other dimensions, and another drawn pose. It has no scene."""
        pairs = zip(self.dimensions.items(), values.tolist())
        dimensions = {name: dimension._replace(value=value) for (name, dimension), value in pairs}
        made = replace(self, dimensions=dimensions, drawn=dict(zip(self.variables, place.tolist())), scene=None)
        return with_recipe(made, partial(self.built, values.copy(), place.copy()))

    def linearised(self, places: Floats, values: Floats | None = None) -> Linearised:
        """The residuals and their exact derivatives at (poses, variables) places, with these dimensions or its own."""
        count, values = len(self.variables), self.values if values is None else values
        found = engine.sample(self._whole, np.hstack([places, np.broadcast_to(values, (len(places), len(values)))]))
        return Linearised(found.residuals, found.jacobians[..., :count], found.jacobians[..., count:])

    def circuits(self, search: bool = False, control: Control | None = None, effort: float = 1.0) -> Curves:
        """For one input: the drawn circuit first, with the folds of the input and the outputs located."""
        engine.warm_up(search)
        seeds = [[self.drawn[name] for name in self.variables]] if self.drawn else []
        return engine.trace(self._curve, seeds, search, control, effort)

    def solve_at(self, value: float, control: Control | None = None, effort: float = 1.0) -> Solutions:
        """For one input: every assembly at a value of it, or a proof that there is none."""
        engine.warm_up()
        return engine.solve_at(self._curve, self.inputs[0], value, control, effort)

    @cached_property
    def _curve(self) -> System:
        names, residuals = tuple(self.variables), self.residuals

        def make(p: Mapping[str, Any]) -> Model:
            return Model(lambda x: residuals(Values(dict(zip(names, x))), Values(p)))

        numbers = {**self.constants, **dict(zip(self.dimensions, self.values.tolist()))}
        watch = *self.inputs, *self.outputs
        return system_of(
            residuals,
            make,
            numbers,
            self.variables,
            watch,
            remake=partial(getattr, self, "_curve"),
            tested=self._tested,
        )

    @cached_property
    def _whole(self) -> System:
        """With the dimensions as further variables."""
        engine.warm_up(False)
        names, own, residuals = tuple(self.variables), tuple(self.dimensions), self.residuals

        def make(p: Mapping[str, Any]) -> Model:
            return Model(
                lambda x: residuals(Values(dict(zip(names, x))), Values({**p, **dict(zip(own, x[len(names) :]))}))
            )

        room = 0.1 * np.maximum(np.abs(self.values), 0.1 * np.abs(self.values).max(initial=0) or 1.0)
        ranges = {f"d {name}": Variable(at - by, at + by) for name, at, by in zip(own, self.values, room)}
        variables = {f"x {name}": variable for name, variable in self.variables.items()} | ranges
        owner = residuals, "by dimension"
        return system_of(
            owner, make, dict(self.constants), variables, remake=partial(getattr, self, "_whole"), tested=self._tested
        )

    def _tested(self, model: Model) -> Model:
        def residuals(x: Sequence[Any]) -> Any:
            expected, fault = EXPECTATIONS["residuals"]
            if found := fault(answer := model.residuals(x)):
                raise wrong_answer(self.residuals, found, expected)
            return answer

        return model._replace(residuals=residuals)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if recipe := vars(self).get("_recipe"):
            return recipe, ()
        return partial(type(self), **without_cached(self)), ()


def with_recipe(mechanism: Mechanism, recipe: Callable[[], Mechanism]) -> Mechanism:
    """Note the call that made a mechanism. That is pickled in its place, since its functions are often closures."""
    vars(mechanism)["_recipe"] = recipe
    return mechanism
