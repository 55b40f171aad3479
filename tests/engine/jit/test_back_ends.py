"""The plain `njit` back end gives the usual answers with every index checked, and takes over when it must."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from locuslab.engine.jit import choice
from support.scenarios import SCENARIOS

TESTS = Path(__file__).parents[2]
CHECKED = {"LOCUSLAB_JIT": "njit", "NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}  # unoptimised, it compiles sooner

BROKEN_NUMBA = """
import json
from locuslab.engine.jit import choice
from locuslab.engine.jit.fast import loader
from support.scenarios import values

def refuse(*arguments):
    raise AttributeError("numba has changed")

loader.load = refuse
print(json.dumps([values(), choice.back_end()]))
"""

EVERY_SCENARIO = """
import json, numba
from support.scenarios import SCENARIOS

def njit(*signatures, njit=numba.njit, **options):
    # Python never calls an inner kernel, and the wrappers that would let it take long to compile.
    unwrapped = {} if signatures else {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(*signatures, **options, **unwrapped)

numba.njit = njit
print(json.dumps({name: scenario() for name, scenario in SCENARIOS.items()}))
"""


@pytest.fixture(scope="module")
def compiled_kernels():
    """Do not wait for the usual kernels: the other worker compiles them meanwhile."""


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=TESTS, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


@pytest.fixture(scope="module")
def checked():
    """One process runs every scenario, so what their kernels share is compiled once."""
    return python("-c", EVERY_SCENARIO, **CHECKED)[0]


@pytest.mark.parametrize("name", SCENARIOS)
def test_njit_with_bounds_checks_gives_the_usual_answer(checked, name):
    usual = SCENARIOS[name]()
    assert checked[name]["words"] == usual["words"]
    assert checked[name]["numbers"] == pytest.approx(usual["numbers"], abs=1e-7)


def test_the_bounds_checks_catch_an_array_that_is_too_short():
    program = """
import json, numpy as np
from locuslab.engine import Control
from locuslab.engine.kernels import entries
from support.samples import system
circle = system(lambda x, y: [x * x + y * y - 1], x=(-2, 2), y=(-2, 2))
points = np.zeros((3, *circle.point_shape))
try:
    circle.call(entries.evaluate_points, Control(), points, np.zeros((2, 1, 2)))
except IndexError as error:
    print(json.dumps(str(error)))
"""
    assert "out of bounds" in python("-c", program, **CHECKED)[0]


def test_njit_takes_over_from_a_back_end_that_numba_broke_and_later_starts_remember(tmp_path):
    (answer, back_end), log = python("-c", BROKEN_NUMBA, LOCUSLAB_CACHE=str(tmp_path))
    assert answer["numbers"] == pytest.approx(SCENARIOS["values"]()["numbers"])
    assert back_end == "njit"
    assert "uses slower ones" in log
    [record] = tmp_path.glob("*/fast-back-end-failed.txt")
    assert "numba has changed" in record.read_text()
    asking = "import json; from locuslab.engine.jit import choice; print(json.dumps(choice.back_end()))"
    assert python("-c", asking, LOCUSLAB_CACHE=str(tmp_path))[0] == "njit"


def test_an_unknown_back_end_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("LOCUSLAB_JIT", "cuda")
    with pytest.raises(ValueError, match="'fast' or 'njit', not 'cuda'"):
        choice.back_end()
