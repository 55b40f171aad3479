"""Differential equations: stability, Hopf points, loci in two parameters, and how they are typed."""

import math
import pickle
import re

import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from locuslab.plugin import Curve, all_tables
from support.samples import answer, cases, study_of


def system(*equations, variables, **keys):
    return study_of(type="equations", equations=list(equations), variables=variables, **keys)


def of_kind(result, kind):
    return [each for each in result.special_points if each.kind == kind]


def unstable_at(result, name, value):
    """The counts at the points of the branches that are nearest to a value, on either side."""
    counts = []
    for branch in result.branches:
        for k in np.flatnonzero(np.diff(branch[name] < value)):
            assert branch.unstable[k] == branch.unstable[k + 1]
            counts.append(branch.unstable[k])
    return sorted(counts)


@pytest.mark.parametrize("case", cases("dynamics"), ids=lambda case: case.stem)
def test_stored_answers(case):
    want, result = answer(case), locuslab.solve(case)
    name, hopfs = want["parameter"], of_kind(result, "hopf")
    hopfs.sort(key=lambda each: each.values[name])
    assert np.ravel([(each.values[name], each.frequency) for each in hopfs]) == pytest.approx(
        np.ravel(want["hopf"]), rel=1e-8
    )
    assert [np.sign(each.lyapunov) for each in hopfs] == want["lyapunov_signs"]
    assert sorted(each.values[name] for each in of_kind(result, "fold")) == pytest.approx(sorted(want.get("folds", [])))
    for value, counts in want["unstable_at"]:
        assert unstable_at(result, name, value) == counts
    for kind, places in want.get("codimension_two", {}).items():
        found = sorted((each.values[name], each.values["k"]) for each in result.codimension_two if each.kind == kind)
        assert np.ravel(found) == pytest.approx(np.ravel(sorted(places)), rel=1e-8)


PLANE = {"mu": [-1, 1.3], "x": [-0.4, 0.5], "y": [-0.4, 0.5]}


def normal_form(cubic, **keys):
    growth = "(mu + a*(x^2 + y^2) - (x^2 + y^2)^2)"
    return system(f"x' = {growth}*x - 3y", f"y' = 3x + {growth}*y", variables=PLANE, parameters={"a": cubic}, **keys)


@pytest.mark.parametrize(("cubic", "word"), [(-0.7, "supercritical"), (0.4, "subcritical"), (0, "degenerate")])
def test_the_lyapunov_coefficient_of_the_normal_form(cubic, word):
    result = locuslab.solve(normal_form(cubic))
    [hopf] = of_kind(result, "hopf")
    assert (hopf.values["mu"], hopf.frequency, hopf.lyapunov) == pytest.approx((0, 3, 2 * cubic / 3), abs=1e-11)
    assert all_tables(result)[0].rows[0].cells[1] == f"Hopf, {word}"
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_the_bautin_point_of_the_normal_form():
    result = locuslab.solve(normal_form(-0.5, second={"name": "a", "range": [-1, 2]}))
    [locus], [point] = result.loci, result.codimension_two
    assert (locus.kind, locus.variables, point.kind) == ("hopf", ["mu", "x", "y", "a"], "bautin")
    assert list(point.values.values()) == pytest.approx([0, 0, 0, 0], abs=1e-8)


def test_a_bogdanov_takens_point_leads_to_a_hopf_locus_that_the_diagram_lacks():
    ranges = {"b1": [-1, 1], "x": [-2, 2], "y": [-1, 1]}
    second = {"name": "b2", "range": [-1, 1.2]}
    result = locuslab.solve(
        system("x' = y", "y' = b1 + b2*x + x^2 - x*y", variables=ranges, parameters={"b2": 0.8}, second=second)
    )
    assert not of_kind(result, "hopf")
    assert len(of_kind(result, "neutral-saddle")) == 1
    fold, hopf = (np.array(locus.points) for locus in result.loci)
    assert 4 * fold[:, 0] == pytest.approx(fold[:, 3] ** 2, abs=1e-10)
    assert np.abs(hopf[:, 0]).max() < 1e-10
    assert (hopf[:, 3].min(), hopf[:, 3].max()) == pytest.approx((-1, 0), abs=1e-9)
    assert [point.kind for point in result.codimension_two] == ["bogdanov-takens"]


