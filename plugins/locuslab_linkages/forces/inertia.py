"""The inertial forces of a machine's masses, as a recorded formula."""

from collections.abc import Sequence
from typing import Any

from locuslab.plugin import Vectorised, directional_derivative, mechanics

from ..model import Design
from .loading import Loading

_Body = tuple[str, float, float, float, float]  # a link, its mass and inertia, and its centre in its own frame


def _inertial_terms(state: Sequence[Any], p: tuple[Design, tuple[_Body, ...], float]) -> list[Any]:
    (design, bodies, metres), count = p, len(p[0].structure.variables)
    x, rates, accelerations = (state[start : start + count] for start in range(0, 3 * count, count))

    def places(x: Sequence[Any]) -> list[Any]:
        pose, found = design.at(dict(zip(design.structure.variables, x))), []
        for link, _, _, *centre in bodies:
            frame = mechanics.PlanarTransform.from_angle(
                pose.angle(link), pose.joint(design.structure.links[link].joints[0])
            )
            found += [*mechanics.subtract(frame.apply(centre), design.origin), pose.angle(link)]
        return found

    turning = directional_derivative(lambda x: directional_derivative(places, x, rates), x, rates)
    second = map(sum, zip(turning, directional_derivative(places, x, accelerations)))
    weights = (each for _, mass, inertia, *_ in bodies for each in (mass * metres, mass * metres, inertia * metres**2))
    return [*places(x), *(-weight * rate for weight, rate in zip(weights, second))]


def inertial_terms(design: Design, loading: Loading) -> Vectorised:
    """Return the function from the variables, their rates and their accelerations to two triples for each mass.

    The first triples are the centres from the design's origin, with the links' angles. The others are the inertial
    forces in N, with the inertial torques in N m.
    """
    bodies = tuple(
        (link, float(mass), float(inertia), centre.real, centre.imag) for link, mass, centre, inertia in loading.masses
    )
    return Vectorised(_inertial_terms, (design, bodies, loading.metres))
