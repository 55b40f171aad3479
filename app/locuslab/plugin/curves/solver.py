"""The `[solver]` table, which every study of a curve problem may have."""

from locuslab.engine import METHODS, Method

from ..settings.compound import Group
from ..settings.single import Choice, Flag, Number
from ..settings.values import Values

_DEFAULT = Method()


def _stabilises(common: Values) -> bool:
    return common.solver.method == "stabilised" or common.solver.compare


SOLVER = Group(
    {
        "method": Choice(
            _DEFAULT.name,
            METHODS,
            labels=("Predictor-corrector", "Tangent ODE", "Stabilised ODE"),
            help="The ODE methods integrate the tangent by Runge-Kutta. They drift, and stop at singular points.",
        ),
        "alpha": Number(
            _DEFAULT.alpha,
            0.01,
            100,
            slider=(0.5, 5),
            label="Gain α",
            shown=_stabilises,
            help="The stabilised ODE's speed along the curve.",
        ),
        "beta": Number(
            _DEFAULT.beta,
            0,
            1000,
            slider=(0, 100),
            label="Gain β",
            shown=_stabilises,
            help="The stabilised ODE's pull back onto the curve.",
        ),
        "compare": Flag(
            False,
            label="Compare the methods",
            help="Follow each branch by all three, and plot their residuals together.",
        ),
    },
    label="Method",
    seldom_used=True,
)


def method_of(solver: Values) -> Method:
    """Return the engine's `Method` for the values of a study's `[solver]` table."""
    return Method(solver.method, solver.alpha, solver.beta, solver.compare)
