"""The quantities that users define: their values, derivatives, extremes, means, units and refusals."""

import csv
import io
import math
import pickle

import numpy as np
import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.formulas import with_names
from locuslab.formulas.functions import PRIMITIVES
from locuslab.gui.plots.contents import PlotContents
from locuslab.plugin import Added, CurveProblem, Plot, Renamed, Request, Variable, all_quantities
from locuslab.plugin.measures.measuring import Measures
from locuslab.plugin.problem.measure_views import all_tables
from locuslab.study.export import as_csv
from locuslab.study.presentation import present
from locuslab.study.report import report

RADIUS, ROD = 30.0, 100.0
ENGINE = {
    "type": "linkage",
    "length_unit": "mm",
    "input": "crank",
    "joints": {"O": [0, 0], "A": [RADIUS, 0], "B": [RADIUS + ROD, 0]},
    "links": {"ground": ["O"], "crank": ["O", "A"], "rod": ["A", "B"]},
    "slots": {"bore": {"joint": "B", "on": "ground", "angle": 0}},
}


def solved(measures, equation="x^2 + y^2 = 4", **more):
    table = {"type": "equations", "equations": [equation], "variables": {"x": [-3, 3], "y": [-3, 3]}}
    return locuslab.solve(Study.from_dict(table | {"measures": measures} | more))


def test_extremes_means_and_rms_on_a_circle():
    result = solved({"tilt": "3x + k*y", "kink": "abs(x - 1)", "square": "tilt^2"}, parameters={"k": 4})
    assert dict(result.measures.tilt) == pytest.approx({"min": -10, "max": 10, "mean": 0, "rms": 50**0.5}, abs=1e-10)
    assert (result.measures.square.mean, result.measures.square.max) == pytest.approx((50, 100), abs=1e-9)
    assert (result.measures.kink.min, result.measures.kink.max) == pytest.approx((0, 3), abs=1e-8)


def test_a_pole_has_no_bound_and_no_mean():
    result = solved({"slope": "diff(y, x)", "even": "1/(x - 1)^2", "slow": "log(abs(x - 1))", "part": "sqrt(x)"})
    found = result.to_dict()["measures"]
    assert found["slope"] == dict.fromkeys(("min", "max", "mean", "rms"))
    assert (found["even"]["min"], found["even"]["max"]) == (pytest.approx(1 / 9), None)
    assert (found["slow"]["min"], found["slow"]["max"]) == (None, pytest.approx(math.log(3)))
    assert (found["part"]["max"], found["part"]["mean"]) == (pytest.approx(2**0.5), None)
    assert "no bound" in report(result)


@pytest.mark.parametrize("name", [name for name in PRIMITIVES if name.isidentifier()])
def test_each_functions_first_and_second_derivative(name):
    inner = "1.5 + x/9" if name == "acosh" else "0.5 + x/9"
    formula = f"{name}({inner}, y^2/3)" if PRIMITIVES[name].operands == 2 else f"{name}({inner})*y"
    measures = {"f": f"{formula} + (2 + y)^(x/4)", "f1": "diff(f, x)", "f2": "diff(f1, x)"}
    result = solved(measures, "y = sin(x)/2")
    step = 1e-3
    points = result.branches[0].at_values("x", 0.7 + step * np.arange(-2, 3))
    at = {key: values[np.argsort(points["x"])] for key, values in result.measures_at(points).items()}
    assert at["f1"][2] == pytest.approx(at["f"] @ [1, -8, 0, 8, -1] / (12 * step), abs=1e-8)
    assert at["f2"][2] == pytest.approx(at["f"] @ [-1, 16, -30, 16, -1] / (12 * step**2), abs=1e-6)


