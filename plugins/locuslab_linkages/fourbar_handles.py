"""Dragging a four-bar: a pin changes the lengths that meet there, and the input link moves it."""

import cmath

import numpy as np

from locuslab.plugin import Along, Changes, Drive, Floats, Handle, Item, Label, Point, Tone, Values

from .fourbar_pose import pose_of

_SHORTEST = 1e-3  # of the ground: a pin dropped on its neighbour still leaves a link
_BARS = {"ground": ("O", "Q"), "input": ("O", "A"), "coupler": ("A", "B"), "output": ("Q", "B")}


def _complex(place: Floats) -> complex:
    return complex(place[0], place[1])


def handles(p: Values, point: Point) -> list[Item]:
    joints = {name: point[f"joints.{name}"] for name in ("OQAB" if p.coupler_point is None else "OQABP")}
    pins = {name: _complex(place) for name, place in joints.items()}

    def pin(name: str, hint: str, track: Along | None = None) -> Handle:
        def drag(start: Floats, now: Floats) -> Changes:
            least = _SHORTEST * p.ground
            moved = pins | {name: max(now[0], least) if name == "Q" else _complex(now)}
            lengths = {key: max(abs(moved[b] - moved[a]), least) for key, (a, b) in _BARS.items() if name in (a, b)}
            return {**lengths, **pose_of(moved["A"], moved["B"], moved["Q"])}

        return Handle(name, joints[name], drag, hint, track, "grip")

    def turn(start: Floats, now: Floats) -> Drive:
        return Drive("input", point["input"] + cmath.phase(_complex(now) * _complex(start).conjugate()))

    def place_tracer(start: Floats, now: Floats) -> Changes:
        local = (_complex(now) - pins["A"]) * cmath.rect(1, -point["coupler"])
        return {"coupler_point": [local.real, local.imag]}

    def dimension(key: str) -> Label:
        """Outside the loop as it is usually drawn, unless the coupler's plate is there."""
        first, second = _BARS[key]
        x, y = joints[second] - joints[first]
        left = key == "input" or (key == "coupler" and (p.coupler_point is None or p.coupler_point[1] <= 0))
        return Label((joints[first] + joints[second]) / 2, "", p[key], (-y, x) if left else (y, -x))

    items: list[Item] = [dimension(key) for key in _BARS]
    bar = np.array([joints["O"], joints["A"]])
    items += [
        Handle("input", bar.mean(axis=0), turn, "Turn the input", style="grip", path=bar, colour=Tone.DRIVEN),
        pin("Q", "Change the ground and the output", Along((1, 0))),
        pin("A", "Change the input and the coupler"),
        pin("B", "Change the coupler and the output"),
    ]
    if "P" in joints:
        items.append(Handle("P", joints["P"], place_tracer, "Move the coupler point", style="grip"))
    return items
