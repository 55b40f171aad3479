"""The units of length and angle."""

import math

import pytest

from locuslab.plugin import mechanics


@pytest.mark.parametrize(
    ("name", "symbol", "metres"),
    [(" Inches", "in", 0.0254), ("feet", "ft", 0.3048), ("\N{MICRO SIGN}m", "μm", 1e-6), ("MM", "mm", 1e-3)],
)
def test_a_length_is_known_however_it_is_written(name, symbol, metres):
    assert mechanics.length_symbol(name) == symbol
    assert mechanics.metres_per(name) == metres


@pytest.mark.parametrize(("name", "in_a_turn"), [("°", 360), ("Rev", 1), ("gon", 400), ("′", 21_600), ("″", 1_296_000)])
def test_angles_make_up_a_turn(name, in_a_turn):
    assert mechanics.radians_per(name) * in_a_turn == pytest.approx(math.tau)


@pytest.mark.parametrize("name", ["", "furlong", "kg"])
def test_an_unknown_unit_has_no_size(name):
    assert mechanics.metres_per(name) is None
    assert mechanics.radians_per(name) is None