def test_a_slider_crank_has_its_textbook_motion_with_units():
    measures = {"drop": "drawn(x(B)) - x(B)", "rate": "diff(drop, crank)", "bend": "diff(rate, crank)"}
    measures |= {"lean": "rod - drawn(rod)", "gap": "distance(O, B)", "work": "500drop/1000 [J] # at 500 N"}
    result = locuslab.solve(Study.from_dict(ENGINE | {"measures": measures}))
    found = result.measures
    assert (found.drop.min, found.drop.max, found.gap.min) == pytest.approx((0, 2 * RADIUS, ROD - RADIUS), abs=1e-9)
    assert found.bend.max == pytest.approx(RADIUS * (1 + RADIUS / ROD), rel=1e-10)
    assert found.lean.max == pytest.approx(math.asin(RADIUS / ROD), rel=1e-10)
    turn = np.linspace(0, math.tau, 2000, endpoint=False)
    drop = RADIUS + ROD - RADIUS * np.cos(turn) - np.sqrt(ROD**2 - (RADIUS * np.sin(turn)) ** 2)
    assert (found.drop.mean, found.drop.rms) == pytest.approx((drop.mean(), np.sqrt((drop**2).mean())), rel=1e-7)
    header = next(csv.reader(io.StringIO(as_csv(result))))
    assert header[-6:] == ["drop (mm)", "rate (mm/rad)", "bend (mm/rad^2)", "lean (deg)", "gap (mm)", "work (J)"]
    assert pickle.loads(pickle.dumps(result)).measures == found


def test_the_drawn_pose_stays_when_the_linkage_is_left_elsewhere():
    pose = {"crank": 90, "rod": -17.46, "bore": -34.6}
    result = locuslab.solve(Study.from_dict(ENGINE | {"measures": {"drop": "drawn(x(B)) - x(B)"}, "pose": pose}))
    assert (result.measures.drop.min, result.measures.drop.max) == pytest.approx((0, 2 * RADIUS), abs=1e-9)


def test_a_surface_pair_has_its_coordinates_in_every_form():
    sphere = {"parametric": ["2cos(u)*cos(v)", "2sin(u)*cos(v)", "2sin(v)"], "u": [0, "2pi"], "v": [-1.5, 1.5]}
    measures = {"radius": "hypot(x, y)", "curvature": "abs(diff(diff(y, x), x))/(1 + diff(y, x)^2)^1.5"}
    for a in ({"implicit": "x^2 + y^2 + z^2 - 4"}, sphere):
        b = {"shape": "plane", "size": 9, "position": [0, 0, 1]}
        result = locuslab.solve(Study.from_dict({"type": "surfaces", "a": a, "b": b, "measures": measures}))
        at = result.measures_at(result.branches[0].at_length(0.37))
        assert (result.measures.radius.mean, at["curvature"]) == pytest.approx((3**0.5, 3**-0.5))


def test_a_chain_has_points_and_each_sample_its_measures():
    measures = {"lift": "z(tip) - drawn(z(tip))", "speed": "diff(lift, t)", "turn": "pivot", "far": "distance(tip, o)"}
    points = [{"name": "tip", "body": "arm", "at": [0.5, 0, 0]}, {"name": "o", "body": "ground", "at": [0, 0, 0]}]
    study = Study.new("multibody").replace({"points": points, "drives.pivot": "7 + t", "measures": measures})
    result = locuslab.solve(study)
    for sample in result.samples[::10]:
        turn = 7 + sample.t
        expected = {"lift": -0.5 * math.sin(turn), "speed": -0.5 * math.cos(turn), "turn": turn, "far": 0.5}
        assert dict(sample.measures) == pytest.approx(expected)
    assert (result.measures.lift.min, result.measures.turn.mean) == pytest.approx((-0.5, 8))


@pytest.mark.parametrize("functions", [np, math], ids=["recorded", "by callback"])
def test_a_strangers_type_has_measures_of_its_variables_and_outputs(functions):

    class Wave(CurveProblem):
        name, variables = "wave", {"u": Variable(0, 3), "v": Variable(-2, 2)}

        def residuals(self, x, p):
            return [x.v - functions.sin(x.u)]

        def seeds(self, p):
            return [{"u": 1.0, "v": 0.8}]

        def outputs(self, x, p):
            return {"double": 2 * x.v, "tip": [x.u, x.v]}

    wave, p = Wave(), locuslab.plugin.Values({})
    formulas = ("bend", "diff(diff(double, u), x(tip))"), ("arc", "y(tip)")
    result = wave.solve(p, Request(search=False, measures=Measures.link(formulas, (), {}, wave.measurables(p))))
    assert result.to_dict()["measures"]["bend"]["min"] == pytest.approx(-2, abs=1e-4)
    assert [each.name for each in all_quantities(result)][-2:] == ["bend", "arc (measure)"]


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"a": "b + 1", "b": "x(Q)"}, "measures.b: there is no point 'Q'"),
        ({"a": "b", "b": "crnk"}, "measures.b: unknown name 'crnk'; did you mean 'crank'"),
        ({"a": "b", "b": "a"}, "defined by itself"),
        ({"a": "B"}, r"B is a point: write x\(B\)"),
        ({"a": "x(1 + 2)"}, "needs the name of a point"),
        ({"a": "z(B)"}, "has no z"),
        ({"a": "diff(crank, 2)"}, "changes along the curve"),
        ({"a": "diff(diff(diff(rod, crank), crank), crank)"}, "nested 2 deep"),
        ({"rod": "1"}, "also the name of a variable"),
        ({"two words": "1"}, "only letters"),
        ({"a": ["x"]}, "formula in quotes"),
    ],
)
def test_refusals(measures, message):
    with pytest.raises(StudyError, match=message):
        Study.from_dict(ENGINE | {"measures": measures})


