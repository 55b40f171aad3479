"""Calibration's test bench: a four-bar's closed form, and two mechanisms as a stranger would offer them."""

import numpy as np

from locuslab import solve
from locuslab.plugin import (
    ANGLE,
    LENGTH,
    Angle,
    CurveProblem,
    Dimension,
    Length,
    Link,
    Mechanism,
    Problem,
    Result,
    Variable,
)
from support.samples import study_of

LINKS = "ground", "input", "coupler", "output"
CRANK_ROCKER, TRIPLE_ROCKER = (4, 1, 3.5, 3), (5, 3, 2.5, 3.5)


def fourbar(lengths=CRANK_ROCKER, **more):
    return {"type": "fourbar", **dict(zip(LINKS, map(float, lengths))), "start": 0, **more}


def output_of(lengths, inputs, side=1):
    """In degrees, like the inputs. The side is 1 for the left assembly."""
    ground, crank, coupler, rocker = lengths
    a = crank * np.exp(1j * np.radians(inputs))
    reach = np.abs(ground - a)
    opening = np.arccos((coupler**2 + reach**2 - rocker**2) / (2 * coupler * reach))
    return np.degrees(np.angle(a + coupler * (ground - a) / reach * np.exp(1j * side * opening) - ground))


def table_of(*columns, header="input,output"):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns))]) + "\n"


def calibration(mechanism=None, **table):
    return study_of(type="calibration", mechanism=mechanism or fourbar(), **table)


def fitted(readings, mechanism=None, **table):
    """The result, and its `fit` field. The ground is known by ruler."""
    result = solve(calibration(mechanism, **{"fixed": ["ground"], "readings": readings, **table}))
    return result, result.to_dict()["fit"]


class Cam(CurveProblem):
    """A flat follower on a circular cam, whose keyway may be cut askew."""

    name = "cam"
    settings = {"radius": Length(20), "throw": Length(5), "keyway": Angle(10)}
    variables = {"shaft": Variable.angle(), "lift": Variable(0, 60, unit=LENGTH)}

    def residuals(self, x, p):
        return [x.lift - p.radius - p.throw * np.sin(x.shaft + p.keyway)]

    def model(self, p):
        return type(p)(vars(p) | {"keyway": float(np.radians(p.keyway))})

    def seeds(self, p):
        return [{"shaft": 0, "lift": p.radius}]

    def mechanism(self, p):
        return Mechanism(
            variables=self.variables,
            inputs=["shaft"],
            outputs=["lift"],
            dimensions={
                "radius": Dimension(p.radius),
                "throw": Dimension(p.throw),
                "keyway": Dimension(np.radians(p.keyway), ANGLE),
            },
            residuals=self.residuals,
            drawn=self.seeds(p)[0],
        )


class FiveBar(Problem):
    """Two cranks, a base apart, carry two rods that meet at a pen."""

    name = "fivebar"
    settings = {key: Length(value) for key, value in {"base": 2, "a": 1.5, "b": 1.5, "c": 2.5, "d": 2.5}.items()}

    def solve(self, p, request):
        return Result(self, p, request)

    def residuals(self, x, p):
        return [
            (x.x - p.a * np.cos(x.left)) ** 2 + (x.y - p.a * np.sin(x.left)) ** 2 - p.c**2,
            (x.x - p.base - p.b * np.cos(x.right)) ** 2 + (x.y - p.b * np.sin(x.right)) ** 2 - p.d**2,
        ]

    def mechanism(self, p):
        def scene(place, branch):
            left, right = p.a * np.exp(1j * place[0]), p.base + p.b * np.exp(1j * place[1])
            chain = [(0, 0), (left.real, left.imag), place[2:], (right.real, right.imag), (p.base, 0)]
            return [Link(np.array(chain[k : k + 2])) for k in range(4)]

        across = Variable(-6, 6, unit=LENGTH)
        return Mechanism(
            variables={"left": Variable.angle(), "right": Variable.angle(), "x": across, "y": across},
            inputs=["left", "right"],
            outputs=["x", "y"],
            dimensions={key: Dimension(p[key], positive=True) for key in self.settings},
            residuals=self.residuals,
            drawn={"left": 1.9, "right": 1.2, "x": 1, "y": 3.4},
            scene=scene,
        )
