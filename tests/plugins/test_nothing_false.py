"""Studies that are easy to get wrong: narrow features, cancelling constants, multiple roots, vast ranges and seams."""

import math
from collections import Counter

import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from support.samples import answer, cases, study_of

SQUARE = {"x": [-2, 2], "y": [-2, 2]}


def solve(*equations, effort=1, parameters=None, **variables):
    study = study_of(
        type="equations", equations=list(equations), variables=variables or SQUARE, parameters=parameters or {}
    )
    return locuslab.solve(study, effort=effort)


def kinds(result):
    return Counter(special.kind for special in result.special_points)


def folds(result, variable):
    return sorted(special.point[variable] for special in result.special_points if special.variable == variable)


def length(result):
    return sum(branch.length for branch in result.branches)


@pytest.mark.parametrize("case", cases("faults"), ids=lambda case: case.stem)
def test_known_answers(case):
    known = answer(case)
    result = locuslab.solve(locuslab.load(case), search=known.get("search", True))
    assert not result.degenerate
    assert result.coverage != known.get("coverage_not")
    assert len(result.branches) == known.get("branches", len(result.branches))
    if "loops" in known:
        assert sum(branch.closed for branch in result.branches) == known["loops"]
    if "length" in known:
        assert length(result) == pytest.approx(known["length"], rel=known.get("rtol", 1e-6))
    for kind, count in known.get("counts", {}).items():
        assert kinds(result)[kind] == count
    if "isolated" in known:
        found = sorted(special.point.place.round(3).tolist() for special in result.special_points)
        assert np.ravel(found) == pytest.approx(np.ravel(sorted(known["isolated"])), abs=1e-3)
    for name, values in known.get("folds", {}).items():
        if isinstance(values, int):
            assert len(folds(result, name)) == values
        else:
            assert folds(result, name) == pytest.approx(sorted(values), rel=1e-7)
    for name, span in known.get("first_branch_spans", {}).items():
        assert [result.branches[0][name].min(), result.branches[0][name].max()] == pytest.approx(span, abs=0.01)
    for branch in result.branches:
        for name, span in result.ranges.items():
            assert span.periodic or span.low <= branch[name].min() <= branch[name].max() <= span.high


@pytest.mark.parametrize(
    ("zero", "parameters"),
    [
        ("0.3 - 0.1 - 0.2", {}),
        ("2 - sqrt(2)^2", {}),
        ("-sin(pi)", {}),
        ("1/3*3 - 1 + 1/49*49 - 1", {}),
        ("k", {"k": "0.3 - 0.1 - 0.2"}),
        ("c", {"a": 0.3, "b": "a - 0.1", "c": "b - 0.2"}),
    ],
)
def test_a_zero_that_floats_make_negative_does_not_prove_a_point_away(zero, parameters):
    result = solve(f"x^2 + y^2 = {zero}", parameters=parameters)
    assert (kinds(result), result.coverage) == ({"isolated": 1}, "partial")


def test_a_number_that_rounds_to_a_whole_one_is_not_taken_as_exact():
    assert solve("x^2 + y^2 + 1 - 1.00000000000000001").coverage == "partial"


def test_parameters_that_each_use_the_last_two_are_enclosed_once_each():
    chain = {"p0": 0.1, "p1": 0.1} | {f"p{k}": f"(p{k - 1} + p{k - 2})/2" for k in range(2, 80)}
    result = solve("x^2 + y^2 = p79", parameters=chain)
    assert (length(result), result.coverage) == (pytest.approx(math.tau * 0.1**0.5), "proved")


@pytest.mark.parametrize(
    "equation", ["(y - x)*exp(1000*x)", "y*e^(-900*x) = x*e^(-900*x)", "(y - x)/cosh(900*x)", "(y - x)*10^(400*y)"]
)
def test_an_exponential_factor_neither_feigns_nor_hides_solutions(equation):
    result = solve(equation)
    assert (length(result), result.coverage) == (pytest.approx(4 * 2**0.5), "proved")


def test_an_exponential_alone_has_no_zeros():
    assert solve("exp(-1000*x^2)").summary == "There is no solution in the region, as is proved"


def test_underflow_that_cannot_be_factored_out_is_named():
    result = solve("exp(-1000*x^2) = exp(-1000*y^2)")
    assert not result.degenerate
    assert any("too small for floating point" in warning for warning in result.warnings)
    for branch in result.branches:
        assert np.abs(branch["x"]) == pytest.approx(np.abs(branch["y"]), abs=1e-9)


@pytest.mark.parametrize("equation", ["y = x/x", "y = x*x/x", "y = 1 + 0/x", "y = tan(x) - tan(x)", "y = x^-1*x"])
def test_a_cancelled_division_keeps_its_pole(equation):
    result = solve(equation)
    assert result.coverage == "partial"
    assert "a pole" in result.warnings[0]