def test_with_no_curve_a_measure_has_no_values():
    assert solved({"a": "x - drawn(x)"}, "x^2 + y^2 = -1").measures.a.max is None


@pytest.mark.parametrize("width", [1e-2, 1e-4])
def test_the_mean_of_a_narrow_peak(width):
    result = solved({"peak": "1/(w^2 + x^2)"}, "x^2 + y^2 = 1", parameters={"w": width})
    assert result.measures.peak.mean == pytest.approx(1 / (width * math.hypot(1, width)), rel=1e-6)


def test_the_mean_of_a_step_and_of_what_is_only_rounding():
    found = solved({"step": "heav(x - 1)", "nothing": "hypot(x, y) - 2"}).measures
    assert (found.step.mean, found.nothing.mean, found.nothing.rms) == pytest.approx((1 / 3, 0, 0), abs=1e-6)


def test_a_stated_unit_converts_the_formulas_own_and_otherwise_labels():
    measures = {"a": "rod [deg]", "b": "rod [rad]", "c": "x(B) [in]", "d": "rod*180/pi [deg]"}
    result = locuslab.solve(Study.from_dict(ENGINE | {"measures": measures}))
    lean = math.asin(RADIUS / ROD)
    rows = [(row.cells[1], row.cells[3]) for row in all_tables(result)[0].rows]
    expected = ("°", math.degrees(lean)), ("rad", lean), ("in", (RADIUS + ROD) / 25.4), ("°", math.degrees(lean))
    assert rows == [pytest.approx(each) for each in expected]
    assert all_quantities(result)[-2].read(result.branches[0]).max() == pytest.approx(expected[2][1], rel=1e-3)
    assert result != locuslab.solve(Study.from_dict(ENGINE | {"measures": measures | {"a": "crank"}}))


def test_a_new_name_is_followed_only_where_it_means_that_part():
    stated = {
        "parameters": {"B": 2},
        "definitions": {"far": "distance(O, B)"},
        "measures": {"a": "B*x(B) + far [B] # B"},
    }
    changes = {"joints.B": None, "joints.E": [130, 0], "links.rod": ["A", "E"], "slots.bore.joint": "E"}
    table = Study.from_dict(ENGINE | stated).replace(changes | {"measures": Renamed({"B": "E"}, points=True)}).to_dict()
    assert (table["measures"]["a"], table["definitions"]["far"]) == ("B*x(E) + far [B] # B", "distance(O, E)")
    assert with_names("1E-3*E + 2E", {"E": "Z"}, points=False) == "1E-3*Z + 2Z"


def on_a_line(formula, low, high):
    table = {"type": "equations", "equations": ["y = x"], "variables": {"x": [low, high], "y": [-99, 99]}}
    return locuslab.solve(Study.from_dict(table | {"measures": {"f": formula}}))


