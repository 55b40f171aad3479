"""What tests in several folders share: stored cases, small studies, and the smallest plugin."""

import json
from pathlib import Path

import numpy as np
import tomlkit

from locuslab import Study, engine, load, solve
from locuslab.plugin import CurveProblem, Number, Variable

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"

FOURBAR = 'type = "fourbar"\nground = 4\ninput = 1\ncoupler = 3.5\noutput = 3\n'


class Kepler(CurveProblem):
    name = "kepler"
    settings = {"eccentricity": Number(0.6, low=0, high=0.99)}
    variables = {"mean": Variable(-7, 7), "eccentric": Variable(-7, 7)}

    def residuals(self, x, p):
        return [x.eccentric - p.eccentricity * np.sin(x.eccentric) - x.mean]

    def seeds(self, p):
        return [{"mean": 0, "eccentric": 0}]


def cases(folder):
    return sorted((CASES / folder).glob("*.toml"))


def answer(case):
    return json.loads(case.with_suffix(".json").read_text())


def study_of(**table):
    return Study.from_text(tomlkit.dumps(table), "test.toml")


def system(residuals, limits=lambda *x: (), **ranges):
    """Residuals as a function of the variables, all of which are watched. A range is a pair, or a Variable."""
    variables = {name: span if isinstance(span, Variable) else Variable(*span) for name, span in ranges.items()}

    def build(numbers):
        return engine.Model(lambda x: residuals(*x), lambda x: limits(*x))

    return engine.System(engine.prepare(build, (), variables), build, (), variables, list(variables))


def random_shape(random):
    a, b, c = random.uniform(1, 2.5, 3).tolist()
    sizes = {
        "sphere": {"radius": a},
        "ellipsoid": {"radii": [a, b, c]},
        "cylinder": {"radius": a / 2, "height": 2 * b},
        "cone": {"radius": a, "height": 2 * b},
        "torus": {"major": a, "minor": b / 2},
        "plane": {"size": 2 * a},
    }
    shape = str(random.choice(list(sizes)))
    place = {"position": random.uniform(-0.8, 0.8, 3).tolist(), "rotation": random.uniform(-180, 180, 3).tolist()}
    return {"shape": shape, **sizes[shape], **place}


def greatest_turn(points):
    """In degrees, between neighbouring chords."""
    chords = np.diff(points, axis=0)
    chords = chords[np.linalg.norm(chords, axis=1) > 1e-7 * np.ptp(points, axis=0).max()]
    chords /= np.linalg.norm(chords, axis=1, keepdims=True)
    return np.degrees(np.arccos(np.clip(np.sum(chords[1:] * chords[:-1], axis=1), -1, 1))).max()


def walker(legs=7):
    """Jansen's legs on one crankshaft, in mirrored pairs a quarter of a turn apart. Seven have 42 joints."""
    leg = load("jansen")
    circuit, own = solve(leg, search=False).branches[0], leg.to_dict()["links"]
    joints, links = {"O": [0, 0]}, {"ground": ["O", "Q0", "Q1"], "crank": ["O"]}
    for number in range(legs):
        pair, side = divmod(number, 2)
        angle = 0.3 + pair * np.pi / 2
        [point] = circuit.at_value("crank", np.pi - angle if side else angle)
        names = {joint: f"{joint}{ {'Q': side, 'A': pair}.get(joint, number) }" for joint in "QABCDEF"}
        joints |= {name: (point[f"joints.{joint}"] * (1 - 2 * side, 1)).tolist() for joint, name in names.items()}
        links |= {f"{link}{number}": [names[joint] for joint in own[link]] for link in own.keys() - {"ground", "crank"}}
        links["crank"] += [] if side else [names["A"]]
    return study_of(type="linkage", length_unit="mm", input="crank", joints=joints, links=dict(sorted(links.items())))


def linkage_of(joints, ground="OQ", slots=None, settings=None, **links):
    """Joints are complex numbers, and a link is the letters of its joints."""
    places = {name: [complex(place).real, complex(place).imag] for name, place in joints.items()}
    bodies = {name: list(letters) for name, letters in {"ground": ground, **links}.items()}
    return study_of(type="linkage", joints=places, links=bodies, slots=slots or {}, **settings or {})


STEERING = {
    "type": "linkage",
    "length_unit": "mm",
    "input": "slot",
    "output": "BD",
    "joints": {"A": [-50, 20], "B": [50, 20], "C": [-45, 5], "D": [45, 5], "E": [-20, 0], "F": [20, 0]},
    "links": {name: list(name) for name in ("AC", "BD", "CE", "EF", "FD")} | {"ground": ["A", "B"]},
    "slots": {"slot": {"joint": "E", "on": "ground", "angle": 0, "block": "EF"}},
}
"""A steering rack with two tie rods, whose sliding input rocks between dead points."""


def bratu(count):
    """Bratu's problem by central differences, at so many inner points."""
    u = ["0", *(f"u{i}" for i in range(1, count + 1)), "0"]
    rows = [f"({a} - 2*{b} + {c})*{(count + 1) ** 2} + lam*exp({b})" for a, b, c in zip(u, u[1:], u[2:])]
    return study_of(type="equations", equations=rows, variables={**dict.fromkeys(u[1:-1], (0, 8)), "lam": (0, 4)})
