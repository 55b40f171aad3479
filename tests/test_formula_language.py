"""Definitions, the further functions, juxtaposition, comments and units."""

import math
import pickle

import numpy as np
import pytest
from scipy import special

import locuslab
from locuslab import Study, StudyError
from locuslab.formulas import Expression, parse

X = np.array([-2.5, -0.3, 0.2, 0.9, 3.0])


def value(text, x=0.0, **definitions):
    return Expression.bind(parse(text, False, tuple(definitions.items())), ["x"], {})(x)


def curve(equation, x=(-2, 2), y=(-3, 3), **more):
    table = {"type": "equations", "equations": [equation], "variables": {"x": list(x), "y": list(y)}}
    return Study.from_dict(table | more)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log10(abs(x)) + log2(abs(x))", np.log10(abs(X)) + np.log2(abs(X))),
        ("log1p(x^2) + expm1(x)", np.log1p(X**2) + np.expm1(X)),
        ("exprel(100x)", special.exprel(100 * X)),
        ("exprel(x*1e-12) + exprel(0) + exprel(-1e7)", 2 + X * 5e-13 + 1e-7),
        ("cbrt(x) + pow(x, 3)", np.cbrt(X) + X**3),
        ("sign(x) + 2heav(x) + 4heav(0)", np.sign(X) + 2 * (X > 0) + 4),
        ("floor(x) + 10ceil(x) + 100mod(x, 2)", np.floor(X) + 10 * np.ceil(X) + 100 * (X % 2)),
        ("erf(x)", special.erf(X)),
        ("sec(x) + 2csc(x) + 3cot(x) + 4sech(x)", 1 / np.cos(X) + 2 / np.sin(X) + 3 / np.tan(X) + 4 / np.cosh(X)),
        ("asinh(x) + acosh(4 + x) + atanh(x/4)", np.arcsinh(X) + np.arccosh(4 + X) + np.arctanh(X / 4)),
        ("smoothstep(x)", [0, 0, 0.104, 0.972, 1]),
        ("smoothstep(2, 4, x)", [0, 0, 0, 0, 0.5]),
        ("if(x > 0, sqrt(x), if(x <= -1, log(-x), 7))", [math.log(2.5), 7, *np.sqrt(X[2:])]),
        ("2x^2 - 3(x + 1) + 2 pi*x²", 2 * X**2 - 3 * (X + 1) + 2 * math.pi * X**2),
        ("x # the first part\n + 1 # and (the second", X + 1),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_values(text, expected):
    assert value(text, X) == pytest.approx(np.array(expected), rel=1e-13)


def test_a_choice_by_an_undefined_comparison_is_undefined():
    assert math.isnan(value("if(sqrt(x) < 1, 1, 2)", -1.0))


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("1/2x", "ambiguous", "2x"),
        ("e^2x", "ambiguous", "2x"),
        ("x + if(x, 1, 2)", "needs a comparison", "if"),
        ("if(x < 1, 2)", "two values", "if"),
        ("x < 1", "goes in if", "<"),
        ("1 + mod(x)", "two arguments, not 1", "mod"),
        ("1 + diff(x, x)", "only a measure", "diff"),
        ("x*(1 + qq) + r", "unknown name 'qq'", "qq"),
        ("2 + outer", "unknown name 'q' in inner", "outer"),
        ("1 + loop", "loop → loop", "loop"),
        ("1 + (x", "never closed", "("),
    ],
)
def test_a_refusal_says_where(text, cause, marked):
    with pytest.raises(StudyError, match=cause) as caught:
        value(text, outer="2inner", inner="q + 1", loop="loop + 1")
    assert text[slice(*caught.value.span)] == marked


def test_every_unknown_name_is_listed():
    with pytest.raises(StudyError) as caught:
        curve("y = a*x^2 + b*x + c")
    assert caught.value.unknown == ("a", "b", "c")


def test_definitions_come_in_any_order_and_serve_parameters_numbers_and_equations():
    definitions = {"bump": "gate(x - middle)", "gate(v)": "k/(1 + v^2)", "middle": "k/4", "half(x)": "x/2"}
    study = curve("y = bump", (-2, "4half(k)"), definitions=definitions, parameters={"k": "half(j)", "j": 4})
    for each in (study, pickle.loads(pickle.dumps(study))):
        result = locuslab.solve(each)
        [top] = result.branches[0].folds("y")
        assert (top["x"], top["y"], result.ranges["x"].high, result.coverage) == pytest.approx((0.5, 2, 4, "proved"))
    changed = locuslab.solve(study.replace({"definitions.middle": "1"}))
    assert changed.branches[0].folds("y")[0]["x"] == pytest.approx(1)


