"""Studies and results as a script has them: copied, pickled, compared, read by attribute and shown in a notebook."""

import copy
import json
import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache

import numpy as np
import pytest

from locuslab import PluginError, Study, StudyError, load, solve, solve_at, testing
from locuslab.plugin import Result
from locuslab.study import examples
from locuslab.study.presentation import present
from support.machines import CRANK_ROCKER, Cam, FiveBar, calibration, fourbar, output_of, table_of
from support.samples import CASES, Kepler, linkage_of, study_of
from support.strangers import KEPLER, with_residual

INPUTS = np.arange(0, 360, 30)
READINGS = table_of(INPUTS, output_of(CRANK_ROCKER, INPUTS))
STUDIES = {
    **examples(),
    **{path.stem: path for path in sorted((CASES / "format-1").glob("*.locus"))},
    **{name: CASES / "surfaces" / f"{name}.toml" for name in ("steinmetz", "tangent_point", "tangent_circle")},
}
MADE = {
    "rigid": lambda: linkage_of({"O": 0, "Q": 2, "A": 1 + 1j}, a="OA", b="QA"),
    "floppy": lambda: linkage_of({"O": 0, "Q": 2, "A": 1j, "B": 2j}, a="OA", b="AB"),
    "unsearched": lambda: MADE["rigid"]().replace({"search": False}),
    "fitted": lambda: calibration(fixed=["ground"], readings=READINGS, variants={"long": {"input": 1.1}}),
    "stopped": lambda: load("boom").replace({"drives.lift": "10 * t"}),
    "unassembled": lambda: calibration(fourbar((9, 1, 1, 1))),
}
COPIERS = copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))
# These attributes were released as richer objects than the fields of the same names.
RICHER = {("equations", "solutions"), ("branches", "residuals")}

every_study = pytest.mark.parametrize("name", [*STUDIES, *MADE])


@cache
def solved(name):
    study = MADE[name]() if name in MADE else load(STUDIES[name])
    return study, solve(study)


def assert_has_fields(value, plain, path):
    if isinstance(plain, dict):
        for key in (key for key in plain if (path[-1], key) not in RICHER):
            part = value[key] if type(value) is dict else getattr(value, key)
            assert_has_fields(part, plain[key], (*path, key))
    elif isinstance(plain, list) and plain and isinstance(plain[0], dict):
        assert len(value) == len(plain), path
        for index in (0, -1):
            assert_has_fields(value[index], plain[index], path)
    else:
        assert json.loads(json.dumps(value, default=np.ndarray.tolist)) == plain, path


@every_study
def test_a_copy_equals_its_original_and_answers_as_it_does(name):
    study, result = solved(name)
    for copier in COPIERS:
        assert copier(study) == study
        other = copier(result)
        assert other == result
        assert hash(other) == hash(result)
        for own, copied in zip(result.branches, other.branches, strict=True):
            assert copied.at_length(0.37 * own.length) == own.at_length(0.37 * own.length)
            assert not copied.points.flags.writeable
    assert other.to_dict() == result.to_dict()
    assert present(study, other).summary == result.summary
    assert other == result  # although only its caches have been filled


@every_study
def test_every_field_is_an_attribute(name):
    result = solved(name)[1]
    assert_has_fields(result, result.to_dict(), (result.type,))


@every_study
def test_it_shows_its_summary(name):
    study, result = solved(name)
    assert result.summary in repr(result)
    assert f"({study.type})" in result._repr_html_()
    assert f"type = &quot;{study.type}&quot;" in study._repr_html_()


