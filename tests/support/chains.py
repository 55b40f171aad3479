"""Chains for tests, as a study's table."""

import numpy as np
from scipy.spatial.transform import Rotation

from locuslab import Study, solve

Z = [0, 0, 1]


def joint(name, kind, parent, child, at, axis=None, axis2=None):
    axes = {key: list(value) for key, value in (("axis", axis), ("axis2", axis2)) if value is not None}
    return {"name": name, "type": kind, "parent": parent, "child": child, "at": list(at), **axes}


def body(name, com=(0, 0, 0), mass=1.0, **more):
    return {"name": name, "mass": mass, "com": list(com), **more}


def solved(**table):
    return solve(Study.from_dict({"type": "multibody", **table}))


def four_bar(b, c, d, **more):
    """Its crank turns about the origin."""
    names, places = ("ground", "crank", "coupler", "rocker", "ground"), ((0, 0), b, c, d)
    joints = [joint("ABCD"[k], "revolute", *names[k : k + 2], (*places[k], 0), Z) for k in range(4)]
    return {"bodies": [body(name, (*at, 0)) for name, at in zip(names[1:4], places[1:])], "joints": joints, **more}


LOOPS = ("RSUR", "RCCC", "PUSR", "RRRRRRR", "RSCR", "RUCU")
KINDS = {"R": "revolute", "P": "prismatic", "C": "cylindrical", "U": "universal", "S": "spherical"}


def random_loop(letters, seed):
    """With one freedom, full inertia tensors, a load, and its joints either way round."""
    random, names = np.random.default_rng(seed), ["ground", *(f"b{k}" for k in range(1, len(letters))), "ground"]
    bodies = []
    for name in names[1:-1]:
        turn = Rotation.random(random_state=random).as_matrix()
        tensor = turn @ np.diag(random.uniform(0.5, 1, 3)) @ turn.T
        own = {"inertia": np.diag(tensor).tolist(), "products": tensor[np.triu_indices(3, 1)].tolist()}
        bodies.append(body(name, random.normal(size=3), random.uniform(1, 5), **own))
    joints = [
        joint(f"j{k}", KINDS[letter], *names[k : k + 2][:: random.choice([1, -1])], *random.normal(size=(3, 3)))
        for k, letter in enumerate(letters)
    ]
    load = {"body": "b2", "at": [0.3, 0.1, -0.2], "force": ["3*t", 2, -5], "moment": [1, "cos(t)", 0]}
    return {"bodies": bodies, "joints": joints, "loads": [load], "drives": {"j0": "0.002*sin(20*t)"}, "times": [0.1]}
