"""The residuals and Jacobians of a system's equations as they were written."""

from weakref import WeakKeyDictionary

from ..continuation.points import Point, Points
from ..kernels.layout import Floats
from ..model.program import Program
from ..model.sampling import sample
from ..model.system import System

_verbatim: WeakKeyDictionary[Program, Program] = WeakKeyDictionary()


def linearise(system: System, places: Floats) -> tuple[Floats, Floats]:
    """The (..., equations) residuals and (..., equations, variables) Jacobians at (..., variables) places."""
    check_places(system, places)
    found = sample(_with_factors(system), places)
    return found.residuals[..., : system.stated], found.jacobians[..., : system.stated, :]


def check_places(system: System, places: Floats) -> None:
    """Raise `ValueError` unless the last axis of `places` has one value for each variable."""
    if places.shape[-1:] != (len(system.variables),):
        names = ", ".join(system.variables)
        raise ValueError(f"a place must have a value for each of {names}, but the places' shape is {places.shape}")


def jacobians_at(points: Point | Points) -> Floats:
    """The Jacobian of the residuals by the variables at solved points, in their own units.

    The shape is (equations, variables) for a `Point`, and (points, equations, variables) for `Points` or a `Branch`.
    It is exact if the residuals could be recorded, and otherwise from central differences.
    """
    return linearise(points._system, points.place if isinstance(points, Point) else points.points)[1]


def _with_factors(system: System) -> System:
    """The system with the exponential factors that tracing divides out, since they scale the Jacobian's rows."""
    if not system.program.factored:
        return system
    from ..model.tape import record

    if system.program not in _verbatim:
        _verbatim[system.program] = record(system.build, len(system.variables), len(system.numbers), factor=False)
    return System(_verbatim[system.program], system.build, system.numbers, system.variables)
