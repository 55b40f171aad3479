"""Gears and cylinders are small classes, and the whole analysis follows from their residuals."""

import math

import numpy as np
import pytest

import locuslab
from locuslab.engine.model import tape
from locuslab.plugin import Control
from locuslab_linkages.analysis.margins import STOPS_TURNING
from locuslab_linkages.model import Kinematics, complex_step
from support.samples import linkage_of


def geared_five_bar(ratio, **settings):
    """Cranks of 1 and 0.5 on pivots 4 apart, and two rods of 5 and √21.25."""
    joints, gears = {"O": 0, "Q": 4, "A": 1, "B": 4 + 0.5j, "P": 5 + 3j}, {"links": ["left", "right"], "ratio": ratio}
    settings = {"output": "right", "lengths": {"B-P": math.sqrt(21.25)}, "gears": {"pair": gears}} | settings
    return locuslab.solve(linkage_of(joints, settings=settings, left="OA", right="QB", rod="AP", tie="BP"))


def closed_form(angle, ratio, rod=5.0):
    """P is where the circles about the two crank pins meet, to the left of the line from A to B."""
    a, b = np.exp(1j * angle), 4 + 0.5 * np.exp(1j * (ratio * angle + math.pi / 2))
    apart = np.abs(b - a)
    along = (rod**2 - 21.25 + apart**2) / (2 * apart)
    return a + (b - a) / apart * (along + 1j * np.sqrt(rod**2 - along**2))


def read(result, name, at):
    return next(each for each in result.problem.quantities(result) if each.name == name).read(at)


@pytest.mark.parametrize(("ratio", "turns"), [(1, 1), (-1, 1), (-2, 1), (3, 1), (-0.5, 2), (2 / 3, 3)])
def test_a_geared_five_bar_follows_its_closed_form_and_is_proved(ratio, turns):
    result = geared_five_bar(ratio)
    circuit = result.branches[0]
    assert result.summary == "The input turns fully: 2 circuits, proved complete"
    assert np.ptp(circuit["left"]) == pytest.approx(turns * math.tau)
    assert circuit["joints.P"] @ [1, 1j] == pytest.approx(closed_form(circuit["left"], ratio), abs=1e-11)


def test_a_geared_five_bar_has_the_closed_forms_velocity_and_acceleration():
    result = geared_five_bar(-2, speed=60 / math.tau)
    circuit, step = result.branches[0], 2e-3
    path = closed_form(circuit["left"] + step * np.arange(-2, 3)[:, None], -2)
    velocity, acceleration = [1, -8, 0, 8, -1] @ path / (12 * step), [-1, 16, -30, 16, -1] @ path / (12 * step**2)
    assert read(result, "right.velocity", circuit) == pytest.approx(-2)
    assert read(result, "P.vx", circuit) + 1j * read(result, "P.vy", circuit) == pytest.approx(velocity, abs=1e-7)
    assert read(result, "P.ax", circuit) + 1j * read(result, "P.ay", circuit) == pytest.approx(acceleration, abs=1e-6)


def test_a_geared_five_bar_keeps_its_assembly_when_a_length_jumps():
    result = geared_five_bar(-2, lengths={"B-P": math.sqrt(21.25), "A-P": 6.5})
    start = result.problem.start(result)
    assert start["joints.P"] @ [1, 1j] == pytest.approx(closed_form(0.0, -2, rod=6.5))


def test_the_slider_of_a_geared_five_bar_shows_where_its_rods_line_up():
    result = geared_five_bar(-2)
    marks = dict(result.problem.marks(result, result.problem.start(result), Control()))["lengths.A-P"]
    angle = np.linspace(0, math.tau, 200_001)
    apart = np.abs(4 + 0.5j * np.exp(-2j * angle) - np.exp(1j * angle))
    limits = [max(apart.max() - math.sqrt(21.25), math.sqrt(21.25) - apart.min()), math.sqrt(21.25) + apart.min()]
    assert [mark.value for mark in marks if mark.text == STOPS_TURNING] == pytest.approx(limits, abs=1e-7)


def test_a_cylinder_lifts_a_boom_by_the_law_of_cosines():
    settings = {"output": "boom", "cylinders": {"ram": {"joints": ["Q", "A"], "closed": 4, "stroke": 2}}}
    result = locuslab.solve(linkage_of({"O": 0, "Q": 3, "A": 4j}, settings=settings, boom="OA"))
    stroke = result.branches[0]
    length, angle = stroke["ram"], stroke["boom"]
    assert (result.coverage, result.problem.start(result)["ram"]) == ("proved", pytest.approx(5))
    assert (length.min(), length.max()) == pytest.approx((4, 6))
    assert angle == pytest.approx(np.arccos((25 - length**2) / 24), abs=1e-12)
    assert read(result, "boom.velocity", stroke) == pytest.approx(length / (12 * np.sin(angle)))


def test_gears_on_a_four_bar_lock_it():
    study = linkage_of({"O": 0, "Q": 4, "A": 1j, "B": 4 + 3j}, crank="OA", coupler="AB", rocker="QB")
    geared = study.replace({"gears.pair": {"links": ["crank", "rocker"], "ratio": -1}})
    assert locuslab.solve(geared, search=False).summary == "A rigid structure, with no freedom"


@pytest.mark.parametrize("name", ["jansen", "quick-return", "scotch-yoke", "excavator", "steering"])
def test_the_recording_and_the_complex_step_agree(name):
    study = locuslab.load(name)
    design = study.problem.model(study.settings)
    x, rates = np.random.default_rng(0).normal(size=(2, 5, len(design.structure.variables)))
    recorded, unrecorded = Kinematics(design).equations, complex_step.UnrecordedEquations(design)
    for one, other in zip(recorded.linearise(x), unrecorded.linearise(x)):
        assert one == pytest.approx(other, abs=1e-11)
    assert recorded.outputs_at(x) == pytest.approx(unrecorded.outputs_at(x), abs=1e-11)
    assert recorded.output_rates(x, rates) == pytest.approx(unrecorded.output_rates(x, rates), abs=1e-11)


def test_one_recording_serves_the_tracing_the_assembly_and_the_tables(monkeypatch):
    recordings, record = [], tape.record

    def counted(*arguments):
        recordings.append(arguments)
        return record(*arguments)

    monkeypatch.setattr(tape, "record", counted)
    study = linkage_of({"O": 0, "Q": 4, "A": 1j, "B": 3 + 3j}, only="OA", here="AB", so_named="QB")
    for length in (3.5, 3.8):
        result = locuslab.solve(study.replace({"lengths.A-B": length, "output": "so_named"}), search=False)
        result.problem.tables(result)
    assert len(recordings) == 1
