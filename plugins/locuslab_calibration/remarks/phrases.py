"""What is said alike of a plan, a machine and a table of readings."""

from collections.abc import Sequence

from ..display import Scale, figure
from ..model.observability import MOST_CONDITION, Score
from ..plan.brackets import Gap

_LEAST_CLUSTER = 2
_MOST_CLUSTERS = 2


def brackets(scale: Scale, gaps: Sequence[Gap]) -> list[str]:
    return [f"between {scale.words(low)} and {scale.words(high)}" for gap in gaps for low, high in gap.brackets]


def clusters(scale: Scale, gaps: Sequence[Gap]) -> str:
    """A sentence with a space before it, or nothing."""
    found = brackets(scale, [gap for gap in gaps if len(gap.refused) >= _LEAST_CLUSTER][:_MOST_CLUSTERS])
    return f" They cluster, as if the travel ended {', and '.join(found)}." if found else ""


def amplifies(score: Score) -> str:
    """The end of a sentence, if it does so too much."""
    too_much = (score.condition or 0) > MOST_CONDITION
    return f"amplifies errors: its condition number is {figure(score.condition)}." if too_much else ""
