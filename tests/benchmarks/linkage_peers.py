"""A pin-jointed linkage as SolveSpace and pylinkage take it, each driven through given input angles."""

import cmath
import itertools

import numpy as np
import pylinkage
import slvs

FIXED, FREE = 1, 2  # SolveSpace's groups


def _drawing(study):
    table = study.to_dict()
    pivot, pin = table["links"][table["input"]][:2]
    return {name: complex(*place) for name, place in table["joints"].items()}, table["links"], pivot, pin


def solvespace(study):
    """A function from angles to the joints' places. The crank's pin is set outright, which leaves it least to solve."""
    joints, links, pivot, pin = _drawing(study)
    slvs.clear_sketch()
    plane = slvs.add_base_2d(FIXED)
    held = {*links["ground"], pin}
    points = {
        name: slvs.add_point_2d(FIXED if name in held else FREE, z.real, z.imag, plane) for name, z in joints.items()
    }
    for a, b in (pair for link in links.values() for pair in itertools.combinations(link, 2)):
        if not {a, b} <= held:
            slvs.distance(FREE, points[a], points[b], abs(joints[a] - joints[b]), plane)
    handles = [point["param"][:2] for point in points.values()]
    radius, (x, y) = abs(joints[pin] - joints[pivot]), points[pin]["param"][:2]

    def run(angles):
        places = []
        for angle in angles:
            place = joints[pivot] + cmath.rect(radius, angle)
            slvs.set_param_value(x, place.real)
            slvs.set_param_value(y, place.imag)
            slvs.solve_sketch(FREE, False)
            places.append([complex(slvs.get_param_value(u), slvs.get_param_value(v)) for u, v in handles])
        return np.array(places)

    return run


def closed_form(study, step):
    """pylinkage's compiled dyads, as a function from a number of steps to places; None if dyads cannot build it."""
    joints, links, pivot, pin = _drawing(study)
    parts = {name: pylinkage.Ground(joints[name].real, joints[name].imag, name) for name in links["ground"]}
    radius, angle = cmath.polar(joints[pin] - joints[pivot])
    crank = parts[pin] = pylinkage.Crank(parts[pivot], radius, step, angle - step, pin)
    anchors = {**parts, pin: crank.output}
    for name in list(joints) * len(joints):
        known = [[other for other in link if other in parts] for link in links.values() if name in link]
        rigid, loose = [each for each in known if len(each) > 1], [each[0] for each in known if each]
        if name in parts or not (rigid or len(loose) > 1):
            continue
        a, b = (rigid[0] if rigid else loose)[:2]
        to_a, to_b = joints[name] - joints[a], joints[name] - joints[b]
        if rigid:
            made = pylinkage.FixedDyad(anchors[a], anchors[b], abs(to_a), cmath.phase(to_a / (joints[b] - joints[a])))
        else:
            made = pylinkage.RRRDyad(anchors[a], anchors[b], abs(to_a), abs(to_b), joints[name].real, joints[name].imag)
        parts[name] = anchors[name] = made
    if len(parts) < len(joints):
        return None
    linkage, order = pylinkage.Linkage(parts.values()), [list(parts).index(name) for name in joints]
    return lambda steps: (linkage.step_fast(steps) @ [1, 1j])[:, order]