@pytest.mark.parametrize(
    ("formula", "ends", "expected"),
    [
        ("x/(1e-7 + x)", (1e-9, 1), {"min": 1 / 101}),
        ("1/x", (1e-9, 1), {"min": 1, "max": 1e9}),
        ("1/x", (0, 1), {"min": 1, "max": None, "mean": None}),
        ("(1 - x)^(1/7)", (0, 1), {"min": 0, "max": 1, "mean": 7 / 8}),
        ("(exp(x) - 1 - x)/x^2", (0, 1), {"max": math.e - 2}),
        ("exp(-x)", (0, 50), {"min": math.exp(-50)}),
        ("sin(5x) + 0.001/(x - 3.3)", (0, 10), {"min": None, "max": None, "mean": None}),
        ("x + 1e-6/(x - 3.3)^2", (0, 10), {"max": None}),
        ("1e-19/(x - 0.33)", (0, 1), {"min": None, "max": None}),
        ("1e-12*log(x)", (0, 1), {"min": None, "max": 0}),
        ("1/(x - 0.7)^3", (0, 3), {"min": None, "max": None}),
        ("mod(300x, 1)", (0, 1), {"min": 0, "max": 1}),
        ("tan(x)", (0, 3), {"min": None, "max": None}),
        ("1/(x - x)", (0, 1), {"max": None, "rms": None}),
        ("mod(x, 1)", (0, 10), {"min": 0, "max": 1, "mean": 0.5, "rms": 3**-0.5}),
        ("floor(x)", (0, 9.5), {"max": 9, "mean": 40.5 / 9.5}),
        ("3", (0, 1), {"min": 3, "max": 3, "mean": 3, "rms": 3}),
    ],
)
def test_poles_jumps_and_steep_ends(formula, ends, expected):
    found = on_a_line(formula, *ends).measures.f
    assert {key: found[key] for key in expected} == {
        key: each and pytest.approx(each, rel=1e-6, abs=0) for key, each in expected.items()
    }


def test_rounding_near_a_zero_over_zero_is_neither_a_pole_nor_an_extreme():
    assert on_a_line("(exp(x) - 1 - x)/x^2", 0, 1).measures.f.min == pytest.approx(0.5, abs=1e-4)
    found = solved({"flat": "diff(diff(y^2, x), x)", "cubic": "diff(diff(x^3, x), x)"}).measures
    assert (found.flat.min, found.flat.max, found.cubic.min, found.cubic.max) == pytest.approx(
        (-2, -2, -12, 12), abs=1e-4
    )
    rocker = locuslab.load("double-rocker").replace({"measures": {"bend": "diff(diff(x(A), input), input) + x(A)"}})
    parallelogram = locuslab.load("crank-rocker").replace(
        {"coupler": 40, "output": 12, "measures": {"bend": "diff(diff(output, input), input)"}}
    )
    for study in (rocker, parallelogram):
        bend = locuslab.solve(study).measures.bend
        assert (bend.min, bend.max) == pytest.approx((0, 0), abs=1e-4)


def readings(result, name, variable, values):
    """Return a measure at some values of a variable, as the cursor reads it and as an export does."""
    read, branch = next(each.read for each in all_quantities(result) if each.label == name), result.branches[0]
    one_by_one = [read(point) for value in values for point in branch.at_value(variable, value)]
    in_rows = np.concatenate([read(branch.at_values(variable, [value])) for value in values])
    assert in_rows == pytest.approx(one_by_one, rel=1e-5, nan_ok=True)
    return one_by_one


@pytest.mark.parametrize(("low", "high"), [(-1, 2), (0, 1), (-1, 0)])
def test_a_reading_at_a_zero_over_zero_is_the_limit(low, high):
    places = [x for x in (-1e-8, -1e-11, 0, 1e-11, 1e-8) if low <= x <= high]
    found = readings(on_a_line("(exp(x) - 1 - x)/x^2", low, high), "f", "x", places)
    assert found == pytest.approx([0.5] * len(places), abs=1e-6)


def test_a_wheel_rate_is_read_where_the_drive_turns_back():
    rate = "diff(55*(520 - distance(tower, seat))*motion_ratio, travel)"
    study = locuslab.load("double-wishbone").replace(
        {"drives.lower pivot": "11*sin(pi*t) deg", "measures.rate": Added(rate)}
    )
    found = readings(locuslab.solve(study), "rate", "t", [0.5 - 1e-8, 0.5, 1.5 - 1e-9, 1.5])
    # The same two poses, passed at a steady speed.
    steady = locuslab.solve(study.replace({"drives.lower pivot": "(12*t - 12) deg"}))
    bump, droop = readings(steady, "rate", "t", [23 / 12]) + readings(steady, "rate", "t", [1 / 12])
    assert found == pytest.approx([bump, bump, droop, droop], rel=1e-6)
    dwelling = locuslab.solve(study.replace({"drives.lower pivot": {"to": 11, "start": 0.5, "end": 1.5}}))
    found = readings(dwelling, "rate", "t", [1.5 - 1e-8, 1.5, 1.8])
    assert found == pytest.approx([bump, bump, math.nan], rel=1e-5, nan_ok=True)


