import itertools
import math

import numpy as np
import pytest
from scipy.spatial import KDTree

import locuslab
from locuslab.plugin import Control, Patch
from locuslab_linkages.analysis.circuits import turns_fully
from locuslab_linkages.analysis.margins import CIRCUIT_BORN, CIRCUITS_MEET, ONLY_HERE
from locuslab_linkages.analysis.straightness import straightest
from locuslab_linkages.analysis.tolerance import PathDeviations
from support.samples import CASES, linkage_of, study_of

TEMPLATES = locuslab.Study.new("linkage").problem.templates
BARS = ("ground", "input", "coupler", "output")


def fourbar(*lengths, **more):
    return study_of(type="fourbar", **dict(zip(BARS, lengths)), **more)


def quantities(result):
    return {quantity.name: quantity.read for quantity in result.problem.quantities(result)}


def first_row(study):
    table = study.problem.tables(locuslab.solve(study))[0]
    return dict(zip(table.columns, table.rows[0].cells))


def marks(study):
    result = locuslab.solve(study)
    return dict(study.problem.marks(result, study.problem.start(result), Control()))


@pytest.mark.parametrize("input", ["as drawn", "reversed"])
@pytest.mark.parametrize("name", TEMPLATES)
def test_rates_agree_with_differences(name, input):
    study = locuslab.load(name).replace({"speed": 30 / math.pi * 2, "slide_speed": 2})
    if input == "reversed" and study.settings.output in (*study.settings.links, *study.settings.slots):
        study = study.replace({"input": study.settings.output, "output": study.settings.input, "stroke": None})
    result = locuslab.solve(study, search=False)
    read, circuit, driver = quantities(result), result.branches[0], study.settings.input
    here = circuit.at_length(0.07 * circuit.length)
    step = 2e-4 * (20 if driver in study.settings.slots else 1)
    near = [
        min(circuit.at_value(driver, here[driver] + k * step), key=lambda p: abs(p.arc - here.arc)) for k in (-1, 1)
    ]
    names = [(variable, f"{variable}.velocity", f"{variable}.acceleration") for variable in result.variables]
    names += [(key, key.replace(".", ".v"), key.replace(".", ".a")) for key in read if key.endswith((".x", ".y"))]
    for position, velocity, acceleration in names:
        for value, rate in ((position, velocity), (velocity, acceleration)):
            change = read[value](near[1]) - read[value](near[0])
            assert read[rate](here) == pytest.approx(change / step, rel=2e-3, abs=1e-6)


def test_rates_are_not_given_at_a_dead_point_nor_accelerations_at_a_change_point():
    rocker, parallelogram = locuslab.solve(fourbar(4, 3.2, 1.4, 3)), locuslab.solve(fourbar(4, 1, 4, 1, start=90))
    assert math.isnan(quantities(rocker)["output.velocity"](rocker.branches[0].folds("input")[0]))
    crossing, read = parallelogram.branches[0].crossings()[0], quantities(parallelogram)
    assert read["output.velocity"](crossing) == pytest.approx(math.tau)
    assert math.isnan(read["output.acceleration"](crossing))


def test_the_four_bars_textbook_figures():
    g, a, b, c = 4, 1, 3.5, 3
    result = locuslab.solve(study := fourbar(g, a, b, c))
    read = quantities(result)
    for circuit in result.branches:
        between, crank = circuit["output"] - circuit["coupler"], circuit["input"] - circuit["coupler"]
        assert read["transmission.angle"](circuit) == pytest.approx(np.arccos(np.abs(np.cos(between))), abs=1e-7)
        assert 1 / read["mechanical.advantage"](circuit) == pytest.approx(
            np.abs(a * np.sin(crank) / c / np.sin(between))
        )
    out, back = (math.acos((g * g + reach**2 - c * c) / (2 * g * reach)) for reach in (b + a, b - a))
    least = math.degrees(math.acos((b * b + c * c - (g - a) ** 2) / (2 * b * c)))
    row = first_row(study)
    assert float(row["Time ratio"]) == pytest.approx((math.pi + back - out) / (math.pi - back + out), abs=5e-4)
    assert (row["Input"], row["Output"], row["Least transmission"]) == (
        "Full turn",
        "101.4° to 141.4°",
        f"{least:.1f}°",
    )


def test_a_sliders_transmission_and_a_quick_returns_time_ratio():
    assert first_row(locuslab.load("slider-crank"))["Least transmission"] == f"{math.degrees(math.acos(25 / 52)):.1f}°"
    quick = math.acos(20 / 44)
    assert float(first_row(locuslab.load("quick-return"))["Time ratio"]) == pytest.approx(
        (math.pi - quick) / quick, abs=5e-4
    )


def grashof_changes(lengths, name):
    """Every value of one length at which some two lengths are as long as the other two, or one as the other three."""
    others = [lengths[key] for key in BARS if key != name]
    return sorted({abs(np.dot(signs, others)) for signs in itertools.product([1], [1, -1], [1, -1])})


