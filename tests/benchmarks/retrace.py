"""An edit and re-trace, beside scipy's RK45 on the tangent ODE (target: 20 times faster per loop).

The peer is given every advantage: hand-written Jacobians and cofactors in plain floats, an exact start,
and the loop's length, so that it needs no event to stop.
"""

import math
import statistics
import time

import numpy as np
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import locuslab

ROUNDS, EDITS = 30, 40


def unit_cross(a, b):
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = math.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


def ellipsoid_and_cylinder():
    turn = Rotation.from_euler("XYZ", [45, 0, 60], degrees=True).as_matrix()
    form = turn @ np.diag(1 / np.array([3, 2, 2.5]) ** 2) @ turn.T

    def tangent(arc, p):
        return unit_cross((form @ p).tolist(), (float(p[0]), float(p[1]), 0.0))

    def residual(p):
        return max(abs(p @ form @ p - 1), abs(p[0] ** 2 + p[1] ** 2 - 2.25))

    return locuslab.load("ellipsoid-cylinder"), "b.radius", 1.5, tangent, residual


def four_bar():
    a, b, c, ground = 1, 3.5, 3, 4

    def tangent(arc, angles):
        i, j, k = angles.tolist()
        return unit_cross(
            (-a * math.sin(i), -b * math.sin(j), c * math.sin(k)), (a * math.cos(i), b * math.cos(j), -c * math.cos(k))
        )

    def residual(angles):
        gap = np.exp(1j * angles) @ (a, b, -c) - ground
        return max(abs(gap.real), abs(gap.imag))

    lengths = {"ground": ground, "input": a, "coupler": b, "output": c, "coupler_point": [1.75, 1.2]}
    return locuslab.load("crank-rocker").replace(lengths), "coupler", b, tangent, residual


def compare(name, study, path, value, tangent, residual):
    loop = locuslab.solve(study, search=False).branches[0]
    ours, theirs, worst = [], [], 0.0
    for _ in range(ROUNDS):
        values = (value * np.linspace(0.98, 1.02, EDITS)).tolist()
        loops, began = 0, time.perf_counter()
        for edited in values:
            result = locuslab.solve(study.replace({path: edited}), search=False)
            loops += len(result.branches)
            worst = max(worst, result.max_residual)
        ours.append((time.perf_counter() - began) / loops)
        began = time.perf_counter()
        lap = solve_ivp(tangent, (0, loop.length), loop.points[0], "RK45", rtol=1e-9, atol=1e-9)
        theirs.append(time.perf_counter() - began)
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(
        f"  {name:23} LocusLab {1e3 * ours:.3f} ms a loop ({len(loop.points)} points, residual {worst:.0e})   "
        f"RK45 {1e3 * theirs:.2f} ms ({len(lap.t)} points, residual {max(map(residual, lap.y.T)):.0e})   "
        f"{theirs / ours:.1f} times"
    )


def main():
    compare("ellipsoid and cylinder", *ellipsoid_and_cylinder())
    compare("four-bar", *four_bar())
