"""Measure a synthesis's candidate by solving its study as an ordinary linkage."""

from itertools import combinations

import numpy as np
import pytest

import locuslab


def synthesis(**keys):
    return locuslab.Study.from_dict({"type": "synthesis", **keys})


def candidates(study):
    return locuslab.solve(study).to_dict()["candidates"]


def poses_of(candidate):
    """The linkage's poses at the targets, and its working motion, which must have no dead point."""
    study = locuslab.Study.from_dict(candidate["study"])
    branch, input = locuslab.solve(study, search=False).branches[0], study.settings.input
    assert not branch.folds(input)
    steps = np.diff(candidate["inputs"])
    assert (steps > -1e-9).all() or (steps < 1e-9).all()
    ends = branch[input].min() + 1e-9, branch[input].max() - 1e-9
    values = candidate["inputs"] if branch.closed else np.clip(candidate["inputs"], *ends)
    return [branch.at_value(input, value)[0] for value in values], branch


def place(points, joint):
    return np.array([complex(*point[f"joints.{joint}"]) for point in points])


def misses(study, candidate):
    """The errors in place and in degrees at the targets. The bounds are checked on the way."""
    p, table, (poses, branch) = study.settings, candidate["study"], poses_of(candidate)
    check_bounds(p, table, poses, branch)
    if p.task == "function":
        wanted = np.radians(p.pairs)
        assert np.subtract(candidate["inputs"], candidate["inputs"][0]) == pytest.approx(wanted[:, 0] - wanted[0, 0])
        errors = np.unwrap([pose[table["output"]] for pose in poses] - wanted[:, 1])
        return np.zeros(1), np.degrees(np.abs(errors - (errors.max() + errors.min()) / 2))
    targets = np.array(p.points if p.task == "path" else p.poses)
    apart = np.abs(place(poses, candidate["tracer"]) - targets[:, :2] @ (1, 1j))
    if p.timing:
        assert np.abs(np.subtract(candidate["inputs"], candidate["inputs"][0])) == pytest.approx(np.radians(p.timing))
    if p.task == "path":
        return apart, np.zeros(1)
    turns = np.array([pose[candidate["link"]] for pose in poses]) - np.radians(targets[:, 2])
    return apart, np.degrees(np.abs(np.angle(np.exp(1j * (turns - turns[0])))))


def check_bounds(p, table, poses, branch):
    links, joints = table["links"], {name: complex(*at) for name, at in table["joints"].items()}
    pins = {joint for joint in joints if sum(joint in own for own in links.values()) > 1}
    for a, b in (pair for own in links.values() for pair in combinations(own, 2)):
        assert abs(joints[a] - joints[b]) <= (p.longest_link or np.inf) * (1 + 1e-6)
        assert abs(joints[a] - joints[b]) >= (p.shortest_link or 0) * (1 - 1e-6) * ({a, b} <= pins)
    for pivot in pins.intersection(links["ground"]) if p.pivot_region else ():
        assert all(low - 1e-6 <= at <= high + 1e-6 for at, (low, high) in zip(table["joints"][pivot], p.pivot_region))
    assert branch.closed == p.full_turn
    if links.get("rocker") == ["Q", "B"]:
        dense = branch.at_lengths(np.linspace(0, branch.length, 2000))
        a, b, q = (dense[f"joints.{joint}"] @ (1, 1j) for joint in "ABQ")
        assert np.degrees(np.arcsin(np.abs(np.sin(np.angle((a - b) / (q - b)))))).min() >= p.least_transmission - 0.01