def is_crank(lengths):
    g, a, b, c = (lengths[key] for key in BARS)
    return g + a < b + c and abs(g - a) > abs(b - c)


@pytest.mark.parametrize("seed", range(25))
def test_the_marks_are_where_grashofs_rule_puts_them(seed):
    random = np.random.default_rng(seed)
    sizes = (
        random.uniform(1.5, 3, 4) * np.where(np.arange(4) == (1, 0, 1, 2, 9)[seed % 5], 0.3, 1) * 10.0 ** (seed % 7 - 3)
    )
    lengths = dict(zip(BARS, sizes.tolist()))
    found = marks(fourbar(*lengths.values()))
    assert found.keys() == set(BARS)
    for name, own in lengths.items():
        values = [value for value in grashof_changes(lengths, name) if 0.01 * own < value < 8 * own]
        nearest = [*[value for value in values if value < own][-1:], *[value for value in values if value > own][:1]]
        assert [mark.value for mark in found[name] if not mark.side] == pytest.approx(nearest, rel=1e-9)
        stops = {mark.side: mark.value for mark in found[name] if mark.side}
        expected = {int(np.sign(value - own)): value for value in nearest if is_crank(lengths)}
        assert stops == pytest.approx(expected, rel=1e-9)


def test_a_mark_says_what_becomes_of_the_circuits():
    assert [(round(mark.value, 9), mark.text) for mark in marks(fourbar(6, 1, 3.5, 3))["ground"]] == [
        (5.5, CIRCUITS_MEET),
        (7.5, CIRCUIT_BORN),
    ]


@pytest.mark.parametrize("name", ["stephenson-2", "watt-1", "quick-return"])
def test_the_marks_of_any_linkage_agree_with_solving_on_both_sides(name):
    study = locuslab.load(name)
    circuits, tested = len(locuslab.solve(study).branches), 0
    for path, mark in ((path, mark) for path, own in marks(study).items() for mark in own):
        own = study.lookup(path)[2]
        inside, beyond = (study.replace({path: own + share * (mark.value - own)}) for share in (0.998, 1.002))
        if mark.side:
            results = (locuslab.solve(each, search=False) for each in (inside, beyond))
            assert [turns_fully(result.branches[0], "crank") for result in results] == [True, False]
        elif (tested := tested + 1) % 4 == 0:
            assert len(locuslab.solve(inside).branches) == circuits
    assert tested


def test_an_overconstrained_linkage_has_no_margin():
    study = locuslab.load(CASES / "linkage" / "three_cranks.toml").replace({"search": False})
    assert {mark.text for own in marks(study).values() for mark in own} == {ONLY_HERE}


@pytest.mark.parametrize("name", ["crank-rocker", "stephenson-1"])
def test_the_band_is_reached_by_the_worst_corner_and_holds_the_others(name):
    study, tolerance = locuslab.load(name), 0.01
    problem, p = study.problem, study.settings
    circuit, tracer = locuslab.solve(study, search=False).branches[0], problem.traced(p)[0]
    names = list(problem.model(p).structure.spans)[:5]
    widths = PathDeviations(problem.kinematics(p), circuit, dict.fromkeys(names, tolerance)).band(tracer).widths
    place, worst = circuit[f"joints.{tracer}"][10::20], 0
    for signs in itertools.product([-1, 1], repeat=len(names)):
        changes = {
            problem.path_of(key): problem.model(p).dimensions[key] + sign * tolerance for key, sign in zip(names, signs)
        }
        variant = locuslab.solve(study.replace(changes), search=False).branches[0]
        path = variant.at_lengths(np.linspace(0, variant.length, 4000))[f"joints.{tracer}"]
        nearest = KDTree(path[:-1]).query(place)[1]
        way, off = (path[nearest + 1] - path[nearest]) @ [1, 1j], (place - path[nearest]) @ [1, 1j]
        worst = np.maximum(worst, np.abs((off * way.conj()).imag) / np.abs(way))
    assert worst == pytest.approx(widths[10::20], rel=0.03)


def test_no_band_is_drawn_where_it_would_mean_nothing():
    result = locuslab.solve(fourbar(4, 1, 4, 1, start=90, tolerance=0.05))
    band = next(item for item in result.problem.scene(result).items if isinstance(item, Patch))
    assert "band is left out" in result.warnings[0]
    assert 0 < len(band.polygons) < len(result.branches[0].arcs) - 1


def test_no_band_is_drawn_for_errors_that_would_lock_it():
    result = locuslab.solve(locuslab.load(CASES / "linkage" / "three_cranks.toml").replace({"tolerance": 0.01}), False)
    assert result.warnings
    assert not any(item.polygons for item in result.problem.scene(result).items if isinstance(item, Patch))


