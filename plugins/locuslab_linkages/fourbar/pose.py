"""The four-bar's drawn pose: between `start` and `assembly` and the places of its pins."""

import cmath
import math

from locuslab.plugin import Changes, Values

# A drawn pose that had to be moved goes this share of the travel past the dead point, where the two
# assemblies are distinct.
_CLEARANCE = 0.02
_DECIMALS = 3  # of a stored angle, in degrees
_ROUNDING = math.radians(10**-_DECIMALS)


def _travel(p: Values) -> tuple[float, float]:
    """The least and the greatest size of the input angle at which the coupler and the output can meet."""

    def angle_for(distance: float) -> float:  # from A to Q
        cosine = (p.ground**2 + p.input**2 - distance**2) / (2 * p.ground * p.input)
        return math.acos(max(-1.0, min(1.0, cosine)))

    return angle_for(p.coupler - p.output), angle_for(p.coupler + p.output)


def drawn_input(p: Values) -> tuple[float, bool]:
    """The input angle to draw, and whether that is not `start` but the nearest that assembles."""
    least, most = _travel(p)
    if p.start is None:
        return (least + most) / 2, False
    start = math.remainder(math.radians(p.start), math.tau)
    if least - _ROUNDING <= abs(start) <= most + _ROUNDING:
        return start, False
    clearance = _CLEARANCE * (most - least)
    return math.copysign(min(max(abs(start), least + clearance), most - clearance), start), True


def drawn_angles(p: Values) -> dict[str, float]:
    """Return the angle of each moving link in the pose that the study states."""
    angle, _ = drawn_input(p)
    a = cmath.rect(p.input, angle)
    reach, towards = cmath.polar(p.ground - a)
    cosine = (p.coupler**2 + reach**2 - p.output**2) / (2 * p.coupler * reach) if reach else 0.0
    opening = math.acos(max(-1.0, min(1.0, cosine)))
    coupler = towards + (opening if p.assembly == "left" else -opening)
    return {"input": angle, "coupler": coupler, "output": cmath.phase(a + cmath.rect(p.coupler, coupler) - p.ground)}


def pose_of(a: complex, b: complex, q: complex) -> Changes:
    """The settings that draw the pins at these places."""
    return {
        "start": round(math.degrees(cmath.phase(a)), _DECIMALS) + 0.0,
        "assembly": "left" if ((b - a) * (q - a).conjugate()).imag >= 0 else "right",
    }