def test_a_cusp_in_a_parameter_that_another_depends_on():
    keys = {"parameters": {"k": 1, "twice": "2*k"}, "second": {"name": "k", "range": [-1, 1.5]}}
    result = locuslab.solve(system("x' = r + (twice - 1)*x - x^3", variables={"r": [-2, 2], "x": [-2, 2]}, **keys))
    [cusp] = result.codimension_two
    assert (cusp.kind, cusp.values["k"]) == ("cusp", pytest.approx(0.5, abs=1e-10))


def test_a_branch_point_is_no_fold_locus():
    result = locuslab.solve(locuslab.load("lorenz").replace({"second": {"name": "sigma", "range": [5, 20]}}))
    assert {locus.kind for locus in result.loci} == {"hopf"}
    rho, sigma = np.array(result.loci[0].points)[:, [0, -1]].T
    assert rho == pytest.approx(sigma * (sigma + 8 / 3 + 3) / (sigma - 8 / 3 - 1), rel=1e-9)


def test_two_pairs_that_cross_together_are_found():
    equations = "x' = mu*x - y", "y' = x + mu*y", "u' = mu*u - v", "v' = u + mu*v"
    result = locuslab.solve(system(*equations, variables=PLANE | {"u": [-1, 1], "v": [-1, 1]}))
    [hopf] = of_kind(result, "hopf")
    assert math.isnan(hopf.lyapunov)
    assert unstable_at(result, "mu", 0.5) == [4]


def test_two_hopf_points_that_are_close_together_are_both_found():
    result = locuslab.solve(system("x' = (1e-8 - (mu - 0.3)^2)*x - y", "y' = x", variables=PLANE))
    assert sorted(each.values["mu"] for each in of_kind(result, "hopf")) == pytest.approx([0.2999, 0.3001], abs=1e-8)


def test_a_centre_is_not_drawn_as_stable():
    result = locuslab.solve(
        system("x' = x*(a - y)", "y' = y*(x - 1)", variables={"a": [1, 2], "x": [0.5, 2], "y": [0.5, 3]})
    )
    curves = [item for item in result.problem.scene(result).items if isinstance(item, Curve)]
    assert [(each.legend, each.dashed) for each in curves] == [("Neutral", True)]
    assert not of_kind(result, "hopf")


def test_the_diagram_changes_from_solid_to_dashed_at_the_hopf_points():
    result = locuslab.solve("hodgkin-huxley")
    scene = result.problem.scene(result)
    curves = [item for item in scene.items if isinstance(item, Curve)]
    assert list(scene.axes) == ["I", "V"]
    assert [each.dashed for each in curves] == [False, True, False]
    assert np.sort(curves[1].points[[0, -1], 0]) == pytest.approx([9.779338, 154.526334], abs=1e-4)
    assert result.coverage == "proved"


@pytest.mark.parametrize("left", ["x'", "x′", " x ' ", "dx/dt", "tau*x'", "tau x'", "(tau + 0)*dx/dt", "2*x'"])
def test_the_ways_to_write_a_rate(left):
    result = locuslab.solve(
        system(f"{left} = a - x  # note", variables={"a": [0, 1], "x": [0, 2]}, parameters={"tau": 2})
    )
    eigenvalue = next(each for each in result.problem.quantities(result) if each.name == "eigenvalue.1.real")
    assert eigenvalue.read(result.branches[0].point(0)) == (-0.5 if "tau" in left or "2" in left else -1)


