"""An edit is checked, and its form laid out, on the window's thread. So neither may solve anything."""

import sys
from contextlib import contextmanager, suppress

import pytest

import locuslab
from locuslab import StudyError
from locuslab.gui.state.form_entries import form_entries
from locuslab.study import examples
from support.machines import calibration


@contextmanager
def solver_calls():
    calls = set()

    def note(frame, event, argument):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("locuslab.engine.functions"):
            calls.add(frame.f_code.co_name)

    sys.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def solved_while_editing(study):
    numbers = {entry.path: study.lookup(entry.path)[2] for entry in form_entries(study)}
    numbers = [(path, value) for path, value in numbers.items() if isinstance(value, float)]
    with solver_calls() as calls:
        for path, value in numbers[:6]:
            with suppress(StudyError):
                form_entries(study.replace({path: 1.3 * value + 0.01}))
    return calls


@pytest.mark.parametrize("example", examples())
def test_an_edit_of_an_example_solves_nothing(example):
    assert not solved_while_editing(locuslab.load(example))


@pytest.mark.parametrize("instrument", [{}, {"instrument": {"reads": ["x", "y"]}}], ids=["encoder", "camera"])
@pytest.mark.parametrize("example", ["wiper", "bicycle", "geared-five-bar"])
def test_an_edit_of_a_calibration_does_not_assemble_its_linkage(example, instrument):
    assert not solved_while_editing(calibration(locuslab.load(example).to_dict(), **instrument))


def test_solving_is_noticed():
    study = locuslab.load("pins-in-line").replace({"mechanism.lengths.Q-B": 41.5})
    with solver_calls() as calls:
        locuslab.solve(study)
    assert "correct" in calls
