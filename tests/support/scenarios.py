"""Small problems that between them call every kernel, for comparing back ends."""

import numpy as np

from locuslab.engine import Variable, solve_at, trace
from locuslab.engine.model.sampling import sample
from support.samples import system

SQUARE = {"x": (-2, 2), "y": (-2, 2)}
CUBE = {**SQUARE, "z": (-2, 2)}


def summary(curves):
    return {
        "words": [curves.coverage, *(special.kind for special in curves.special_points)],
        "numbers": [
            *(branch.length for branch in curves.branches),
            *(float(value) for special in curves.special_points for value in special.point.place),
        ],
    }


def plain_circle(x, y):
    """`float` keeps this from being recorded."""
    return [float(x) ** 2 + float(y) ** 2 - 1]


def values():
    found = sample(system(lambda x, y: [np.sin(x) * np.exp(y)], **SQUARE), np.array([[0.5, 1.0]]))
    return {"words": [], "numbers": [*found.residuals.ravel(), *found.jacobians.ravel()]}


def traced():
    """It outgrows the first store, is periodic in one variable, and ends on a limit."""
    wave = system(lambda t, y: [y - np.sin(9 * t)], lambda t, y: [y + 0.9], t=Variable.angle(), y=(-2, 2))
    return summary(trace(wave, [(0.1 + k * 2 * np.pi / 9, 0.5) for k in range(9)]))


def batches():
    """More points than a batch holds, with as many equations as a curve needs, and then with two to spare."""
    numbers = []
    for residuals in (
        lambda x, y, z: [x * x + y * y - 1, z - np.sin(x)],
        lambda x, y, z: [x * x + y * y - 1, z - np.sin(x), x * x + y * y + z - np.sin(x) - 1, 2 * z - 2 * np.sin(x)],
    ):
        [loop] = trace(system(residuals, **CUBE), [(1, 0.1, 0.8)]).branches
        points = loop.at_values("x", np.linspace(-1, 1, 150))
        numbers += [*points.points.ravel(), *points.arcs, *loop.at_lengths([0.3, 2.0]).points.ravel()]
    return {"words": [], "numbers": numbers}


def callback():
    circle = system(plain_circle, **SQUARE)
    found = summary(trace(circle, [(1, 0.1)]))
    found["words"].append("recorded" if circle.recorded else "called back")
    return found


def search():
    """Two loops, of which no seed tells; a pole; every root at one value; and blocks, which take affine forms."""
    loops = system(lambda x, y: [(x * x - 1) ** 2 + y * y - 0.5], **SQUARE)
    found, pole = summary(trace(loops, [], True)), summary(trace(system(lambda x, y: [y - 1 / x], **SQUARE), [], True))
    roots = [float(value) for point in solve_at(loops, "y", 0.1).points for value in point.place]
    blocks = system(
        lambda x, y, u, v, w: [x * x + y * y - 1, u - x / (2 + y), v * v + w * w - 1, v + w**3 - u / 2],
        **dict.fromkeys("xyuvw", (-2, 2)),
    )
    parts = found, pole, summary(trace(blocks, [], True))
    return {
        "words": [each["words"] for each in parts],
        "numbers": [*(x for each in parts for x in each["numbers"]), *roots],
    }


def singular():
    """A crossing, and a cusp."""
    node, cusp = (
        summary(trace(system(residuals, **SQUARE), [], True, effort=0.02))
        for residuals in (lambda x, y: [y * y - x * x * (x + 1)], lambda x, y: [y * y - x**3])
    )
    return {"words": node["words"] + cusp["words"], "numbers": node["numbers"] + cusp["numbers"]}


SCENARIOS = {each.__name__: each for each in (values, traced, batches, callback, search, singular)}
