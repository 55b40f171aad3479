"""The constraints of a planar linkage. Each says what is zero, and nothing else: no derivative is written by hand.

Pins and slots are built into the link vectors, so they need only one `LoopClosure` for each independent loop. The
tracing, the proof, assembly, mobility, velocities, accelerations, tolerances and the sliders' marks all follow from the
list that `Design.constraints` gives.

To add a kind of constraint, such as a cam:

1. Write a `NamedTuple` with the members of `Constraint`. Its floats become symbols when the engine records it, so a
   change of one costs no new recording. Its other fields, such as the names of links, must be hashable.
2. Give `equations`, and write `residuals` with arithmetic and numpy's `sin`, `cos` and `sqrt`, without an `if` on a
   number. It must also work on complex arrays, so avoid `abs` and `hypot`. Make each residual a length, and let its
   zeros repeat with each whole turn of an angle.
3. In `ranges`, name any variable that the constraint adds.
4. Declare its keys in `linkage/part_settings.py`, and add it to the design in `linkage/designing.py`.
5. Give the force that it carries in `forces/cases.py`, and draw it in `view/hardware.py`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from locuslab.plugin import Variable, mechanics

from .configuration import Configuration
from .graph import TIME, VectorChain


class Constraint(Protocol):
    """Some equations that a linkage's variables must satisfy."""

    @property
    def equations(self) -> int:
        """The number of residuals."""

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        """The lengths that are zero when the constraint holds."""

    def ranges(self) -> Mapping[str, Variable]:
        """The variables that the constraint adds, which are no angles, and those whose usual range it replaces."""


class LoopClosure(NamedTuple):
    """A vector loop equation: the link vectors round a loop add up to zero, in x and in y."""

    loop: VectorChain

    @property
    def equations(self) -> int:
        return 2

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        return configuration.along(self.loop)

    def ranges(self) -> Mapping[str, Variable]:
        return {}


class CylinderLength(NamedTuple):
    """A cylinder's variable is the distance between its eyes."""

    name: str
    eyes: tuple[str, str]

    @property
    def equations(self) -> int:
        return 1

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        (x, y), (to_x, to_y) = map(configuration.joint, self.eyes)
        return [np.sqrt((to_x - x) ** 2 + (to_y - y) ** 2) - configuration.variable(self.name)]

    def ranges(self) -> Mapping[str, Variable]:
        return {}


def _slip(miss: Any, radius: Any) -> Any:
    """An angle's miss as a length, which vanishes again after each whole turn. With no radius, it is a length."""
    return miss if radius is None else 2 * radius * np.sin(miss / 2)


class Mesh(NamedTuple):
    """Gears, a belt or a rack: a sum of the parts' turns and travels, each times a factor, stays at its `phase`.

    With whole numbers for the links' factors, such as their teeth, the mesh repeats when any link makes a turn. So the
    angles stay periodic, and a circuit closes after as many turns as it really takes.
    """

    links: tuple[tuple[str, float], ...]
    slots: tuple[tuple[str, float], ...]
    phase: float
    radius: float

    @property
    def equations(self) -> int:
        return 1

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        terms = [factor * configuration.angle(link) for link, factor in self.links]
        terms += [factor * configuration.variable(slot) for slot, factor in self.slots]
        return [_slip(sum(terms) - self.phase, self.radius)]

    def ranges(self) -> Mapping[str, Variable]:
        return {}


class Held(NamedTuple):
    """An input that stays at a value while another moves. An angle has the `radius` at which its miss is a length."""

    name: str
    value: float
    radius: float | None

    @property
    def equations(self) -> int:
        return 1

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        return [_slip(configuration.variable(self.name) - self.value, self.radius)]

    def ranges(self) -> Mapping[str, Variable]:
        return {}


class Driven(NamedTuple):
    """An input that follows a law of time from its `drawn` value. The law's unit is `factor` times the variable's."""

    name: str
    law: mechanics.Law
    drawn: float
    factor: float
    radius: float | None

    @property
    def equations(self) -> int:
        return 1

    def value(self, t: Any) -> Any:
        """The input's variable at a time."""
        return self.drawn + self.factor * self.law(t)

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        t = configuration.variable(TIME)
        # A complex step is never by time, and a user's formula may not take complex numbers.
        return [_slip(configuration.variable(self.name) - self.value(getattr(t, "real", t)), self.radius)]

    def ranges(self) -> Mapping[str, Variable]:
        return {}


class Range(NamedTuple):
    """No equation: it gives a variable a range, and adds the variable if the linkage has none of that name."""

    name: str
    low: float
    high: float
    unit: str
    label: str = ""
    rising: bool = False

    @property
    def equations(self) -> int:
        return 0

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        return ()

    def ranges(self) -> Mapping[str, Variable]:
        return {self.name: Variable(self.low, self.high, unit=self.unit, label=self.label, rising=self.rising)}