@pytest.mark.parametrize(
    ("formula", "place", "value"),
    [
        ("1/x^2", 1e-9, 1e18),
        ("1/x", -1e-7, -1e7),
        ("1000 + x/abs(x)", 1e-8, 1001),
        ("1 + 1e-14/(x^2 + 1e-14)", 0, 2),
        ("1000 + log(abs(x))", 1e-9, 1000 + math.log(1e-9)),
        ("1 + 1e-6/x", 4e-10, 2501),
        ("100 + 1e-7/x^2", 1e-9, 1e11),
        ("1000 + abs(x)/x", 0, math.nan),
        ("(1 - cos(x))/x^3", 1e-9, math.nan),
        ("sqrt(x)^2/x", -1e-5, math.nan),
    ],
)
def test_a_pole_a_jump_and_a_narrow_peak_are_not_smoothed_away(formula, place, value):
    assert readings(on_a_line(formula, -1, 2), "f", "x", [place]) == pytest.approx([value], rel=1e-5, nan_ok=True)


@pytest.mark.parametrize(
    ("formula", "function", "breaks"), [("sin(20x)", lambda x: np.sin(20 * x), 0), ("mod(x, 1)", lambda x: x % 1, 9)]
)
def test_a_measures_line_is_true_between_its_points_and_broken_at_its_jumps(formula, function, breaks):
    result = on_a_line(formula, 0.01, 9.9)
    shown = present(Study.new("equations"), result)
    drawn = PlotContents(shown, Plot("x", ("f",)), None).traces[0].line
    x, y = ((each[1:] + each[:-1]) / 2 for each in (drawn.x, drawn.y))
    assert np.isnan(drawn.y).sum() == breaks
    assert np.nanmax(np.abs(y - function(x))) < 0.01


PUSHED = ENGINE | {"speed": 0, "loads": {"gas": {"joint": "B", "force": [-1000, 0]}}}


def test_a_measure_may_name_a_linkages_forces_and_angles():
    measures = {"lever": "crank_effort/1000", "pin": "B_force [kN]", "lean": "pi/2 - transmission_angle"}
    result = locuslab.solve(Study.from_dict(PUSHED | {"output": "bore", "measures": measures}))
    lean, branch = math.asin(RADIUS / ROD), result.branches[0]
    assert (result.measures.pin.min, result.measures.pin.max) == pytest.approx((1000, 1000 / math.cos(lean)))
    assert result.measures.lean.max == pytest.approx(lean)
    assert all_tables(result)[0].rows[1].cells[1:3] == ("kN", pytest.approx(1))
    crank, rod = branch["crank"], branch["rod"]
    by_virtual_work = -RADIUS / 1000 * np.sin(crank - rod) / np.cos(rod)
    assert result.measures_at(branch)["lever"] == pytest.approx(by_virtual_work, abs=1e-12)
    assert result.measures_at(branch.point(3))["lever"] == pytest.approx(by_virtual_work[3])
    assert pickle.loads(pickle.dumps(result)).measures.pin.max == result.measures.pin.max


def test_a_springs_force_is_carried_to_the_wheel_of_a_chain():
    squeeze = "55*(520 - distance(tower, seat))"
    measures = {"wheel": "coil_push*motion_ratio", "by_hand": f"{squeeze}*motion_ratio"}
    table = locuslab.load("double-wishbone").to_dict()
    table["springs"][0]["damping"] = 0
    study = Study.from_dict(table | {"measures": table["measures"] | measures})
    found, again = locuslab.solve(study), locuslab.solve(study)
    assert dict(found.measures.wheel) == pytest.approx(dict(found.measures.by_hand), rel=1e-6)
    assert again.measures.wheel.max == found.measures.wheel.max


def test_a_force_that_is_not_determined_gives_no_number():
    table = locuslab.load("boom").to_dict()
    result = locuslab.solve(Study.from_dict(table | {"measures": {"a": "rear_a_force"}}))
    assert result.measures.a.max is None
    assert all_tables(result)[0].note.endswith("does not determine rear_a_force.")


def test_the_slope_of_a_force_is_that_of_its_formula():
    measures = {"slope": "diff(crank_effort, crank)", "by_hand": "diff(diff(x(B), crank), crank)"}
    result = locuslab.solve(Study.from_dict(PUSHED | {"measures": measures}))
    along, at_one = result.measures_at(result.branches[0]), result.measures_at(result.branches[0].point(3))
    assert along["slope"] == pytest.approx(along["by_hand"], abs=2e-5 * RADIUS)
    assert at_one["slope"] == pytest.approx(at_one["by_hand"], rel=2e-5)
    assert dict(result.measures.slope) == pytest.approx(dict(result.measures.by_hand), abs=2e-5 * RADIUS)


