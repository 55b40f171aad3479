"""Where a linkage's links and joints are at given values of its variables, as formulas."""

from collections.abc import Mapping
from typing import Any

from locuslab.plugin import mechanics

from .graph import Attachment, LinkVector, Structure, VectorChain
from .shapes import Place


class Configuration:
    """A linkage at some values of its variables, which need not satisfy its constraints. `Design.at` makes one.

    Every number may be a float, an array with a value for each of many poses, or a symbol that the engine records.
    """

    def __init__(
        self, structure: Structure, x: Any, angles: Mapping[str, Any], attachments: Mapping[Attachment, Place]
    ) -> None:
        """`angles` has each link's direction, and `attachments` the places in the links' own frames."""
        self._structure, self._x, self._angles, self._attachments = structure, x, angles, attachments
        self._frames = {link: mechanics.PlanarTransform.from_angle(angle) for link, angle in angles.items()}

    def variable(self, name: str) -> Any:
        """The value of a variable: a link's angle, a slot's travel, or one that a constraint has added."""
        return self._x[name]

    def angle(self, link: str) -> Any:
        """The direction of any link in radians. That of the ground is zero."""
        return self._angles[link]

    def joint(self, name: str) -> Place:
        """The world coordinates of a joint, reached along the spanning tree from the ground."""
        return self.along(self._structure.chains[name])

    def along(self, chain: VectorChain) -> Place:
        """The sum of a chain of link vectors, in the world's axes."""
        xs, ys = zip(*map(self._vector, chain))
        return sum(xs), sum(ys)

    def _vector(self, vector: LinkVector) -> Place:
        u, v = self._attachments[vector.end]
        from_u, from_v = self._attachments[vector.start] if vector.start else (0.0, 0.0)
        return self._frames[vector.end.link].rotate((u - from_u, v - from_v))
