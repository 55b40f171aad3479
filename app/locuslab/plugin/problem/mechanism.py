"""What one problem type offers to others, so that they can work on its mechanisms without importing it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from locuslab import engine
from locuslab.engine import LENGTH, Branch, Control, Curves, Floats, Model, Solutions, System, Variable
from locuslab.errors import StudyError, suggestion
from locuslab.mechanics import RigidTransform

from ..interaction.editing import Changes
from ..settings.values import Values
from ..view.scene import Item
from .contents import without_cached
from .expectations import EXPECTATIONS
from .recording import system_of
from .slips import kind_of, wrong_answer
from .vectorised import Vectorised

_MOST_DIMENSIONS = 300


class Dimension(NamedTuple):
    """One dimension of a `Mechanism`, which a calibration may identify.

    Its `unit` is `LENGTH` or `ANGLE`, and an angle's value is in radians.
    """

    value: float
    unit: str = LENGTH
    tolerance: float = 0.0
    """By how much a part may be made off."""
    positive: bool = False


class Linearised(NamedTuple):
    """A mechanism's residuals and their exact derivatives, at several poses."""

    residuals: Floats
    """Of shape (poses, equations)."""
    by_variable: Floats
    """Of shape (poses, equations, variables)."""
    by_dimension: Floats
    """Of shape (poses, equations, dimensions)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Mechanism:
    """A mechanism as other plugins see it: equations in its variables and dimensions, with a drawn pose.

    `Problem.mechanism` returns one. A *place* is an array of the variables' values, in order. There must be one input
    for each degree of freedom.
    """

    variables: Mapping[str, Variable]
    inputs: Sequence[str]
    """The names of the variables that are driven."""
    outputs: Sequence[str]
    """The names of the variables that are read."""
    dimensions: Mapping[str, Dimension]
    """The dimensions by name. They must be independent and regular, like a plate's coordinates and unlike its sides."""
    residuals: Callable[[Values, Values], Any]
    """The function `residuals(x, p)`, where `x` has the variables and `p` the `constants` and the dimensions. It is
    recorded once for each function, so give a method or a plain function, and not a new closure each time."""
    drawn: Mapping[str, float] | None
    """The drawn pose, which may be rough. None if it cannot be assembled."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    scene: Callable[[Floats, Branch | None], Sequence[Item]] | None = None
    """Return the parts to draw at a place, perhaps on a circuit. Any handles edit the mechanism's own study."""
    planar: bool = True
    assembly: Callable[[Floats], str] | None = None
    """Return a word for the assembly mode at a place."""
    restate: Callable[[Mapping[str, float], Floats], Changes] | None = None
    """Return the changes that give its study these dimensions and this place. By default, names are paths."""
    searchable: bool = True
    """Whether a search for its other circuits is worth the wait."""
    markers: Sequence[str] = ()
    """The names of the places at which an instrument's marker may be fixed, with the usual one first."""
    marker_pose: Callable[[Values, Values, str], RigidTransform] | None = None
    """The function `marker_pose(x, p, name)`, which gives axes that are fixed in a marker's link, with their origin at
    the marker. It is recorded as `residuals` is."""
    readouts: Sequence[str] = ()
    """The outputs that only report the first marker's pose: its x, y and z, and then its rotation as Rx·Ry·Rz, or the
    first few of those. Their equations must be the last, one for each. An instrument takes their place."""
    offsets: Mapping[str, str] = field(default_factory=dict)
    """For each input that has one, the dimension that is added to it. Its encoder needs no other zero."""
    derived: Callable[[Mapping[str, float]], Mapping[str, float]] | None = None
    """Return lengths that follow from the dimensions and that users want too, such as a rod's from its two ends."""
    stroke: tuple[float, float] | None = None
    """The lowest and the highest value of a lone input in use, if that is less than the equations allow."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """For each dimension whose name does not say it, words that tell someone with a ruler what to measure."""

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
        if self.markers and not self.marker_pose:
            raise TypeError("a mechanism with markers needs a marker_pose")
        for noun, most in (("variables", engine.MAX_VARIABLES), ("dimensions", _MOST_DIMENSIONS)):
            if (count := len(getattr(self, noun))) > most:
                raise StudyError(f"it has {count} {noun}, and the limit is {most}")

    @cached_property
    def values(self) -> Floats:
        """The dimensions' values, in order."""
        return np.array([dimension.value for dimension in self.dimensions.values()], float)

    def built(self, values: Floats, place: Floats) -> "Mechanism":
        """Return the mechanism with other values of its dimensions, drawn at another place. It has no scene."""
        pairs = zip(self.dimensions.items(), values.tolist())
        dimensions = {name: dimension._replace(value=value) for (name, dimension), value in pairs}
        made = replace(self, dimensions=dimensions, drawn=dict(zip(self.variables, place.tolist())), scene=None)
        return with_recipe(made, partial(self.built, values.copy(), place.copy()))

    def linearised(self, places: Floats, values: Floats | None = None) -> Linearised:
        """The residuals and their exact derivatives at (poses, variables) places, with these dimensions or its own."""
        count, values = len(self.variables), self.values if values is None else values
        numbers = np.hstack([places, np.broadcast_to(values, (len(places), len(values)))])
        if numbers.shape[1] <= engine.MAX_VARIABLES:
            residuals, jacobians, _ = engine.sample(self._whole, numbers)
        else:
            found = self._wide(numbers.T)
            found = found.reshape(numbers.shape[1] + 1, len(found) // (numbers.shape[1] + 1), len(places)).T
            residuals, jacobians = found[..., 0], found[..., 1:]
        return Linearised(residuals, jacobians[..., :count], jacobians[..., count:])

    def circuits(self, search: bool = False, control: Control | None = None, effort: float = 1.0) -> Curves:
        """Trace the circuits of a mechanism that has one input, the drawn one first.

        The folds of the input and the outputs are located. With `search`, the other circuits are sought too.
        """
        engine.warm_up(search)
        seeds = [[self.drawn[name] for name in self.variables]] if self.drawn else []
        return engine.trace(self._curve, seeds, search, control, effort)

    def solve_at(self, value: float, control: Control | None = None, effort: float = 1.0) -> Solutions:
        """Find every assembly at a value of the one input, or prove that there is none."""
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
        """The system that has the dimensions as further variables."""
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

    @cached_property
    def _wide(self) -> Vectorised:
        """The residuals and then their derivatives by each number, for more numbers than a `System` holds."""
        names = tuple(self.variables), tuple(self.dimensions)
        return Vectorised(_with_derivatives, (self.residuals, *names, dict(self.constants)))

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


def _with_derivatives(numbers: list[Any], parameters: Any) -> list[Any]:
    residuals, variables, dimensions, constants = parameters

    def rows(at: Sequence[Any]) -> list[Any]:
        p = Values({**constants, **dict(zip(dimensions, at[len(variables) :]))})
        return list(residuals(Values(dict(zip(variables, at))), p))

    return [*rows(numbers), *chain.from_iterable(engine.partial_derivatives(rows, numbers))]


def with_recipe(mechanism: Mechanism, recipe: Callable[[], Mechanism]) -> Mechanism:
    """Note the call that made a mechanism. That is pickled in its place, since its functions are often closures."""
    vars(mechanism)["_recipe"] = recipe
    return mechanism