def test_a_study_with_variables_named_dx_and_dt_keeps_its_meaning():
    result = locuslab.solve(system("dx/dt = 2", variables={"dx": [0, 9], "dt": [1, 2]}))
    assert result.branches[0]["dx"] == pytest.approx(2 * result.branches[0]["dt"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"equations.1": "x' = 1"}, "equation 1 gives the rate of x too"),
        ({"equations.1": "q' = 1"}, "'q' needs a range"),
        ({"equations.1": "beta' = 1"}, "'beta' is a parameter"),
        ({"equations.1": "x + y' = 1"}, "only a factor"),
        ({"equations.1": "y' = rh*x"}, "did you mean 'rho'"),
        ({"second": {"name": "rho", "range": [0, 1]}}, "unknown name 'rho'"),
        ({"second": {"name": "beta", "range": [1, 0]}}, "must rise"),
        ({"variables.rho": {"range": [0, 30], "scale": "log"}}, "needs a positive range"),
    ],
)
def test_bad_input_is_named(changes, words):
    with pytest.raises(StudyError, match=words):
        locuslab.load("lorenz").replace(changes)


def test_with_no_parameter_the_steady_states_are_classed():
    study = system("x' = y", "y' = x - x^3 - c*y", variables={"x": [-2, 2], "y": [-1, 1]}, parameters={"c": 0.3})
    result = locuslab.solve(study)
    assert result.summary.startswith("3 steady states")
    assert sorted(row.cells[0] for row in all_tables(result)[0].rows) == ["Saddle", "Stable focus", "Stable focus"]
    assert locuslab.solve(study.replace(all_tables(result)[1].rows[0].changes)).variables == ["x", "y", "c"]


def test_vary_exchanges_the_two_parameters_and_keeps_the_steady_state():
    study = locuslab.load("catalytic-oscillator").replace({"parameters.q5": "k/0.4"})
    result = locuslab.solve(study)
    [row] = [row for row in all_tables(result)[-1].rows if row.cells[0] == "k"]
    [point] = result.branches[0].at_value("q2", 0.9)
    varied = study.replace(row.changes_at(point))
    assert (varied.parameters["q2"], varied.settings.second.name) == (0.9, "q2")
    [same] = locuslab.solve(varied).branches[0].at_value("k", 0.4)
    assert same["x"] == pytest.approx(point["x"])


def test_a_logarithmic_variable_has_points_in_every_decade():
    decades = {"range": [1e-9, 1], "scale": "log"}
    result = locuslab.solve(system("x' = dose/(1e-6 + dose) - x", variables={"dose": decades, "x": [0, 1.1]}))
    [branch] = result.branches
    assert result.coverage == "proved"
    assert np.abs(np.diff(np.log10(branch["dose"]))).max() < 0.1
    assert branch["x"] == pytest.approx(branch["dose"] / (1e-6 + branch["dose"]), rel=1e-9)
    assert result.problem.scene(result).extent[:, 0] == pytest.approx([-9, 0])


@pytest.mark.parametrize(
    ("formula", "at", "limit"),
    [
        ("0.1(x + 40)/(1 - exp(-(x + 40)/10))", -40, 1),
        ("(2.5 - 0.1x)/(exp(2.5 - 0.1x) - 1)", 25, 1),
        ("0.01*(10 - x)/(exp((10 - x)/10) - 1)", 10, 0.1),
        ("(0.1x + 4)/(1 - exp(-(x + 40)/10))", -40, 1),
        ("k*(x - 3)/expm1((3 - x)/k)", 3, -4),
        ("x*(1 - 3exp(-k*x))/(1 - exp(-k*x))", 0, -1),
        ("(exp(2x) - 1)/x", 0, 2),
        ("sin(k*x)/x", 0, 2),
    ],
)
def test_a_removable_singularity_has_its_limit_and_is_proved(formula, at, limit):
    study = system(f"y = {formula}", variables={"x": [at - 0.7, at + 0.9], "y": [-20, 20]}, parameters={"k": 2})
    result = locuslab.solve(study)
    assert result.coverage == "proved"
    assert result.branches[0].at_value("x", at)[0]["y"] == pytest.approx(limit, rel=1e-13)
    beside = eval(re.sub(r"(?<!expm)(\d)([a-z(])", r"\1*\2", formula), vars(math) | {"x": at + 0.5, "k": 2})
    assert -study.settings.equations[0](at + 0.5, 0) == pytest.approx(beside, rel=1e-12)


