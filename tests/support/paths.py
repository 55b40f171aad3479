"""Paths of random linkages, with their timing hidden. The engine traces them, and not the synthesis's own formulas."""

import numpy as np

import locuslab
from locuslab_synthesis.families import FAMILIES

LEAST_ANGLE = 15


def random_linkage(family, random):
    """A linkage study with its joints anywhere in a square, but for a short crank."""
    links = {link: list(joints) for link, joints in FAMILIES[family].members(True).items()}
    joints = {joint: random.uniform(-3.5, 3.5, 2) for own in links.values() for joint in own}
    angle = random.uniform(0, 2 * np.pi)
    joints["A"] = joints["O"] + [np.cos(angle), np.sin(angle)]
    table = {"type": "linkage", "input": "crank", "output": FAMILIES[family].output, "links": links}
    table["joints"] = {joint: place.tolist() for joint, place in joints.items()}
    if family == "slider-crank":
        table["slots"] = {"slide": {"joint": "B", "on": "ground", "angle": random.uniform(0, 180), "block": "block"}}
    return table


def random_path(family, random, rocking=False, closed=True, count=30):
    """A synthesis of points at uneven steps along a random linkage's curve, and that curve's size."""
    blank = locuslab.Study.new("linkage")
    while True:
        table = random_linkage(family, random)
        stroke = {"stroke": [0, random.uniform(70, 200)]} if rocking else {}
        study = blank.replace({key: value for key, value in table.items() if key != "type"})
        whole = locuslab.solve(study, search=False)
        if not whole.branches or bool(whole.branches[0].folds("crank")) != rocking:
            continue
        result = locuslab.solve(study.replace(stroke), search=False) if rocking else whole
        branch = result.branches[0]
        if branch.folds("crank") or (not rocking and np.ptp(branch["crank"]) > 7):
            continue
        angles = [each for each in study.problem.quantities(result) if "transmission" in each.name]
        angles = [each for each in angles if each.name.endswith(".transmission")] or angles
        if min(each.read(branch).min() for each in angles) < np.radians(LEAST_ANGLE + 3):
            continue
        share = 1.0 if closed or rocking else random.uniform(0.35, 0.8)
        steps = np.cumsum(np.append(0, random.uniform(0.5, 1.5, count)))
        inputs = branch["crank"].min() + np.ptp(branch["crank"]) * share * (steps[:-1] + 0.01) / steps[-1]
        points = np.array([branch.at_value("crank", value)[0]["joints.P"] for value in inputs])
        size, joints = np.hypot(*np.ptp(points, axis=0)), table["joints"]
        longest = max(np.hypot(*np.subtract(joints[a], joints[b])) for a, b in FAMILIES[family].spans(True))
        if longest < 8 * size:
            task = {"type": "synthesis", "points": points.tolist(), "closed": closed and not rocking}
            bounds = {"full_turn": not rocking, "least_transmission": LEAST_ANGLE, "longest_link": 1.3 * longest}
            return locuslab.Study.from_dict({**task, **bounds, "families": [family]}), size


def largest_error(study, size):
    """The best candidate's largest error, as a share of the size."""
    candidates = locuslab.solve(study).to_dict()["candidates"]
    return min((each["error"]["largest"] for each in candidates), default=np.inf) / size


def beyond_fourbars(random, limit=0.005):
    """A Stephenson III's path that no four-bar was found to follow within a share of its size."""
    while True:
        study, size = random_path("stephenson-3", random, count=36)
        if largest_error(study.replace({"families": ["fourbar"]}), size) > limit:
            return study, size