def test_a_definition_that_is_used_twice_at_each_of_many_levels_stays_small():
    definitions = {f"d{k}": f"d{k - 1} + d{k - 1}" for k in range(1, 60)}
    assert value("d59", 1.0, d0="x", **definitions) == 2**59


@pytest.mark.parametrize(
    ("definitions", "message"),
    [
        ({"a": "b", "b": "1 +"}, "definitions.b: the formula ends too soon"),
        ({"a": "b", "b": "a"}, "defined by itself"),
        ({"sin(v)": "v"}, "already has a meaning"),
        ({"f(v, v)": "v"}, "same argument twice"),
        ({"2f": "1"}, "named like rate"),
        ({"x": "1"}, "cannot also be a definition"),
        ({"k": "1"}, "also the name of a definition"),
        ({"f(v)": "v", "f": "1"}, "defined twice"),
        ({"f0(v)": "v^2"} | {f"f{k}(v)": f"f{k - 1}(f{k - 1}(v))" for k in range(1, 30)}, "50,000 operations"),
    ],
)
def test_bad_definitions(definitions, message):
    with pytest.raises(StudyError, match=message):
        curve("y = x", definitions=definitions, parameters={"k": 1})


def test_a_studys_own_names_keep_their_meaning():
    study = curve("y = sign*floor(mod) + erf(x)", parameters={"sign": 2, "mod": 1.5}, definitions={"erf(v)": "0*v"})
    assert locuslab.solve(study).branches[0]["y"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("formula", "function"),
    [("erf(3x)", lambda x: special.erf(3 * x)), ("exprel(x)/2", lambda x: special.exprel(x) / 2)],
)
def test_smooth_functions_are_proved(formula, function):
    result = locuslab.solve(curve(f"y = {formula}"))
    [branch] = result.branches
    assert result.coverage == "proved"
    assert branch["y"] == pytest.approx(function(branch["x"]), abs=1e-10)


def test_a_step_is_never_drawn_as_a_line_and_never_called_proved():
    result = locuslab.solve(curve("y = floor(x)", (-1.5, 1.5)), effort=0.1)
    assert result.coverage != "proved"
    assert result.warnings
    assert sorted(np.median(branch["y"]).round(9) for branch in result.branches) == [-2, -1, 0, 1]
    assert all(np.ptp(branch["y"]) < 1e-9 for branch in result.branches)


def test_the_case_that_is_not_taken_may_be_undefined():
    result = locuslab.solve(curve("y = if(x > 0, x^2*sqrt(x)/4, 0)"), effort=0.1)
    assert result.fallback_reason is None
    assert np.ptp(np.concatenate([branch["x"] for branch in result.branches])) == pytest.approx(4)
    assert all(abs(box.ranges["x"]).max() < 0.1 for box in result.unresolved)


@pytest.mark.parametrize(
    ("path", "typed", "expected"),
    [
        ("ground", "2 in", 50.8),
        ("ground", "3/4in", 19.05),
        ("ground", "1.5e-2 metres", 15),
        ("ground", "4 mm", 4),
        ("ground", "1 1/2 in # as bought", 38.1),
        ("start", "pi/60 rad", 3),
        ("ground", "2 m", 6),  # the study's own parameter
        ("start", "0.5 rad", math.degrees(0.5)),
        ("speed", "2 rev/s", 120),
        ("slide_speed", "3.6 km/h", 1000),
    ],
)
def test_a_number_may_have_a_unit(path, typed, expected):
    study = Study.new("fourbar").replace({"length_unit": "mm", "parameters": {"m": 3}, path: typed})
    assert study.settings[path] == pytest.approx(expected)
    assert bool(study.warnings) == (typed == "2 m")


@pytest.mark.parametrize(
    ("unit", "typed", "cause"), [("mm", "2 kg", "cannot be converted to mm"), ("", "2 in", "needs a")]
)
def test_a_unit_that_cannot_be_converted_is_refused(unit, typed, cause):
    with pytest.raises(StudyError, match=cause):
        Study.new("fourbar").replace({"length_unit": unit, "ground": typed})