def test_the_fields_have_the_right_values():
    fit = solved("fitted")[1].fit
    assert fit.dimensions == pytest.approx({"ground": 4, "input": 1, "coupler": 3.5, "output": 3})
    assert fit.readings == 12
    assert fit.assembly == "left"
    rigid = solved("unsearched")[1]
    assert rigid.mobility == 0
    assert rigid.coverage == "unproved"
    assert pytest.approx([1, 1]) == rigid.special_points[0].joints.A
    crossing = solved("steinmetz")[1].special_points[0]
    assert crossing.values == pytest.approx(dict(zip("xyz", crossing.xyz)))
    with pytest.raises(AttributeError, match="did you mean 'mobility'"):
        _ = solved("crank-rocker")[1].mobilty
    with pytest.raises(AttributeError, match="did you mean 'joints'"):
        _ = solved("crank-rocker")[1].branches[0].joint


@pytest.mark.parametrize("copier", [lambda value: value, *COPIERS])
def test_no_array_can_be_written_to(copier):
    crossed, fitted, boom = (copier(solved(name)[1]) for name in ("steinmetz", "fitted", "boom"))
    compared = copier(solve(load("crank-rocker").replace({"solver.compare": True})))
    branch, box = crossed.branches[0], crossed.unresolved[0]
    for array in (
        *(branch.points, branch.xyz, branch.arcs, branch.residuals, branch.directions, branch["x"]),
        *(branch.at_length(0.1).xyz, branch.at_values("x", [0.1]).points, crossed.special_points[0].xyz),
        *(box.xyz, box.ranges["x"], compared.comparison[0]["tangent"].residuals, compared.branches[0].joints.A),
        *(fitted.fit.unknowns, fitted.plan.score.singular_values, boom.arrays().efforts),
    ):
        with pytest.raises(ValueError, match="read-only"):
            array[...] = 0
    with pytest.raises(TypeError, match="read-only"):
        fitted.fit.dimensions["coupler"] = 0
    with pytest.raises(TypeError, match="read-only"):
        boom.samples.clear()


def test_results_differ_where_their_studies_or_their_readings_do(tmp_path):
    study = load("crank-rocker")
    assert solve(study) == solve(study)
    assert solve(study) != solve(study, search=False)
    assert solve(study) != solve(study.replace({"coupler": 3.4}))
    assert solve(study) != solve(study.replace({"speed": 7}))
    boom = load("boom")
    assert solve(boom) == solve(boom)
    assert solve(boom) != solve(boom.replace({"loads": [{"body": boom.settings.bodies[0].name, "at": [0, 0, 0]}]}))
    file = tmp_path / "readings.csv"
    file.write_text(READINGS)
    study = calibration(fixed=["ground"], readings=str(file))
    first = solve(study)
    assert solve(study) == first
    file.write_text(table_of(INPUTS, output_of((4, 1, 3.4, 3), INPUTS)))
    assert solve(study) != first


@pytest.mark.parametrize("copier", COPIERS)
def test_the_solutions_at_one_value_are_copied(copier):
    solutions = solve_at(
        study_of(type="equations", equations=["x^2 = y^2"], variables={"x": [-1, 1], "y": [-1, 1]}), "x", 0
    )
    assert solutions.unresolved
    assert copier(solutions) == solutions
    assert not copier(solutions).unresolved[0].ranges["y"].flags.writeable
    assert not copier(solutions).points[0].place.flags.writeable
    assert "Solutions at x = 0" in solutions._repr_html_()


@pytest.mark.parametrize("copier", COPIERS)
def test_an_error_keeps_its_fields(copier):
    error = copier(StudyError("must be positive", "b.radius", "pair.toml"))
    assert (error.cause, error.key, error.file) == ("must be positive", "b.radius", "pair.toml")
    assert str(copier(PluginError("It failed."))) == "It failed."


def test_a_users_text_stays_text_in_a_notebook():
    text = "<img src=x>"
    joints = {"O": [0, 0], "Q": [4, 0], text: [0, 1], "B": [3, 3]}
    links = {"ground": ["O", "Q"], "<b>": ["O", text], "c": [text, "B"], "d": ["Q", "B"]}
    study = study_of(type="linkage", title=text, description=text, length_unit=text, joints=joints, links=links)
    for shown in (study, solve(study), solve_at(study, "<b>", 1)):
        page = shown._repr_html_()
        assert "&lt;" in page
        assert "<img" not in page
        assert "<b>" not in page


