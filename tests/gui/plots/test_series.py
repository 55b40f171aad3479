"""Where a plot's line is broken and where it is not. These need no window."""

import math

import numpy as np
import pytest

from locuslab.gui.panels.precision import formatter
from locuslab.gui.plots.series import distinct_words, line, titles
from locuslab.plugin import ANGLE, Quantity

PLAIN = Quantity("v", "v", float)
TURNING = Quantity("a", "a", float, ANGLE, (-math.pi, math.pi))
ARCS = np.linspace(0, 1, 201)


def breaks(drawn):
    return int(np.isnan(drawn.y).sum())


def test_a_stroke_through_a_half_turn_does_not_wrap_on_either_axis():
    drawn = line(TURNING, 150 + 80 * ARCS, TURNING, 520 + 60 * ARCS, ARCS)
    assert breaks(drawn) == 0
    assert (np.ptp(drawn.x), np.ptp(drawn.y)) == pytest.approx((80, 60))
    assert drawn.place(1.0, -130, -140) == pytest.approx((drawn.x[-1], drawn.y[-1]))


def test_an_output_that_turns_with_its_crank_rises_in_one_line():
    crank = 60 + 360 * ARCS
    drawn = line(TURNING, crank, TURNING, crank + 100 + 20 * np.sin(np.radians(crank)), ARCS)
    known = np.isfinite(drawn.x)
    assert (drawn.x[known].min(), drawn.x[known].max()) == pytest.approx((-180, 180))
    assert np.ptp(drawn.y[known] - drawn.x[known] - 20 * np.sin(np.radians(drawn.x[known]))) < 0.01
    assert np.nanmax(np.abs(np.diff(drawn.x))) < 2


def test_a_jump_at_a_seam_is_no_line_but_an_angles_jump_of_a_turn_is_made_continuous():
    assert breaks(line(PLAIN, (0.4 + ARCS) % 1, PLAIN, ARCS, ARCS)) == 1
    drawn = line(PLAIN, ARCS, Quantity("a", "a", float, ANGLE), (90 + 200 * ARCS + 180) % 360 - 180, ARCS)
    assert drawn.y == pytest.approx(90 + 200 * ARCS)


def test_a_pole_that_nobody_declared_is_broken_and_kept_out_of_the_range():
    drawn = line(PLAIN, ARCS, PLAIN, 1 / (ARCS - 0.50251), ARCS)
    assert breaks(drawn) == 1
    assert np.nanmax(np.abs(drawn.spans[1])) < 40


def test_a_peak_after_a_long_idle_is_in_view_though_the_quantity_has_poles_elsewhere():
    torque = 0.01 + np.maximum(0, np.sin(3 * np.pi * (ARCS - 2 / 3))) * (ARCS > 2 / 3)
    drawn = line(PLAIN, ARCS, Quantity("m", "m", float, unbounded=True), torque, ARCS)
    assert drawn.spans[1].max() == torque.max()


def test_a_declared_pole_of_one_sign_is_kept_out_of_the_range():
    drawn = line(PLAIN, ARCS, Quantity("f", "f", float, unbounded=True), 1 / abs(ARCS - 0.50251), ARCS)
    assert drawn.spans[1].max() < 40


def test_lines_are_named_by_the_words_in_which_they_differ():
    assert distinct_words(["Force in A", "Force in B"]) == ["A", "B"]
    assert distinct_words(["lift force", "tilt force"]) == ["lift", "tilt"]
    assert distinct_words(["crank torque", "crank torque, back"]) == ["torque", "torque, back"]


def test_a_narrow_peak_is_whole_and_in_view():
    drawn = line(PLAIN, ARCS, PLAIN, 1 / (1 + ((ARCS - 0.5) / 0.004) ** 2), ARCS)
    assert (breaks(drawn), drawn.spans[1].max()) == (0, 1)


@pytest.mark.parametrize(
    ("numbers", "beside", "texts"),
    [
        ([145.21134, -8e-16, 3.0], 0, ["145.211", "0.000", "3.000"]),
        ([2.0, -0.5], 0, ["2.0", "-0.5"]),
        ([-8e-16, 2e-16], 35, ["0", "0"]),
        ([1e-7, 2.5, 1e-20], 0, ["1.000e-07", "2.500e+00", "0"]),
        ([3e-14], 7, ["3.000e-14"]),
        ([1234567.8, math.nan, -math.inf], 0, ["1234568", "–", "-∞"]),
    ],
)
def test_a_column_has_one_precision_and_no_rounding(numbers, beside, texts):
    assert [*map(formatter(numbers, beside), numbers)] == texts


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["lift effort", "tilt effort"], ("Effort: lift, tilt", "Effort")),
        (["Transmission angle at B", "Transmission angle at D"], ("Transmission angle at B, D", "Transmission angle")),
        (["P x", "P y"], ("P x, P y", "")),
        (["Force in A"], ("Force in A", "")),
    ],
)
def test_a_title_says_once_what_the_labels_share(labels, expected):
    assert titles(labels) == expected
