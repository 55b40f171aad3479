"""The numbers that people come for are there to be read, in their units."""

import math

import numpy as np
import pytest

import locuslab
from locuslab.study.presentation import present


def table(result, title):
    return next(each for each in result.problem.tables(result) if each.title == title)


def test_the_rate_of_an_arcsine_can_be_had_in_degrees_for_each_length():
    gain = "diff(camber, travel)"
    study = locuslab.load("double-wishbone")
    study = study.replace({"measures": study.to_dict()["measures"] | {"gain": f"{gain} [deg/mm]", "plain": gain}})
    [measures] = (each for each in present(study, locuslab.solve(study)).tables if each.title == "Measures")
    least = {row.cells[0]: row.cells[1:3] for row in measures.rows}
    assert least["gain"] == ("deg/mm", pytest.approx(math.degrees(least["plain"][1])))


def test_a_step_that_outlasts_the_samples_is_warned_of():
    study = locuslab.load("double-wishbone")
    for end, warned in ((1.0, False), (5.0, True)):
        result = locuslab.solve(study.replace({"drives.lower pivot": {"to": 5, "start": 0, "end": end}}))
        assert any("samples end sooner" in each for each in result.warnings) == warned


def test_the_hopf_points_of_the_neuron_are_where_the_trace_vanishes():
    v = np.array([-1, 1]) * math.sqrt(1 - 0.08 * 0.8)
    rows = table(locuslab.solve(locuslab.load("fitzhugh-nagumo")), "Bifurcations").rows
    assert [row.cells[2] for row in rows] == pytest.approx((v + 0.7) / 0.8 - v + v**3 / 3)


def test_the_steering_arms_move_alike():
    study = locuslab.load("steering")
    errors = (locuslab.solve(study.replace({"parameters.arm": arm})).to_dict()["measures"] for arm in (605, 615))
    before, after = (each["ackermann_error"]["max"] - each["ackermann_error"]["min"] for each in errors)
    assert after < before / 3


def test_no_pose_of_the_excavators_cut_is_beyond_its_reach():
    result = locuslab.solve(locuslab.load("excavator"))
    reach = {row.cells[0]: row.cells[1:] for row in table(result, "Reach").rows}
    x, y = result.branches[0]["joints.T"].T
    assert reach["Left"][0] <= x.min() < x.max() <= reach["Right"][0]
    assert reach["Down"][1] <= y.min() < y.max() <= reach["Up"][1]
    assert reach["Right"] == pytest.approx((8.764, 1.62), abs=0.05)
