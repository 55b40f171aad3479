"""Steady longitudinal flight of a light aircraft, in SI units."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import (
    ANGLE,
    Along,
    Angle,
    Around,
    Arrow,
    Changes,
    Choice,
    Curve,
    CurveProblem,
    CurveResult,
    Drive,
    Floats,
    Handle,
    Item,
    Link,
    Marker,
    MarkerShape,
    Number,
    Plot,
    Point,
    Quantity,
    Scene,
    SpecialPoint,
    Tone,
    Values,
    Variable,
    markers,
)

GRAVITY = 9.80665
HELD = {"speed": "climb", "climb": "thrust", "thrust": "speed"}

_SHARPNESS = 6  # the power at which the lift curve bends over
_CHORD = 1.5  # metres, as it is drawn
_FUSELAGE = [
    (2.3, 0),
    (1.6, 0.5),
    (0, 0.55),
    (-4.3, 0.25),
    (-4.9, 1.4),
    (-5.3, 1.4),
    (-5.2, 0),
    (-0.5, -0.6),
    (1.8, -0.45),
]


def _number(default: float, low: float, high: float, section: str, help: str, unit: str = "") -> Number:
    """Return a setting with a slider from `low` to `high`, which accepts values a hundred times further out."""
    return Number(
        default,
        low / 100 if low > 0 else 100 * low,
        100 * high,
        slider=(low, high),
        unit=unit,
        section=section,
        help=help,
    )


class Trim(CurveProblem):
    """An aircraft in steady, straight flight: the forces and the pitching moment balance.

    Of the speed, the climb angle and the thrust, one is held, and the others follow each other. The lift curve has a
    maximum, so the speed has a least value, which is marked. Drag the nose to change the angle of attack, the knob on
    the flight path to change what is held, and the dot in the fuselage to move the centre of gravity.
    """

    name = "trim"
    title = "Aircraft trim"
    manual = "trim.md"
    settings = {
        "vary": Choice(
            "speed",
            tuple(HELD),
            labels=("Speed", "Climb angle", "Thrust"),
            section="Flight",
            help="What is continued. The climb angle, the thrust or the speed is then held.",
        ),
        "climb": Angle(
            0,
            -30,
            30,
            slider=(-15, 15),
            section="Flight",
            shown=lambda p: p.vary == "speed",
            help="Of the flight path.",
        ),
        "thrust": Number(1200, 0, 1e6, slider=(0, 4000), unit="N", section="Flight", shown=lambda p: p.vary == "climb"),
        "speed": Number(45, 1, 300, slider=(20, 90), unit="m/s", section="Flight", shown=lambda p: p.vary == "thrust"),
        "density": _number(1.225, 0.4, 1.3, "Flight", "Of the air.", "kg/m³"),
        "mass": _number(1100, 400, 2000, "Aircraft", "With its load.", "kg"),
        "area": _number(16.2, 8, 30, "Aircraft", "Of the wing.", "m²"),
        "margin": _number(
            0.15,
            -0.1,
            0.4,
            "Aircraft",
            "The static margin: how far the centre of gravity is before the neutral point, in chords.",
        ),
        "slope": _number(5.1, 3, 6.3, "Aerodynamics", "Of the lift coefficient, at small angles.", "/rad"),
        "zero_lift": Angle(
            -4, -10, 5, slider=(-8, 0), section="Aerodynamics", help="The angle of attack with no lift."
        ),
        "stall": Angle(
            16, 6, 30, slider=(8, 24), section="Aerodynamics", help="The angle of attack with the most lift."
        ),
        "drag": _number(0.03, 0.01, 0.08, "Aerodynamics", "The drag coefficient with no lift."),
        "induced": _number(
            0.055, 0.02, 0.1, "Aerodynamics", "The drag coefficient that each square of the lift's adds."
        ),
        "moment": _number(
            0.06, -0.1, 0.2, "Aerodynamics", "The pitching moment's coefficient, with no lift and no elevator."
        ),
        "elevator": _number(1.1, 0.5, 2, "Aerodynamics", "The nose-down moment coefficient of the elevator.", "/rad"),
    }

    def _level_speed(self, p: Values) -> float:
        """Return the speed of level flight at a lift coefficient of one, in m/s."""
        return math.sqrt(2 * p.mass * GRAVITY / (p.density * p.area))

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        every = {
            "speed": Variable(0, 2.5 * self._level_speed(p), unit="m/s", label="Speed"),
            "climb": Variable(-0.7, 0.7, unit=ANGLE, label="Climb angle"),
            "thrust": Variable(0, 0.6 * p.mass * GRAVITY, unit="N", label="Thrust"),
            "attack": Variable(
                math.radians(p.zero_lift), math.radians(1.25 * p.stall), unit=ANGLE, label="Angle of attack"
            ),
            "elevator": Variable(-0.6, 0.6, unit=ANGLE, label="Elevator"),
        }
        return {name: variable for name, variable in every.items() if name != HELD[p.vary]}

    def _state(self, x: Any, p: Values) -> list[Any]:
        """Return the speed, the climb angle and the thrust. The held one is a setting, and the others variables."""
        held = {"speed": p.speed, "climb": np.radians(p.climb), "thrust": p.thrust}
        return [held[name] if name == HELD[p.vary] else x[name] for name in held]

    def outputs(self, x: Values, p: Values) -> dict[str, Any]:
        speed, _, thrust = self._state(x, p)
        angle, most = x.attack - np.radians(p.zero_lift), np.radians(p.stall - p.zero_lift)
        lifting = p.slope * angle * (1 - (angle / most) ** _SHARPNESS / (_SHARPNESS + 1))
        pressure = p.density * speed**2 * p.area / 2
        drag = pressure * (p.drag + p.induced * lifting**2)
        return {"coefficient": lifting, "lift": pressure * lifting, "drag": drag, "power": thrust * speed / 1000}

    def residuals(self, x: Values, p: Values) -> list[Any]:
        (_, climb, thrust), air, weight = self._state(x, p), self.outputs(x, p), p.mass * GRAVITY
        return [
            (thrust * np.cos(x.attack) - air["drag"]) / weight - np.sin(climb),
            (thrust * np.sin(x.attack) + air["lift"]) / weight - np.cos(climb),
            p.moment - p.margin * air["coefficient"] - p.elevator * x.elevator,
        ]

    def seeds(self, p: Values) -> list[dict[str, float]]:
        guess = {"speed": 1.4 * self._level_speed(p), "climb": 0.0, "thrust": p.mass, "attack": 0.04, "elevator": 0.0}
        return [{name: guess[name] for name in self.ranges(p)}]

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        return [p.vary, *(name for name in HELD if name in names and name != p.vary)]

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        names: dict[str | None, tuple[str, MarkerShape]] = {
            "speed": ("Least speed", "diamond"),
            "thrust": ("Thrust turns back", "triangle"),
            "climb": ("Climb angle turns back", "triangle"),
        }
        return names.get(special.variable) or super().name_special(special)

    def remarks(self, result: CurveResult) -> list[str]:
        if result.settings.vary == "speed" and not any(each.variable == "speed" for each in result.special_points):
            return [
                "There is no trim at the least speed: it needs a thrust below zero, or too much thrust or elevator."
            ]
        return []

    def summary(self, result: CurveResult) -> str:
        slowest = [each.point["speed"] for each in result.special_points if each.variable == "speed"]
        found = super().summary(result) if result.solved else self.nothing(result, "trim")
        return f"Least trim speed {min(slowest):.4g} m/s: {found}" if slowest else found

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        own = (
            ("coefficient", "Lift coefficient", ""),
            ("lift", "Lift", "N"),
            ("drag", "Drag", "N"),
            ("power", "Power", "kW"),
        )
        return [*super().quantities(result), *(Quantity.of(*each) for each in own)]

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        varied, other = self.watch(result.settings, result.variables)
        return [Plot(varied, (name,)) for name in (other, "attack", "elevator")]

    def _velocity(self, point: Point, p: Values) -> Floats:
        """Return where the velocity's marker is drawn, ahead of the nose."""
        speed, climb, _ = self._state(point, p)
        return (2.4 + 1.5 * speed / self._level_speed(p)) * np.array([math.cos(climb), math.sin(climb)])

    def _held(self, p: Values, climb: float) -> Handle:
        """Return the handle on the flight path that changes the quantity which is held."""
        path, scale = np.array([math.cos(climb), math.sin(climb)]), 4 / (p.mass * GRAVITY)

        def hold(start: Floats, now: Floats) -> Changes:
            if p.vary == "speed":
                return {"climb": math.degrees(math.atan2(now[1], now[0]))}
            return {HELD[p.vary]: p[HELD[p.vary]] + (now - start)[:2] @ path * (1 / scale if p.vary == "climb" else 8)}

        track = Around((0, 0, 0), (0, 0, 1)) if p.vary == "speed" else Along(path)
        return Handle("held", 6.5 * path, hold, f"Change the {HELD[p.vary]}", track, typed=HELD[p.vary])

    def scene(self, result: CurveResult) -> Scene:
        items: list[Item] = [Curve([(-7, 0), (7, 0)], Tone.GUIDE, 1.0, dashed=True)]
        items += markers(result, lambda point: self._velocity(point, result.settings), self.name_special)
        idle = [self._held(result.settings, math.radians(result.settings.climb))]
        return Scene(items, True, ("x (m)", "z (m)"), extent=[(-7, -4.5), (7, 4.5)], idle=idle)

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        p = result.settings
        speed, climb, thrust = self._state(point, p)
        path, nose = (np.array([math.cos(angle), math.sin(angle)]) for angle in (climb, climb + point["attack"]))
        up, scale, aft = np.array([-nose[1], nose[0]]), 4 / (p.mass * GRAVITY), (0.15 - p.margin) * _CHORD
        body = (np.array(_FUSELAGE) + np.array([aft, 0])) @ [nose, up]
        hinge, tail = (aft - 4.7) * nose + 0.2 * up, climb + point["attack"] + point["elevator"]
        lift = np.array([-path[1], path[0]]) * point["lift"]
        forces = {
            "Lift": (lift, Tone.Z),
            "Drag": (-path * point["drag"], Tone.X),
            "Thrust": (nose * thrust, Tone.Y),
            "Weight": (np.array([0, -p.mass * GRAVITY]), Tone.INK),
        }

        def pitch(start: Floats, now: Floats) -> Drive:
            return Drive("attack", math.atan2(now[1], now[0]) - climb)

        def balance(start: Floats, now: Floats) -> Changes:
            return {"margin": p.margin + (now - start)[:2] @ nose / _CHORD}

        about = Around((0, 0, 0), (0, 0, 1))
        return [
            Link(body),
            Link([hinge, hinge - 0.9 * np.array([math.cos(tail), math.sin(tail)])], Tone.SECOND, -1),
            Curve(np.outer([-6.5, 6.5], path), point.branch, 1.0, legend="Flight path"),
            Marker(self._velocity(point, p), "ring", point.branch, f"Speed {speed:.1f} m/s"),
            *(
                Arrow((0, 0), scale * force, tone, f"{name} {np.hypot(*force):.0f} N")
                for name, (force, tone) in forces.items()
            ),
            self._held(p, climb),
            Handle("nose", body[0], pitch, "Change the angle of attack", about, colour=Tone.DRIVEN),
            Handle(
                "centre", (0, 0), balance, "Move the centre of gravity", Along(nose), colour=Tone.SECOND, typed="margin"
            ),
        ]
