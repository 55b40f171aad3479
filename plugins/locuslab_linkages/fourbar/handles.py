"""Dragging a four-bar's joints: a pin changes the lengths that meet there."""

import cmath

from locuslab.plugin import Along, Changes, Floats, Handle, Item, Values

from ..model.plane import xy
from ..view.pose import LinkagePose
from .pose import pose_of

BARS = {"ground": ("O", "Q"), "input": ("O", "A"), "coupler": ("A", "B"), "output": ("Q", "B")}

_SHORTEST = 1e-3  # of the ground: a pin dropped on its neighbour still leaves a link


def handles(p: Values, pose: LinkagePose) -> list[Item]:
    """Return the handles by which a four-bar's pins and lengths are changed."""
    pins = pose.joints

    def pin(name: str, hint: str, track: Along | None = None) -> Handle:
        def drag(start: Floats, now: Floats) -> Changes:
            least = _SHORTEST * p.ground
            moved = pins | {name: pose.short_of_flip(name, max(now[0], least) if name == "Q" else complex(*now[:2]))}
            lengths = {key: max(abs(moved[b] - moved[a]), least) for key, (a, b) in BARS.items() if name in (a, b)}
            return {**lengths, **pose_of(moved["A"], moved["B"], moved["Q"])}

        return Handle(name, xy(pins[name]), drag, hint, track, "grip")

    def place_tracer(start: Floats, now: Floats) -> Changes:
        return {"coupler_point": list(xy((complex(*now[:2]) - pins["A"]) * cmath.rect(1, -pose.values["coupler"])))}

    items: list[Item] = [
        pin("Q", "Change the ground and the output", Along((1, 0))),
        pin("A", "Change the input and the coupler"),
        pin("B", "Change the coupler and the output"),
    ]
    if "P" in pins:
        items.append(
            Handle("P", xy(pins["P"]), place_tracer, "Move the coupler point", style="grip", typed="coupler_point")
        )
    return items