def test_a_true_pole_stays_one():
    [equation] = system("y = (x + 1)/(1 - exp(-x))", variables={"x": [-1, 1], "y": [-9, 9]}).settings.equations
    assert not math.isfinite(equation(0.0, 0.0))


FITZHUGH = "v' = v - v^3/3 - w + I", "w' = eps*(v + a - b*w)"


def test_the_order_of_two_parameters_does_not_change_their_bautin_points():
    ranges, values = {"I": [0, 2], "eps": [0.01, 2]}, {"I": 0.8, "eps": 0.08}
    for first, second in (("I", "eps"), ("eps", "I")):
        study = system(
            *FITZHUGH,
            variables={"v": [-3, 3], "w": [-3, 3], first: ranges[first]},
            parameters={"a": 0.7, "b": 0.8, second: values[second]},
            second={"name": second, "range": ranges[second]},
        )
        found = [
            each["values"]["eps"]
            for each in locuslab.solve(study).to_dict()["codimension_two"]
            if each["kind"] == "bautin"
        ]
        assert found == pytest.approx([(2 * 0.8 - 1) / 0.8**2] * 2, abs=1e-6)


def test_a_rate_constant_is_not_proposed_down_to_zero():
    study = system(
        *FITZHUGH, variables={"v": [-3, 3], "w": [-3, 3], "I": [0, 2]}, parameters={"eps": 0.08, "a": 0.7, "b": 0.8}
    )
    rows = {row.cells[0]: row.changes for row in study.problem.tables(locuslab.solve(study))[-1].rows}
    assert study.replace(rows["eps"]).settings.variables.eps[0] > 0 == study.replace(rows["b"]).settings.variables.b[0]


@pytest.mark.parametrize("left", ["(1) + (2)*x'", "1 − 2*x'", "1 - 2*x'"])
def test_a_sum_before_a_rate_is_refused(left):
    with pytest.raises(StudyError, match="only a factor"):
        system(f"{left} = p - x", variables={"x": [-2, 2], "p": [-1, 1]})


def test_watching_a_state_hides_no_fold():
    assert (
        "1 fold" in locuslab.solve(system("x' = p - x^2", variables={"x": [-2, 2], "p": [-1, 1]}, watch=["x"])).summary
    )


def test_a_stiff_model_keeps_its_hopf_point():
    rates = "x' = p*x - y - x*(x^2 + y^2)", "y' = x + p*y - y*(x^2 + y^2)", "z' = -2e9*z"
    [hopf] = of_kind(locuslab.solve(system(*rates, variables={name: [-1, 1.1] for name in "xyzp"})), "hopf")
    assert hopf.point["p"] == pytest.approx(0, abs=1e-6)


def test_a_new_rate_names_all_that_it_lacks_and_unused_variables_are_named():
    with pytest.raises(StudyError) as caught:
        system(FITZHUGH[0], variables={"x": [-2, 2], "y": [-2, 2]})
    assert caught.value.unknown == ("v", "w", "I")
    study = system("v' = v - v^3/3 - w + 1", "w' = v + 1 - w", variables={name: [-3, 3] for name in "xyvw"})
    assert "No equation uses x and y" in " ".join(locuslab.solve(study).warnings)


def test_a_lone_state_is_led_from_an_unused_variable_to_its_diagram():
    study = system("x' = r - x^2", variables={"x": [-2, 2], "y": [-2, 2]}, parameters={"r": 1})
    result = locuslab.solve(study)
    assert "Click Vary" in result.warnings[0]
    assert not study.problem.commands[0].enabled(result)
    (row,) = next(table for table in all_tables(result) if table.title == "Vary").rows
    varied = study.replace(row.changes)
    assert ([*varied.settings.variables], dict(varied.parameters)) == (["x", "r"], {})
    assert not locuslab.solve(varied).warnings
    with pytest.raises(StudyError, match="only if a parameter varies"):
        locuslab.solve(study.replace({"variables.y": None}))
