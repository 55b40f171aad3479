import math
import random

import pytest

from locuslab import StudyError
from locuslab.formulas import Expression, decimal_points, parse


def value(text, **parameters):
    return Expression.bind(parse(text), (), parameters)()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*3 - 4/8", 6.5),
        ("-2^2", -4),
        ("2**-1", 0.5),
        ("2^3^2", 512),
        ("8/4/2 - 1 - 1", -1),
        ("ln(e) + log(exp(2))", 3),
        ("atan2(1, 1)*4", math.pi),
        ("max(1, 5, 3) + min(2, 1) + hypot(3, 4) + abs(-1)", 12),
        ("SIN(PI/2)", 1),
        ("3² − 2×π", 9 - 2 * math.pi),
        ("1e-3 + .5 + 2.", 2.501),
        ("+".join(["1"] * 4000), 4000),
        ("(" * 100 + "1" + ")" * 100, 1),
    ],
    ids=lambda text: str(text)[:20],
)
def test_values(text, expected):
    assert value(text) == pytest.approx(expected)


def test_a_study_may_define_e_and_its_names_keep_their_case():
    assert value("e + R - r", e=1, R=10, r=100) == -89


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2 +", "ends too soon"),
        ("(2)x", r"write \* to multiply"),
        ("(1 + 2", "never closed"),
        ("1,5", "decimals with a point"),
        ("sine(1)", "did you mean 'sin'"),
        ("sin", "is a function"),
        ("sin(1, 2)", "one argument"),
        ("radus", "did you mean 'radius'"),
        ("().__class__", "unexpected"),
        ("1e999", "too large"),
        ("(" * 101 + "1" + ")" * 101, "100 deep"),
        ("-" * 5000 + "1", "100 deep"),
        ("sin(" * 101 + "1" + ")" * 101, "100 deep"),
        ("1+" * 5000 + "1", "limit is 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, cause):
    with pytest.raises(StudyError, match=cause):
        value(text, radius=1)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("1,5", "1.5"), ("2,5*sin(0,5)", "2.5*sin(0.5)"), ("max(1,5)", "max(1,5)"), ("max((1,5),2)", "max((1.5),2)")],
)
def test_decimal_commas(typed, meant):
    assert decimal_points(typed) == meant


def test_random_text_gives_a_number_or_a_refusal():
    chance, outcomes = random.Random(1), set()
    for _ in range(3000):
        text = "".join(chance.choices([*"0129.+-*/^(),e ²=", "sin(", "max(", "pi"], k=chance.randint(1, 8)))
        try:
            outcomes.add(type(float(value(text))))
        except StudyError:
            outcomes.add(StudyError)
    assert outcomes == {float, StudyError}


@pytest.mark.parametrize("name", ["sinc", "exp2", "cosec", "sqr", "erfc"])
def test_an_unknown_function_is_never_taken_for_a_slip_of_another(name):
    with pytest.raises(StudyError, match="unknown function") as caught:
        parse(f"{name}(2)")
    assert "did you mean" not in str(caught.value)
