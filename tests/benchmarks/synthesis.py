"""Synthesis beside scipy's differential evolution (target: no larger an error, 20 times sooner), and seeded trials.

The peer has the literature's objective for a crank-rocker: the sum of squared misses, in the four lengths, the tracer's
arm, the frame and an input for each point, with a penalty for Grashof's rule. The inputs are sorted, which keeps their
order. The objective is vectorised over the population. Both have the same bounds on the lengths, and none on the
transmission angle. The peer runs until its population agrees to six digits, or for 3,000 generations.
"""

import statistics
import time

import numpy as np
from scipy.optimize import differential_evolution

import locuslab
from locuslab_synthesis.families import FAMILIES
from locuslab_synthesis.searches import Searches
from support.paths import beyond_fourbars, largest_error, random_path
from support.samples import CASES

PUBLISHED = "ellipse10", "kunjur18_timed", "line6", "yu1_20", "eight12"
GENERATIONS = 3000


def evolve(p):
    targets, longest = np.array(p.points) @ (1, 1j), p.longest_link
    count, centre = len(targets), targets.mean()
    bounds = [(longest / 100, longest)] * 4 + [(-longest, longest)] * 4 + [(-1, 1)]
    bounds += [(0, 2 * np.pi)] * (2 if p.timing else count + 1)

    def objective(x):
        ground, crank, coupler, rocker, u, v, x0, y0, sense, frame, start = x[:11]
        turns = np.radians(p.timing)[:, None] if p.timing else np.vstack([0 * start, np.sort(x[11:], axis=0)])
        angles = start + np.sign(sense) * turns
        pin = crank * np.exp(1j * angles)
        span = np.abs(ground - pin)
        along = (coupler**2 - rocker**2 + span**2) / (2 * span)
        way = (along + 1j * np.sqrt(np.maximum(coupler**2 - along**2, 0))) * (ground - pin) / (span * coupler)
        tracer = centre + x0 + 1j * y0 + np.exp(1j * frame) * (pin + way * (u + 1j * v))
        lengths = np.sort(x[:4], axis=0)
        grashof = np.maximum(lengths[0] + lengths[3] - lengths[1] - lengths[2], 0) + crank - lengths[0]
        penalty = 100 * longest * grashof
        return (np.abs(tracer - targets[:, None]) ** 2).sum(axis=0) + penalty

    history, began = [], time.perf_counter()

    def note(intermediate_result):
        history.append((intermediate_result.fun, time.perf_counter() - began))

    options = {"vectorized": True, "updating": "deferred", "polish": False, "recombination": 0.9}
    differential_evolution(objective, bounds, maxiter=GENERATIONS, tol=1e-6, rng=0, callback=note, **options)
    return *history[-1], next(seconds for error, seconds in history if error <= 1.01 * history[-1][0])


def timed(study):
    study.problem._searches = Searches()
    began = time.perf_counter()
    return locuslab.solve(study), time.perf_counter() - began


def trial(title, make, count, limit):
    random, errors, times = np.random.default_rng(0), [], []
    for study, size in [make(random) for _ in range(count)]:
        began = time.perf_counter()
        errors.append(largest_error(study, size))
        times.append(time.perf_counter() - began)
    took = f"first {times[0]:.2f} s   median {statistics.median(times):.2f} s"
    recovered = int(np.less(errors, limit).sum())
    print(f"  {title:36} {recovered} of {count} to {limit:.1%}   {took}")


def main():
    locuslab.solve(locuslab.load("quick-swing"))
    for name in PUBLISHED:
        study = locuslab.load(CASES / "synthesis" / f"{name}.toml").replace({"least_transmission": 0})
        first = timed(study)[1]
        runs = [timed(study) for _ in range(5)]
        own = statistics.median(seconds for _, seconds in runs)
        error = len(study.settings.points) * runs[0][0].candidates[0]["error"]["rms"] ** 2
        peer, seconds, settled = evolve(study.settings)
        print(
            f"  {name:15} LocusLab {error:.3g} in {own:.2f} s (first {first:.2f} s)"
            f"   evolution {peer:.3g} in {seconds:.1f} s (within 1% after {settled:.1f} s)   {seconds / own:.0f} times"
        )
    trial("Four-bars, closed", lambda random: random_path("fourbar", random), 200, 1e-3)
    trial("Four-bars, open", lambda random: random_path("fourbar", random, closed=False), 100, 1e-3)
    trial("Four-bars, rocking", lambda random: random_path("fourbar", random, rocking=True), 100, 1e-3)
    trial("Stephenson III that no four-bar fits", beyond_fourbars, 50, 5e-3)
    for name in sorted(FAMILIES.keys() - {"fourbar", "stephenson-3"}):
        trial(FAMILIES[name].title, lambda random, name=name: random_path(name, random), 20, 5e-3)