@pytest.mark.parametrize("problem", [Cam, FiveBar])
def test_a_calibration_of_a_strangers_mechanism_is_pickled(install, problem):
    install(problem())
    result = solve(calibration({"type": problem.name}))
    other = pickle.loads(pickle.dumps(result))
    assert other == result
    assert other.plan.rank == result.to_dict()["plan"]["rank"]


def test_a_model_that_holds_a_closure_is_pickled(install):
    class Closed(Kepler):
        def model(self, p):
            return p.eccentricity, lambda angle: math.sin(angle)

        def residuals(self, x, p):
            return [x.eccentric - p[0] * p[1](x.eccentric) - x.mean]

    install(Closed())
    [point] = pickle.loads(pickle.dumps(solve(Study.new("kepler")).branches[0])).at_value("mean", 1)
    assert point["eccentric"] - 0.6 * math.sin(point["eccentric"]) == pytest.approx(1, abs=1e-9)


def test_a_plugins_own_array_on_a_curve_result_is_read_only(install):
    class Adding(Kepler):
        def solve(self, p, request):
            result = super().solve(p, request)
            result.spectrum = {"even": np.ones(3)}
            return result

    install(Adding())
    assert not solve(Study.new("kepler")).spectrum["even"].flags.writeable


def test_a_plugin_may_cache_by_result_and_ask_it_for_attributes(install):
    class Cached(Kepler):
        @lru_cache  # noqa: B019
        def fields(self, result):
            return {"span": result.branches[0].length, "odd": hasattr(result, "odd")}

    install(Cached())
    first, second = solve(Study.new("kepler")), solve(Study.new("kepler"))
    assert first.span == second.span == second.branches[0].length
    assert second.odd is False


def test_an_error_in_a_results_property_is_not_hidden(install):
    class Faulty(Result):
        @property
        def solved(self):
            return self.settings.missing

    install(type("Own", (FiveBar,), {"solve": lambda self, p, request: Faulty(self, p, request)})())
    with pytest.raises(AttributeError, match="there is no 'missing'"):
        _ = solve(Study.new("fivebar")).solved


OWN_RESULT = """
from locuslab.plugin import Problem, Result

class Count(Result):
    def to_dict(self):
        return super().to_dict() | {"total": float(self.terms.sum())}

class Counter(Problem):
    name = "counter"

    def solve(self, p, request):
        result = Count(self, p, request)
        result.terms = np.arange(4.0)
        return result
"""


def test_studies_results_and_errors_pass_to_and_from_another_process(plugin_folder, tmp_path):
    by_callback = with_residual("return [x.eccentric - p.eccentricity * float(np.sin(x.eccentric)) - x.mean]")
    (plugin_folder / "slow.py").write_text(by_callback.replace('"kepler"', '"slow"'))
    (tmp_path / "tried.py").write_text(KEPLER.replace("[Kepler()]", "[Kepler(), Counter()]") + OWN_RESULT)
    testing.use(tmp_path / "tried.py")
    counted = solve(Study.new("counter"))
    studies = [*map(Study.new, ("kepler", "slow")), load("crank-rocker"), load("boom"), MADE["fitted"]()]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(getattr, counted, "total").result() == 6
        for study in studies:
            own, theirs = solve(study), pool.submit(solve, study).result()
            assert theirs == own
            exact = own.branches[0].at_length(0.3)
            assert theirs.branches[0].at_length(0.3) == exact
            assert pool.submit(own.branches[0].at_length, 0.3).result() == exact
        error = pool.submit(studies[2].replace, {"coupler": -1}).exception()
    assert error.key == "coupler"
    assert error.file == "crank-rocker"
    assert not counted.terms.flags.writeable
