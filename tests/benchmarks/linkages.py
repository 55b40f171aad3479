"""A linkage's drawn circuit at 360 inputs, beside SolveSpace and pylinkage (target: 10 times faster than SolveSpace).

LocusLab starts from a study that it has not solved, traces the whole circuit, and places 360 exact poses with every
joint. The peers get a model that is already built. The six-bar's input rocks, so its inputs lie on the drawn stretch,
short of the dead points at which SolveSpace stops.
The leg and the six-bar also have all their circuits proved, beside SolveSpace's time for the one.
"""

import math
import statistics
import time

import linkage_peers
import numpy as np

import locuslab
from locuslab_linkages.analysis.circuits import stretches
from support.samples import CASES, study_of

INPUTS, ROUNDS = 360, 25
TURN = 15  # solves in a row, which last about as long as one of SolveSpace's sweeps


def crank_rocker():
    joints = {"O": [0, 0], "Q": [4, 0], "A": [0.6235248897, 0.7818034995], "B": [3.3822700218, 2.9357128051]}
    links = {"ground": ["O", "Q"], "crank": ["O", "A"], "coupler": ["A", "B"], "rocker": ["Q", "B"]}
    return study_of(type="linkage", input="crank", joints=joints, links=links)


def inputs_of(study):
    """From the drawn input round a turn, or else along the drawn stretch; the drawn input; and that stretch."""
    result, name = locuslab.solve(study, search=False), study.settings.input
    branch, seed = result.branches[0], study.problem.start(result)
    if not branch.folds(name):
        return seed[name] + math.tau * np.arange(INPUTS) / INPUTS, seed[name], None
    stretch = next(each for each in stretches(branch, name) if each.holds(seed.arc))
    ends = [seed[name] + math.remainder(branch.at_length(arc)[name] - seed[name], math.tau) for arc in stretch[1:]]
    return np.linspace(*ends, INPUTS + 2)[1:-1], seed[name], stretch[1:]


def timed(work, *arguments):
    began = time.perf_counter()
    made = work(*arguments)
    return time.perf_counter() - began, made


def compare(name, study, proves=False):
    (angles, drawn, arcs), input = inputs_of(study), study.settings.input

    def ours(fresh):
        return locuslab.solve(fresh, search=False).branches[0].at_values(input, angles, arcs).outputs

    dyads, times = (
        linkage_peers.closed_form(study, angles[1] - angles[0]),
        {"LocusLab": [], "slvs": [], "pylinkage": []},
    )
    proofs = []
    for _ in range(ROUNDS):
        for fresh in [study.replace({"title": str(k)}) for k in range(TURN)]:
            seconds, outputs = timed(ours, fresh)
            times["LocusLab"].append(seconds)
        proofs += [timed(locuslab.solve, study.replace({"title": ""}))] if proves else []
        solvespace = linkage_peers.solvespace(study)
        solvespace(np.linspace(drawn, angles[0], 100).tolist())
        seconds, theirs = timed(solvespace, angles.tolist())
        times["slvs"].append(seconds)
        times["pylinkage"] += [timed(dyads, INPUTS)[0]] if dyads else []
    poses = np.column_stack([path @ [1, 1j] for path in outputs.values()])
    apart = np.abs(theirs[:, None] - poses).max(axis=2).min(axis=1).max() / np.abs(poses).max()
    median = {who: statistics.median(each) for who, each in times.items() if each}
    print(f"  {name:16} {1e3 * median['LocusLab']:6.2f} ms   {len(poses)} poses, within {apart:.0e} of SolveSpace's")
    for who in ("slvs", "pylinkage"):
        words = (
            f"{1e3 * median[who]:6.2f} ms   {median[who] / median['LocusLab']:.1f} times as long"
            if who in median
            else ""
        )
        print(f"    {who:14} {words or 'cannot build it from dyads'}")
    if proves:
        seconds, result = statistics.median(proof[0] for proof in proofs), proofs[0][1]
        found = f"{len(result.branches)} circuits, {result.coverage}"
        print(f"    {found}: {1e3 * seconds:.1f} ms, {seconds / median['slvs']:.2f} times SolveSpace's one")


def main():
    compare("crank-rocker", crank_rocker())
    compare("Jansen's leg", locuslab.load(CASES / "linkage" / "jansen_leg.toml"), proves=True)
    compare("Stephenson III", locuslab.load(CASES / "linkage" / "sixbar_stephenson_3.toml"), proves=True)
