"""What is said alike of a plan, a machine and a table of readings."""

from collections.abc import Sequence

from ..display import DisplayUnit, figure
from ..model.observability import MOST_CONDITION, Observability
from ..plan.brackets import Gap

FEW = 3
"""The most directions of the unknowns that a sentence describes."""

TICK_ZEROS = "Unless a gauge has set it, tick “The encoders' zeros are unknown”."

_LEAST_CLUSTER = 2
_MOST_CLUSTERS = 2


def briefly(directions: Sequence[str]) -> str:
    """Join the descriptions of the first few of some directions, and count the others."""
    return "; ".join([*directions[:FEW], *[f"and {len(directions) - FEW} more"] * (len(directions) > FEW)])


def brackets(scale: DisplayUnit, gaps: Sequence[Gap]) -> list[str]:
    """Return "between … and …" for each interval in which the travel ends."""
    return [f"between {scale.words(low)} and {scale.words(high)}" for gap in gaps for low, high in gap.brackets]


def clusters(scale: DisplayUnit, gaps: Sequence[Gap]) -> str:
    """Return a sentence, with a space before it, if refusals cluster as at the end of a travel. Otherwise return ""."""
    found = brackets(scale, [gap for gap in gaps if len(gap.refused) >= _LEAST_CLUSTER][:_MOST_CLUSTERS])
    return f" They cluster, as if the travel ended {', and '.join(found)}." if found else ""


def amplifies(score: Observability) -> str:
    """Return the end of a sentence that says that errors are amplified, or "" if the condition number is fair.

    An instrument's own unknowns make it large whatever the poses are, so then it is not remarked on.
    """
    too_much = (score.condition or 0) > MOST_CONDITION and not score.of_a_marker
    return f"amplifies errors: its condition number is {figure(score.condition)}." if too_much else ""
