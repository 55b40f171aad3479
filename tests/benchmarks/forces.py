"""360 poses of a six-bar with all its forces, beside the poses alone (target: at most 3 times as long).

Both start from a study that has not been solved, trace its circuit, and place 360 exact poses with every joint. The
forces are every quantity of the loaded machine: effort, power, each pin's force on each link, and shaking.
"""

import math
import statistics
import time

import numpy as np

import locuslab

INPUTS, ROUNDS = 360, 300


def loaded(study, friction):
    """A mass on each link, gravity, a spring with a damper and a torque, and perhaps friction in every pin."""
    p = study.settings
    links = {name: joints for name, joints in vars(p.links).items() if name != "ground"}
    masses = {name: {"mass": 0.4, "com": list(p.joints[joints[1]]), "inertia": 90} for name, joints in links.items()}
    pins = [joint for joint in p.joints if sum(joint in own for own in vars(p.links).values()) > 1]
    spring = {"joints": [p.links.ground[0], links[p.output][-1]], "stiffness": 0.2, "damping": 0.01}
    return study.replace(
        {
            "gravity": [0, -9.81],
            "masses": masses,
            "springs.coil": spring,
            "loads.work": {"link": p.output, "torque": -2},
            "friction": {pin: {"coefficient": 0.1, "diameter": 4} for pin in pins if friction},
        }
    )


def poses(study):
    result = locuslab.solve(study, search=False)
    points = result.branches[0].at_values(study.settings.input, math.tau * np.arange(INPUTS) / INPUTS)
    return result, points, points.outputs


def forces(study):
    result, points, _ = poses(study)
    return [quantity.read(points) for quantity in study.problem.analysis(result).quantities]


def compare(title, bare):
    runs = {
        "poses alone": (poses, bare),
        "all forces": (forces, loaded(bare, friction=False)),
        "with friction in 7 pins": (forces, loaded(bare, friction=True)),
    }
    times = {name: [] for name in runs}
    for number in range(ROUNDS):
        for name, (work, study) in runs.items():
            fresh = study.replace({"title": str(number)})
            began = time.perf_counter()
            made = work(fresh)
            times[name].append(time.perf_counter() - began)
    assert np.isfinite(made).all()
    assert np.shape(made)[1] == INPUTS
    median = {name: statistics.median(each) for name, each in times.items()}
    print(f"  {title}")
    for name, seconds in median.items():
        print(f"    {name:24} {1e3 * seconds:.2f} ms   {seconds / median['poses alone']:.2f} times")


def main():
    stated = locuslab.load("watt-2")
    joints = stated.problem.start(locuslab.solve(stated)).outputs
    drawn = stated.replace({"lengths": None, **{path: place.tolist() for path, place in joints.items()}})
    compare("Watt II, assembled from its stated lengths", stated)
    compare("Watt II, drawn exactly", drawn)
