"""From a linkage's regular dimensions back to the lengths that its study states."""

from collections.abc import Mapping
from typing import Any

from locuslab.plugin import Changes, Floats, Values

from ...model import Attachment, Design, Parameterisation
from ...model.plane import cross, xy
from .lengths import Pair, readings
from .reading import pose_of

_SAME = 1e-11  # of a length
_IN_LINE = 1e-6


def _redrawn(
    design: Design, drawn: Mapping[str, complex], attachments: Mapping[Attachment, complex]
) -> dict[str, complex]:
    """Return new places in the drawing for the joints that have left their link's line, or crossed it."""
    found = {}
    for link, body in design.structure.links.items():
        for placement in (each for each in body.placements if each.kind in ("line", "triangle")):
            first, second = placement.references
            origin, end, here = (attachments[Attachment(link, joint)] for joint in (first, second, placement.joint))
            local = (here - origin) / (end - origin)
            base, arm = drawn[second] - drawn[first], drawn[placement.joint] - drawn[first]
            if abs(local.imag) > _IN_LINE and (placement.kind == "line" or cross(base, arm) * local.imag <= 0):
                found[placement.joint] = drawn[first] + base * local
    return found


def restated(p: Values, design: Design, values: Mapping[str, float], place: Floats) -> Changes:
    """Return the changes that give a study other dimensions.

    Only the lengths that change are stated. A joint is drawn anew only if it is now on another side of its link.
    """
    structure, drawn = design.structure, {name: complex(*at) for name, at in vars(p.joints).items()}
    attachments = {attachment: complex(*at) for attachment, at in Parameterisation(design).attachments(values).items()}
    keys = {Pair(pair): key for key in design.dimensions for pair in readings(key)}
    lengths = {name: values[name] for name in structure.offsets}
    redrawn = _redrawn(design, drawn, attachments)
    changes: dict[str, Any] = {f"joints.{joint}": list(xy(at)) for joint, at in redrawn.items()}
    for link, body in structure.links.items():
        for placement in body.placements:
            here, references = attachments[Attachment(link, placement.joint)], placement.references
            if redrawn.keys().isdisjoint((placement.joint, *references)):  # or it may no longer be drawn in line
                references = references[: len(placement.dimensions)]
            for other in references:
                key = keys.get(Pair((other, placement.joint)), f"{other}-{placement.joint}")
                lengths[key] = abs(here - attachments[Attachment(link, other)])
    # A joint that is drawn anew would change the lengths that are not stated.
    stated = {
        key: float(f"{length:.13g}")
        for key, length in lengths.items()
        if (changes and key not in p.lengths) or abs(length - design.dimensions.get(key, 0.0)) > _SAME * abs(length)
    }
    changes |= {f"lengths.{key}": length for key, length in stated.items()}
    return changes | {"pose": pose_of(design, place), "pose_lengths": vars(p.lengths) | stated}
