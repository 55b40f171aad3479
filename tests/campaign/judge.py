"""Solve one of the campaign's problems, and compare the result with what is known."""

import warnings
from collections import Counter
from typing import NamedTuple

import numpy as np

import locuslab

from . import large_families  # noqa: F401 (it adds to the families)
from .families import FAMILIES, SLOW

EFFORT = 0.03
"""So that a problem that cannot be proved is soon done with."""

ROUND = [*FAMILIES, *(name for name in FAMILIES if name not in SLOW)]
"""The families of consecutive problems."""

PROVED, RIGHT, WARNED = ACCEPTABLE = "proved", "right, not proved", "wrong, with a warning"
FALSE_PROOF, FALSE_POINT, SILENT, RAISED = FAULTS = "false proof", "false point", "wrong, no warning", "exception"


class Verdict(NamedTuple):
    number: int
    family: str
    outcome: str
    reason: str = ""


def problem(number):
    """The name of its family, and the study with its known answer. The number is all that it depends on."""
    name = ROUND[number % len(ROUND)]
    return name, FAMILIES[name](np.random.default_rng(number))


def judge(number):
    name, known = problem(number)
    try:
        study = locuslab.Study.from_dict(known.table)
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            result = locuslab.solve(study, effort=EFFORT)
        plain = result.to_dict()
    except Exception as error:
        return Verdict(number, name, RAISED, repr(error))
    if reason := _false_point(study, result):
        return Verdict(number, name, FALSE_POINT, reason)
    reason = "; ".join(_differences(known, plain))
    if plain["coverage"] == "proved":
        reason = reason or ("" if known.provable else "it cannot be proved")
        return Verdict(number, name, FALSE_PROOF if reason else PROVED, reason)
    if reason:
        return Verdict(number, name, WARNED if plain["warnings"] else SILENT, reason)
    return Verdict(number, name, RIGHT)


def _false_point(study, result):
    """Is any point outside the ranges, or further from a typed equation's zeros than 1e-8 of a range?"""
    places = [branch.points for branch in result.branches] + [s.point.place[None] for s in result.special_points]
    if not places:
        return ""
    places, spans = np.concatenate(places), list(result.ranges.values())
    for name, span, values in zip(result.ranges, spans, places.T):
        if not span.periodic and not (span.low <= values.min() and values.max() <= span.high):
            return f"{name} leaves its range"
    moves = np.diag([1e-8 * (span.high - span.low) for span in spans])
    if study.type == "equations":
        for equation in study.settings.equations:
            here = equation(*places.T)
            changes = [np.abs(equation(*(places + way * move).T) - here) for move in moves for way in (1, -1)]
            if (np.abs(here) > 2 * np.nan_to_num(changes).max(axis=0) + 1e-11).any():
                return f"a point does not satisfy {equation.text}"
    return ""


def _differences(known, result):
    branches, special = result["branches"], result["special_points"]
    kinds = Counter(point["kind"] for point in special)
    counts = [
        ("branches", len(branches), known.branches),
        ("loops", sum(branch["closed"] for branch in branches), known.loops),
        ("crossings", kinds["crossing"], known.crossings),
        ("cusps", kinds["cusp"], 0),
        ("isolated points", kinds["isolated"], len(known.isolated)),
        ("surfaces", result["degenerate"], False),
    ]
    for variable, folds in (known.folds or {}).items():
        found = sorted(p["values"][variable] for p in special if p["kind"] == "fold" and p["variable"] == variable)
        counts.append((f"folds in {variable}", len(found), folds if isinstance(folds, int) else len(folds)))
        comparable = isinstance(folds, list) and len(folds) == len(found)
        if comparable and not np.allclose(found, sorted(folds), rtol=known.tolerance, atol=0):
            yield f"the folds in {variable} are at {found}, not {sorted(folds)}"
    yield from (f"{found} {what}, not {true}" for what, found, true in counts if true is not None and found != true)
    length = sum(branch["length"] for branch in branches)
    if known.length and abs(length / known.length - 1) > known.tolerance:
        yield f"the length is off by {length / known.length - 1:.1e}"
    isolated = np.array([list(point["values"].values()) for point in special if point["kind"] == "isolated"])
    if len(isolated):
        for place in known.isolated:
            if np.abs(isolated - place).max(axis=1).min() > (1e-7 if result["coverage"] == "proved" else 1e-3):
                yield f"no isolated point is at {place}"
