"""Planning and fitting a four-bar, beside its closed form (targets: 50 ms; 2 s for 10,000 readings, growing linearly).

LocusLab starts from a study that it has not solved, and its fit includes reading the CSV file, searching for every
assembly and trying each. The peers know the four-bar's closed form and get arrays. One is a plain greedy choice and
exchange from one start; the other is scipy's `least_squares` with differences, on the drawn assembly alone.

A six-axis arm is fitted to a tracker's readings beside a plain numpy model (targets: 200 poses in no more time, and ten
times the poses in at most twelve times as long).
"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

import locuslab
from support.machines import CRANK_ROCKER, calibration, output_of, table_of
from support.robots import ARM, TRACKER, arm_readings, arm_table, built_arm

ROUNDS = 9
BUILT = 4, 1.012, 3.47, 3.02


def in_turns(*works):
    """Each one's median time, and what it made."""
    times, made = [[] for _ in works], []
    for _ in range(ROUNDS + 1):
        made = []
        for own, work in zip(times, works):
            began = time.perf_counter()
            made.append(work())
            own.append(time.perf_counter() - began)
    return [(statistics.median(own[1:]), each) for own, each in zip(times, made)]


def plain_choice():
    inputs, steps = np.degrees(0.3) + 10 * np.arange(36), 1e-6 * np.eye(4)
    rows = np.radians(
        [output_of(CRANK_ROCKER + step, inputs) - output_of(CRANK_ROCKER - step, inputs) for step in steps]
    )

    def worth(chosen):
        return np.linalg.svd(rows[:, chosen] / 2e-6, compute_uv=False)[min(len(chosen), 3) - 1]

    def with_best(chosen):
        return max(([*chosen, k] for k in range(36) if k not in chosen), key=worth)

    chosen = []
    while len(chosen) < 8:
        chosen = with_best(chosen)
    while worth(other := max((with_best([*{*chosen} - {k}]) for k in chosen), key=worth)) > worth(chosen) + 1e-12:
        chosen = other
    return worth(chosen)


def planning():
    def ours():
        study = calibration(plan={"pool": {"start": "0.3*180/pi", "count": 36}, "choose": 8})
        return locuslab.solve(study).to_dict()["plan"]["observability"]

    for name, (seconds, worth) in zip(("LocusLab", "closed form"), in_turns(ours, plain_choice)):
        print(f"  eight of 36, {name:12} {1e3 * seconds:6.1f} ms   O3 = {worth:.4f}")


def fitting(count, folder, noise):
    random, file = np.random.default_rng(count), folder / "readings.csv"
    inputs = random.uniform(0, 360, count).round(5)
    outputs = (output_of(BUILT, inputs) + random.normal(0, 0.02, count)).round(5)
    text, rounds = table_of(inputs, outputs), iter(range(ROUNDS + 1))

    def ours():
        file.write_text(text + "\n" * next(rounds))  # a table that has been read is remembered
        return locuslab.solve(calibration(fixed=["ground"], readings=str(file), noise=noise)).fit.unknowns

    def peer():
        return least_squares(lambda free: output_of((4, *free), inputs) - outputs, CRANK_ROCKER[1:]).x

    (seconds, found), (theirs, known) = in_turns(ours, peer)
    own = f"{1e3 * seconds:6.0f} ms, {1e6 * seconds / count:4.0f} µs each"
    peers = f"closed form {1e3 * theirs:5.1f} ms   lengths {np.abs(found - known).max():.0e} apart"
    print(f"  {count:7,} readings{', noisy input' if noise else '':14} {own}   {peers}")


def arm(count):
    """The peer is told which unknowns are determined, and starts near the tracker's place."""
    random = np.random.default_rng(count)
    built, angles = built_arm(random), random.uniform(-150, 150, (count + 20, 6)).round(3)
    truth = arm_readings(built, angles, 0.08)
    readings = (truth + random.normal(0, 0.02, truth.shape)).round(4)[:count]
    text, rounds = arm_table(angles[:count], readings), iter(range(ROUNDS + 1))
    free = np.ones((6, 4), bool)
    free[0, 2:], free[1, 2], free[5] = False, False, False

    def ours():
        keys = {"instrument": TRACKER, "noise": {"position": 0.02}, "predict": angles[count:].tolist()}
        study = calibration({"type": "arm", "links": ARM.tolist()}, readings=text + "\n" * next(rounds), **keys)
        return locuslab.solve(study).predictions.readings

    def model(unknowns, at):
        table = ARM.copy()
        table[free] = unknowns[10:]
        return arm_readings(table, at, unknowns[9], *unknowns[:9].reshape(3, 3))

    def peer():
        start = np.r_[0, 0, 0, 2400, -800, 250, 0, 0, 135, 0, ARM[free]]
        return model(least_squares(lambda x: (model(x, angles[:count]) - readings).ravel(), start).x, angles[count:])

    for name, (seconds, found) in zip(("LocusLab", "numpy and differences"), in_turns(ours, peer)):
        miss = np.sqrt(((found - truth[count:]) ** 2).sum(axis=1).mean())
        print(f"  an arm's {count:5,} poses, {name:22} {1e3 * seconds:6.1f} ms   predicts to {miss:.4f} mm")


def main():
    planning()
    arm(200)
    arm(2000)
    with tempfile.TemporaryDirectory() as folder:
        for count in (1_000, 10_000, 100_000):
            fitting(count, Path(folder), {})
        fitting(10_000, Path(folder), {"input": 0.02, "output": 0.02})
