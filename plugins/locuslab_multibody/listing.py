"""The efforts' derivatives that a result lists. They are worked out while solving, which can be cancelled."""

from typing import TYPE_CHECKING

from locuslab.plugin import Control, Floats, Points

from .model.systems import TIME

if TYPE_CHECKING:
    from .result import MultibodyResult

_MOST_LISTED = 20  # samples


def listed_derivatives(result: "MultibodyResult", control: Control | None) -> tuple[Points, dict[str, Floats]] | None:
    """Evenly chosen samples, and the derivatives there by order. None if the study asks for none."""
    if not (result.settings.derivatives and len(times := result.reached(result.settings.times))):
        return None
    points = result.branches[0].at_values(TIME, times[:: -(-len(times) // _MOST_LISTED)])
    return points, result.at(points).work_out_derivatives(control)
