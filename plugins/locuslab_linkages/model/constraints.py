"""The constraints of a planar linkage. Each says what is zero, and nothing else: no derivative is written by hand.

Pins and slots are built into the link vectors, so they need only one `LoopClosure` for each independent loop. The
tracing, the proof, assembly, mobility, velocities, accelerations, tolerances and the sliders' marks all follow from the
list that `Design.constraints` gives.

To add a kind of constraint, such as a gear pair or a cylinder:

1. Write a `NamedTuple` with the members of `Constraint`. Its floats become symbols when the engine records it, so a
   change of one costs no new recording. Its other fields, such as the names of links, must be hashable.
2. Give `equations`, and write `residuals` with arithmetic and numpy's `sin`, `cos` and `sqrt`, without an `if` on a
   number. It must also work on complex arrays, so avoid `abs` and `hypot`. Make each residual a length.
3. In `ranges`, name any length that the constraint adds as a variable, and any angle that repeats only after several
   turns. The residuals' zeros must repeat with the periods of the angles.
4. Declare its keys in `linkage/settings.py`, and end `design_of` in `linkage/reading.py` with `with_constraints`.
5. Draw it in `view/bodies.py`.

tests/plugins/linkages/test_constraints.py takes the first three steps for a gear pair and for a cylinder.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from locuslab.plugin import Variable

from .configuration import Configuration
from .graph import VectorChain


class Constraint(Protocol):
    """Some equations that a linkage's variables must satisfy."""

    @property
    def equations(self) -> int:
        """The number of residuals."""

    def residuals(self, configuration: Configuration) -> Sequence[Any]:
        """The lengths that are zero when the constraint holds."""

    def ranges(self) -> Mapping[str, Variable]:
        """The variables that the constraint adds, which are lengths, and those whose usual range it replaces."""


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
