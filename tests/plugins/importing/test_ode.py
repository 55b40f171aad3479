"""Models from XPPAUT."""

import pytest

import locuslab
from locuslab.study.importing import answered, questions_of
from locuslab_equations.xpp.formulas import translated
from support.foreign import ODE, written
from support.samples import study_of


def test_a_model_has_its_fold_and_asks_which_parameter_varies(tmp_path):
    study = locuslab.load(written(tmp_path, "fold.ode"))
    result, [question] = locuslab.solve(study), questions_of(study)
    [fold] = (each for each in result.special_points if each.kind == "fold")
    assert (fold.values["r"], study.to_dict()["variables"]["r"]) == (pytest.approx(0, abs=1e-9), [-1, 4])
    assert study.to_dict()["measures"] == {"twice": "2*x"}
    assert question.options == ["r", "k"]
    assert [*answered(study, question, 1).to_dict()["variables"]] == ["k", "x", "y"]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("if(1<2)then(3)else(4)", 3),
        ("2*if((1>2)|(2>=2))then(3)else(4)+1", 7),
        ("if((1<2)*(3<2))then(3)else(4)", 4),
        ("(1<2)&(2<1)", 0),
        ("not(0)+flr(2.5)-2**3", -5),
        ("1e-1*-erfc(0)", -0.1),
        ("max(1<2,-1)", 1),
    ],
)
def test_a_formula_keeps_its_value(formula, value):
    table = locuslab.load("lorenz").to_dict()
    table["parameters"]["probe"] = translated(formula, {})
    assert study_of(**table).parameters["probe"] == pytest.approx(value)


def test_a_map_gives_its_fixed_points(tmp_path):
    result = locuslab.solve(locuslab.load(written(tmp_path, "fold.ode", "p a=1\nx(t+1)=x/2+a\n")))
    assert result.branches[0]["x"] == pytest.approx(2 * result.branches[0]["a"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("+x", "+delay(x,1)", "line 8.*a delay"),
        ("y'", "y[1..3]'", "line 8.*an array"),
        ("number one=1", "wiener one", "'one' is noise"),
    ],
)
def test_what_has_no_counterpart_is_named(tmp_path, old, new, cause):
    with pytest.raises(locuslab.StudyError, match=f"XPPAUT.*{cause}"):
        locuslab.load(written(tmp_path, "fold.ode", ODE.replace(old, new)))