def test_a_branch_that_lies_wholly_in_a_cancelled_pole_does_not_exist():
    assert not solve("x*x/x").branches


@pytest.mark.parametrize(
    "equations",
    [
        ["y = x + 0/(0.1 + 0.2 - 0.3)"],
        ["y = x + sqrt(0.1 + 0.2 - 0.3 - 1e-17)"],
        ["x^2 + y^2 = 1 + 1e13*(0.1 + 0.2 - 0.3)"],
        ["0^(x + 3)*(y - 5)"],
        ["y = x^2", "y = x^2 + 1e-10*x"],
        ["x^2 + y^2 = 1", "x^2 + y^2 = 1 + 1e-12"],
        ["y = 0.3*x", "y = 0.3*x + exp(-((x - 0.77)/0.001)^2)"],
    ],
)
def test_a_curve_that_hangs_on_rounding_is_not_proved(equations):
    result = solve(*equations, effort=0.05)
    assert result.coverage == "partial"
    assert result.warnings


def test_two_simple_roots_that_are_close_together_are_both_proved():
    result = solve("y = x", "y = x + (x - 0.3)^2 - 1e-10")
    assert sorted(special.point["x"] for special in result.special_points) == pytest.approx(
        [0.29999, 0.30001], abs=1e-9
    )
    assert result.coverage == "proved"


def test_two_branches_that_reach_a_wall_side_by_side_are_not_joined():
    result = solve("r*x^4/(1 + x^4) - x", x=[0, 1e6], r=[0, 1e6])
    assert (len(result.branches), result.components, result.coverage) == (2, 2, "proved")
    assert kinds(result) == {"boundary": 4, "fold": 1}


def test_a_crossing_in_vast_ranges_is_located_at_its_own_scale():
    result = solve("b*(1e6 - I)*I - 0.1*I", I=[0, 1e6], b=[0, 1e-3])
    [crossing] = [special.point for special in result.special_points if special.kind == "crossing"]
    assert crossing["b"] == pytest.approx(1e-7, rel=1e-9)
    assert not result.warnings


@pytest.mark.parametrize(
    ("equation", "ranges", "expected"),
    [
        ("y*exp(x/(1 + 0.025*x)) = x", ([0, 1e4], [0, 1]), np.roots([0.025**2, 0.05 - 1, 1])),
        ("y = x^3 - x", ([-1e4, 1e4], [-1e12, 1e12]), [-(3**-0.5), 3**-0.5]),
        ("y = x^3 - 3e-10*x", ([-1, 1], [-1, 1]), [-1e-5, 1e-5]),
    ],
)
def test_folds_that_are_faint_beside_the_ranges_are_found(equation, ranges, expected):
    result = solve(equation, x=ranges[0], y=ranges[1])
    found = sorted(special.point["x"] for special in result.special_points if special.variable == "y")
    assert found == pytest.approx(sorted(expected), rel=1e-6)


@pytest.mark.parametrize(
    ("equation", "x", "y"),
    [
        ("y = (x - 1)*(x - 3)", [0, 1e7], [0, 1e14]),
        ("y = (x - 0.3)^2 - 1e-10", [-1, 1], [0, 1]),
        ("y = (x - 0.3)^2 - 1e-13", [-1, 1], [0, 1]),
    ],
)
def test_a_curve_that_dips_just_below_zero_is_cut_there(equation, x, y):
    result = solve(equation, x=x, y=y)
    assert (len(result.branches), kinds(result)) == (2, {"boundary": 4})


@pytest.mark.parametrize(
    ("equation", "y"), [("x^3/((1 - x)^2*(2 + x)) = 1e9*exp(-68000/y)", [300, 5000]), ("x*y^3 = 2.8e-39", [0, 1])]
)
def test_a_minute_equilibrium_constant_makes_no_branch_along_a_wall(equation, y):
    result = solve(equation, x=[0, 1], y=y)
    assert (len(result.branches), kinds(result)) == (1, {"boundary": 2})


def test_the_table_gives_a_minute_fold_its_own_digits():
    result = solve("y*exp(x/(1 + 0.025*x)) = x", x=[0, 1e4], y=[0, 1])
    rows = result.problem.tables(result)[1].rows
    assert min(row.cells[-1] for row in rows if row.cells[1] == "Fold in y") == pytest.approx(
        1.801e-14, rel=1e-3, abs=0
    )


def test_a_trivial_branch_goes_on_to_a_wall_that_is_just_behind_its_crossing():
    result = solve("(r - 1)*x - x^3", x=[-2, 2], r=[0, 1e5])
    assert max(branch.length for branch in result.branches) == pytest.approx(1e5, rel=1e-9)
    assert not result.warnings