def test_a_wheel_rate_is_the_slope_of_the_wheels_force():
    by_hand = "diff(55*(520 - distance(tower, seat))*motion_ratio, travel)"
    measures = {"rate": "diff(coil_push*motion_ratio, travel)", "by_hand": by_hand}
    table = locuslab.load("double-wishbone").to_dict()
    table["springs"][0]["damping"] = 0
    result = locuslab.solve(Study.from_dict(table | {"measures": table["measures"] | measures}))
    found = result.measures_at(result.branches[0].at_values("t", [0, 0.1, 0.4, 0.9]))
    assert found["rate"] == pytest.approx(found["by_hand"], rel=1e-5)
    plotted = result.measures_at(result._measured_curves.line(result.branches[0]))
    assert plotted["rate"] == pytest.approx(plotted["by_hand"], rel=5e-3)  # also where the wheel turns back


def test_a_jump_in_a_force_is_no_steep_slope():
    loads = {"gas": {"joint": "B", "force": ["-1000*sign(x(B) - 110)", 0]}}
    result = locuslab.solve(Study.from_dict(PUSHED | {"loads": loads, "measures": {"a": "diff(crank_effort, crank)"}}))
    assert result.measures.a.min == pytest.approx(-RADIUS * (1 + RADIUS / ROD), rel=2e-5)
    assert result.measures.a.max < RADIUS


@pytest.mark.parametrize(
    "formula", ["diff(diff(2*B_force, crank), rod)", "drawn(diff(crank, B_force))", "drawn(B_force)"]
)
def test_a_force_has_no_second_derivative_and_no_drawn_value(formula):
    with pytest.raises(StudyError, match="B_force is worked out after solving, so"):
        Study.from_dict(PUSHED | {"measures": {"a": formula}})


def test_a_load_cannot_name_a_force():
    with pytest.raises(StudyError, match="B_force"):
        Study.from_dict(PUSHED | {"loads": {"gas": {"joint": "B", "force": ["B_force", 0]}}})


def test_a_studys_own_name_hides_a_quantity():
    stated = {"parameters": {"B_force": 2}, "measures": {"crank_effort": "B_force", "twice": "2*crank_effort"}}
    assert locuslab.solve(Study.from_dict(PUSHED | stated)).measures.twice.max == 4


def test_a_force_follows_the_new_name_of_its_part():
    study = Study.from_dict(PUSHED | {"measures": {"a": "A_force*x(A) + B_force"}})
    changes = {"joints.A": None, "joints.E": [RADIUS, 0], "links.crank": ["O", "E"], "links.rod": ["E", "B"]}
    renamed = study.replace(changes | {"measures": Renamed({"A": "E"}, points=True)})
    assert renamed.to_dict()["measures"] == {"a": "E_force*x(E) + B_force"}
    chain = locuslab.load("double-wishbone").replace({"measures": {"a": "coil_push"}})
    changes = chain.problem.renamed(chain.to_dict(), "springs", "coil", "main spring")
    assert chain.replace({"springs.0.name": "main spring", **changes}).to_dict()["measures"] == {
        "a": "main_spring_push"
    }


def test_the_square_of_a_torque_has_no_unit_that_could_be_misread():
    result = locuslab.solve(Study.from_dict(PUSHED | {"measures": {"a": "crank_effort^2", "b": "crank_effort"}}))
    assert [row.cells[1] for row in all_tables(result)[0].rows] == ["", "N m"]


@pytest.mark.parametrize("name", ["crank-rocker", "hood", "engine", "geared-five-bar", "double-wishbone", "geared-arm"])
def test_each_quantity_that_is_offered_is_the_one_that_is_plotted(name):
    study = locuslab.load(name)
    offered = study.problem.measurables(study.settings).spelt().quantities
    result = locuslab.solve(study.replace({"measures": {f"m_{key}": key for key in offered}}), search=False)
    plotted, branch = {each.name: each for each in result.problem.quantities(result)}, result.branches[0]
    values = result.measures_at(branch)
    for key, (source, unit, _) in offered.items():
        assert unit == plotted[source].unit
        assert values[f"m_{key}"] == pytest.approx(plotted[source].read(branch), nan_ok=True)
