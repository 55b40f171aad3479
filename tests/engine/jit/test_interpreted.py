"""The interpreter traces what machine code traces, and stands in for it only while that is being compiled."""

import numpy as np
import pytest

import locuslab
from locuslab.engine.jit import interpreted
from locuslab.engine.jit.entry import Kernel
from locuslab.engine.kernels import entries
from locuslab.study.presentation import present


def typed(*equations):
    keys = {"equations": list(equations), "variables": {"x": [-2, 2], "y": [-2, 2]}, "start": {"x": 0.8, "y": 1.3}}
    return locuslab.Study.from_dict({"type": "equations", **keys})


STUDIES = {
    "four-bar": lambda: locuslab.load("crank-rocker"),
    "loaded linkage": lambda: locuslab.load("wiper"),
    "surfaces": lambda: locuslab.load("ellipsoid-cylinder"),
    "a domain's edge": lambda: typed("y = sqrt(x) + log(x + 1)"),
    "a pole and a crossing": lambda: typed("(y - 1/x)*(y - x) = 0"),
}


@pytest.mark.parametrize("name", STUDIES)
def test_interpreted_kernels_give_the_compiled_answer(name, monkeypatch):
    study = STUDIES[name]()
    compiled = locuslab.solve(study, search=False)
    for kernel in entries.TRACING:
        monkeypatch.setattr(kernel, "_entry", interpreted.load(kernel._source))
    result = locuslab.solve(study, search=False)
    present(study, result, None)
    assert len(result.branches) == len(compiled.branches) > 0
    for ours, theirs in zip(result.branches, compiled.branches):
        assert ours.length == pytest.approx(theirs.length, rel=1e-7)
        assert ours.closed == theirs.closed


def test_a_kernel_is_interpreted_until_it_is_stored(monkeypatch):
    kernel = Kernel(*entries.solve_stack._source)
    kernel.on_its_way = lambda: True
    for stored in (False, True):
        monkeypatch.setattr(kernel, "stored", lambda stored=stored: stored)
        sides = np.ones((1, 1, 1))
        kernel(np.full((1, 1, 1), 4.0), sides)
        assert sides.item() == 0.25
        assert (kernel._entry is not None) == stored
