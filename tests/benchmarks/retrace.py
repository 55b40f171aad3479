"""An edit and re-trace, beside scipy's RK45 on the tangent ODE (target: 50 times faster per loop).

The peer gets a hand-written Jacobian, an exact start, and the loop's length, so that it needs no event to
stop. It runs twice: with cofactors by numpy's determinant, which serves any problem, and tuned for three
variables with a cross product in plain floats.
"""

import math
import statistics
import time

import numpy as np
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import locuslab

ROUNDS, EDITS = 30, 40


def by_cofactors(*rows):
    jacobian = np.array(rows)
    tangent = np.array([(-1) ** i * np.linalg.det(np.delete(jacobian, i, axis=1)) for i in range(len(rows) + 1)])
    return tangent / np.linalg.norm(tangent)


def by_cross_product(a, b):
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = math.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


def ellipsoid_and_cylinder():
    turn = Rotation.from_euler("XYZ", [45, 0, 60], degrees=True).as_matrix()
    form = turn @ np.diag(1 / np.array([3, 2, 2.5]) ** 2) @ turn.T

    def jacobian(p):
        return ((form @ p).tolist(), (float(p[0]), float(p[1]), 0.0))

    def residual(p):
        return max(abs(p @ form @ p - 1), abs(p[0] ** 2 + p[1] ** 2 - 2.25))

    return locuslab.load("ellipsoid-cylinder"), "b.radius", 1.5, jacobian, residual


def four_bar():
    a, b, c, ground = 1, 3.5, 3, 4

    def jacobian(angles):
        i, j, k = angles.tolist()
        return (
            (-a * math.sin(i), -b * math.sin(j), c * math.sin(k)),
            (a * math.cos(i), b * math.cos(j), -c * math.cos(k)),
        )

    def residual(angles):
        gap = np.exp(1j * angles) @ (a, b, -c) - ground
        return max(abs(gap.real), abs(gap.imag))

    lengths = {"ground": ground, "input": a, "coupler": b, "output": c, "coupler_point": [1.75, 1.2]}
    return locuslab.load("crank-rocker").replace(lengths), "coupler", b, jacobian, residual


def lap(loop, jacobian, tangent):
    return solve_ivp(lambda arc, x: tangent(*jacobian(x)), (0, loop.length), loop.points[0], rtol=1e-9, atol=1e-9)


def compare(name, study, path, value, jacobian, residual):
    loop = locuslab.solve(study, search=False).branches[0]
    ours, worst, theirs = [], 0.0, {by_cofactors: [], by_cross_product: []}
    for _ in range(ROUNDS):
        values = (value * np.linspace(0.98, 1.02, EDITS)).tolist()
        loops, began = 0, time.perf_counter()
        for edited in values:
            result = locuslab.solve(study.replace({path: edited}), search=False)
            loops += len(result.branches)
            worst = max(worst, result.max_residual)
        ours.append((time.perf_counter() - began) / loops)
        for tangent, times in theirs.items():
            began = time.perf_counter()
            lap(loop, jacobian, tangent)
            times.append(time.perf_counter() - began)
    ours = statistics.median(ours)
    print(f"  {name:28} {1e3 * ours:6.3f} ms a loop   {len(loop.points):3} points   residual {worst:.0e}")
    for tangent, times in theirs.items():
        points, seconds = lap(loop, jacobian, tangent).y.T, statistics.median(times)
        print(
            f"    RK45 {tangent.__name__.replace('_', ' '):21} {1e3 * seconds:6.2f} ms a loop   "
            f"{len(points):3} points   residual {max(map(residual, points)):.0e}   {seconds / ours:.0f} times as long"
        )


def main():
    compare("ellipsoid and cylinder", *ellipsoid_and_cylinder())
    compare("four-bar", *four_bar())