def test_without_the_search_a_circle_still_reaches_a_sphere_s_poles():
    sphere = {"parametric": ["sin(v)*cos(u)", "sin(v)*sin(u)", "cos(v)"], "u": [0, "2*pi"], "v": [0, "pi"]}
    study = study_of(type="surfaces", a=sphere, b={"shape": "plane", "size": 20, "rotation": [90, 0, 0]})
    result = locuslab.solve(study, search=False)
    assert not result.warnings
    assert length(result) / math.pi == pytest.approx(round(length(result) / math.pi), abs=1e-7)


def test_exact_points_can_be_had_many_decades_below_a_range():
    result = solve("H + B = 1e-14/H", H=[0, 1], B=[0, 0.2])
    [branch] = result.branches
    assert branch.at_value("B", 0.1)[0]["H"] == pytest.approx(1e-13, rel=1e-9)
    assert branch.at_value("H", 2e-13)[0]["B"] == pytest.approx(0.05, rel=1e-9)


@pytest.mark.parametrize("search", [False, True])
def test_two_branch_points_within_one_step_are_both_found(search):
    equations = ["u*(r - 1 - u)", "v*(r - 1.0007 - v)"]
    variables, start = {"u": [-2, 2], "v": [-2, 2], "r": [0, 2]}, {"u": 0, "v": 0, "r": 0.1}
    result = locuslab.solve(study_of(type="equations", equations=equations, variables=variables, start=start), search)
    assert sorted(point["r"] for point in result.branches[0].crossings()) == pytest.approx([1, 1.0007], abs=1e-5)


def test_a_branch_that_ends_on_one_along_a_domain_s_edge_meets_it_once():
    result = solve("r*sqrt(x) - x", x=[0, 5], r=[0, 2])
    assert (len(result.branches), result.components, kinds(result)["crossing"]) == (2, 1, 1)
    assert not any(branch.tangential for branch in result.branches)


def test_rounding_in_a_long_sum_does_not_break_its_line_up():
    result = solve("y-x" + "+x" * 4000 + "-4000*x")
    assert (len(result.branches), length(result)) == (1, pytest.approx(4 * 2**0.5))


def test_a_lobe_that_does_not_repeat_is_refused_for_an_angle():
    with pytest.raises(StudyError, match="does not repeat"):
        solve("y = exp(-2000*(a - 2.7)^2)", a="angle", y=[-2, 2])


def test_a_search_that_proved_little_says_so():
    result = solve("(x^2 + y^2 - 1)*(x^2 + y^2 - 1.0001)", effort=0.001)
    assert result.summary.endswith("; other branches are not ruled out")
    assert "ran out of budget" in result.warnings[-1]


def test_a_simple_crossing_needs_no_warning_but_a_cusp_has_one():
    assert not solve("x*y").warnings
    assert "fine detail" in solve("y^2 = x^3").warnings[0]


def test_a_jaw_on_two_rails_has_its_drawn_circuit_first_with_the_search_too():
    [case] = [case for case in cases("faults") if case.stem == "gripper_one_jaw"]
    result = locuslab.solve(locuslab.load(case), effort=0.1)
    drawn = result.branches[0]
    assert np.ptp(drawn["plate"]) < 1e-5
    assert drawn.at_length(drawn.seed_arc)["push"] == pytest.approx(0, abs=1e-7)
    assert result.mobility == 1


def parametric(formulas, v, **other):
    return locuslab.solve(study_of(type="surfaces", a={"parametric": formulas, "u": [0, "2*pi"], "v": v}, b=other))


def test_a_loop_across_a_moebius_strip_s_seam_is_whole():
    strip = ["(2 + v*cos(u/2))*cos(u)", "(2 + v*cos(u/2))*sin(u)", "v*sin(u/2)"]
    result = parametric(strip, [-0.5, 0.5], shape="sphere", radius=0.3, position=[2, 0, 0.1])
    assert ([branch.closed for branch in result.branches], result.coverage) == ([True], "proved")
    assert not result.special_points


def test_a_section_of_a_klein_bottle_closes_across_its_reversing_seam():
    radius = "(3 + cos(u/2)*sin(v) - sin(u/2)*sin(2*v))"
    bottle = [f"{radius}*cos(u)", f"{radius}*sin(u)", "sin(u/2)*sin(v) + cos(u/2)*sin(2*v)"]
    result = parametric(bottle, [0, "2*pi"], shape="plane", size=12, position=[0, 0, 0.3])
    assert all(branch.closed for branch in result.branches)
    assert (result.ranges["u"].periodic, result.ranges["v"].periodic, result.coverage) == (False, True, "proved")


def test_a_surface_with_a_pole_is_sought_as_far_as_the_other_reaches():
    spike = {"parametric": ["u", "v", "1/(u^2 + v^2)"], "u": [-1, 1], "v": [-1, 1]}
    result = locuslab.solve(
        study_of(type="surfaces", a=spike, b={"shape": "plane", "size": 4, "position": [0, 0, 1e4]})
    )
    assert length(result) == pytest.approx(math.tau * 0.01)
