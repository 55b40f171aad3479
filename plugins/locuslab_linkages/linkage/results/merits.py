"""The figures of merit that only a general linkage has: the travel of an output point, and its peak forces."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from locuslab.plugin import LENGTH, Merit, Values

from ...forces.quantities import HAND, PINS
from ...model import Design, Structure
from .machine import MachineAnalysis
from .output import output_point, swing_of


def point_merits(p: Values, structure: Structure) -> Iterator[Merit]:
    """Yield how far an output that is a point goes along x and along y."""

    def travel(axis: int, result: Any) -> float | None:
        return swing_of(result, structure)[axis] if result.problem.moves(result) else None

    for axis, name in enumerate("xy" if output_point(p) else ""):
        yield Merit(f"swing_{name}", f"Travel of {p.output} along {name}", partial(travel, axis), LENGTH)


def force_merits(p: Values, design: Design, forces: Callable[[Any], MachineAnalysis | None]) -> Iterator[Merit]:
    """Yield each input's peak and RMS effort, the peak at the output, and the greatest force in any pin.

    `forces` analyses a result.
    """

    def greatest(chosen: str, figure: str, result: Any) -> float | None:
        peaks = analysis.peaks.peaks if (analysis := forces(result)) else []
        sizes = [abs(getattr(each, figure)) for each in peaks if chosen in (each.quantity.name, each.quantity.group)]
        return None if not sizes or any(map(math.isnan, sizes)) else max(sizes)

    for name in design.inputs:
        word, unit = ("force", "N") if name in design.structure.travels else ("torque", "N m")
        yield Merit(f"{name} peak", f"Peak {word} of {name}", partial(greatest, f"{name}.effort", "value"), unit)
        yield Merit(f"{name} rms", f"RMS {word} of {name}", partial(greatest, f"{name}.effort", "rms"), unit)
    if design.limited and (output := output_point(p) or design.structure.output):
        word, unit = ("force", "N") if output_point(p) or output in design.structure.travels else ("torque", "N m")
        yield Merit("holding", f"Peak holding {word} at {output}", partial(greatest, HAND, "value"), unit)
    yield Merit("pin_force", "Greatest pin force", partial(greatest, PINS, "value"), "N")