def test_a_rhombus_has_marks_though_its_dead_points_are_singular():
    study = locuslab.load("peaucellier")
    found = dict(
        itertools.islice(
            study.problem.marks(result := locuslab.solve(study), study.problem.start(result), Control()), 1
        )
    )
    assert [mark.value for mark in found["lengths.O-Q"]] == pytest.approx([18, 78], abs=0.1)


def test_a_kite_has_its_mark_where_the_crank_meets_the_ground():
    found = marks(locuslab.load("hoecken"))
    assert [mark.value for mark in found["lengths.O-Q"] if not mark.side] == pytest.approx([10, 40])


def test_a_slots_offset_is_a_dimension_with_marks():
    study = locuslab.load("slider-crank").replace({"lengths.stroke offset": -10})
    assert locuslab.solve(study).branches[0]["joints.B"][:, 1] == pytest.approx(-10)
    assert [mark.value for mark in marks(study)["lengths.stroke offset"] if mark.side] == pytest.approx([-27, 27])


def test_at_a_dead_point_the_transmission_angle_is_zero_and_no_speed_is_given():
    chebyshev, peaucellier = (locuslab.solve(locuslab.load(name)) for name in ("chebyshev", "peaucellier"))
    assert [
        quantities(chebyshev)["transmission.angle"](at) for at in chebyshev.branches[0].folds("left")
    ] == pytest.approx([0, 0], abs=1e-7)
    assert np.isnan([quantities(peaucellier)["P.v"](at) for at in peaucellier.branches[0].folds("crank")]).all()


@pytest.mark.parametrize("name", ["hoecken", "watt-2", "stephenson-2", "stephenson-3", "quick-return", "chebyshev"])
def test_the_least_transmission_angle_is_that_of_a_fine_sweep(name):
    result = locuslab.solve(locuslab.load(name))
    for row in result.problem.tables(result)[0].rows:
        circuit = result.branches[row.point.branch]
        points = circuit.at_lengths(np.linspace(*row.arcs, 4001) % circuit.length)
        least = min(read(points).min() for key, read in quantities(result).items() if "transmission" in key)
        assert float(row.cells[4].partition("°")[0]) == pytest.approx(math.degrees(least), abs=0.07)


def test_a_dead_point_further_on_does_not_change_the_transmission_angle():
    """The dyad on P stops the crank, but carries nothing of the output's load."""
    b = 1j + 2.8 * np.exp(1j * (np.angle(3 - 1j) + np.arccos(abs(3 - 1j) / 5.6)))
    joints = {"O": 0, "Q": 3, "D": 5 + 1.5j, "A": 1j, "B": b, "P": 2 * b - 1j, "C": 6.46 + 3.38j}
    links = {"crank": "OA", "coupler": "ABP", "rocker": "QB", "tie": "PC", "lever": "DC"}
    study = linkage_of(joints, "OQD", settings={"input": "crank", "output": "rocker"}, **links)
    circuits, special = study.problem.tables(result := locuslab.solve(study, search=False))
    points = result.branches[0].at_lengths(np.linspace(0, result.branches[0].length, 4001))
    assert quantities(result)["transmission.angle"](points).min() == pytest.approx(2 * math.asin(1 / 2.8), abs=1e-4)
    assert {row.cells[4] for row in circuits.rows} == {"0.0° at C"}
    assert sorted(row.cells[1] for row in special.rows) == ["Dead point"] * 2 + ["Output limit"] * 4


@pytest.mark.parametrize(
    ("name", "least", "most"), [("hoecken", 44, 46.5), ("jansen", 40, 70), ("scotch-yoke", 0, 1e3)]
)
def test_a_straight_stretch_is_as_straight_as_it_says(name, least, most):
    study = locuslab.load(name)
    branch, joint = locuslab.solve(study, search=False).branches[0], study.problem.traced(study.settings)[0]
    found = straightest(branch, joint, 0.005)
    path = branch.at_lengths(np.linspace(*found.arcs, 3000) % branch.length)[f"joints.{joint}"] @ (1, 1j)
    along = (path - path[0]) / (path[-1] - path[0])
    assert np.ptp(along.imag) <= 0.00501
    assert least < abs(path[-1] - path[0]) == pytest.approx(found.length)
    assert found.length < most


def test_no_longer_stretch_is_as_straight():
    branch = locuslab.solve(locuslab.load("drag-link"), search=False).branches[0]
    path = np.tile(branch.at_lengths(np.linspace(0, branch.length, 1201)[:-1])["joints.P"] @ (1, 1j), 2)
    runs = (
        path[first : first + count + 1] - path[first] for first in range(0, 1200, 10) for count in range(20, 1200, 10)
    )
    longest = max(abs(run[-1]) for run in runs if np.ptp((run / run[-1]).imag) <= 0.02)
    assert straightest(branch, "P", 0.02).length == pytest.approx(longest)
