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


def restated(p: Values, design: Design, values: Mapping[str, float], place: Floats) -> Changes:
    """Return the changes that give a study other dimensions.

    Only the lengths that change are stated. A joint is drawn anew only if it is now on another side of its link.
    """
    structure, drawn = design.structure, {name: complex(*at) for name, at in vars(p.joints).items()}
    attachments = {attachment: complex(*at) for attachment, at in Parameterisation(design).attachments(values).items()}
    keys = {Pair(pair): key for key in design.dimensions for pair in readings(key)}
    changes: dict[str, Any] = {}
    lengths = {name: values[name] for name in structure.offsets}
    for link, body in structure.links.items():
        for placement in body.placements:
            here, references = (
                attachments[Attachment(link, placement.joint)],
                placement.references[: len(placement.dimensions)],
            )
            if placement.kind in ("line", "triangle"):
                first, second = placement.references
                local = (here - attachments[Attachment(link, first)]) / (
                    attachments[Attachment(link, second)] - attachments[Attachment(link, first)]
                )
                base, arm = drawn[second] - drawn[first], drawn[placement.joint] - drawn[first]
                if abs(local.imag) > _IN_LINE and (placement.kind == "line" or cross(base, arm) * local.imag <= 0):
                    changes[f"joints.{placement.joint}"] = list(xy(drawn[first] + base * local))
                    references = placement.references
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
