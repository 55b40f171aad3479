"""Every path into a study works, as `--set` and as `replace`, and a wrong one is refused with its cause."""

from pathlib import Path

import numpy as np
import pytest

from locuslab import Study, StudyError, load, solve, solve_at
from locuslab.cli import main
from locuslab.study import examples
from support.machines import CRANK_ROCKER, calibration, output_of, table_of
from support.samples import CASES, study_of

STUDIES = {**examples(), **{path.stem: path for path in sorted((CASES / "format-1").glob("*.locus"))}}
WRONG_ENDS = "0", "99", "-1", "x", "count", "side", "", "0.0.0"
WRONG_VALUES = None, 2, "?", [], [1, None], {"a": 1}, True


def stored_paths(stored, prefix=""):
    """Each path with its stored value. Of a long list, only the first two parts."""
    parts = stored.items() if isinstance(stored, dict) else enumerate(stored[:2]) if isinstance(stored, list) else ()
    for key, part in parts:
        if f"{prefix}{key}".removeprefix("mechanism.").removeprefix("linkage.") not in ("format", "type"):
            yield f"{prefix}{key}", part
            yield from stored_paths(part, f"{prefix}{key}.")


@pytest.mark.parametrize("name", STUDIES)
def test_every_stored_value_is_found_and_replaced_by_its_path(name):
    study = load(STUDIES[name])
    for path, stored in stored_paths(study.to_dict()):
        changed = study.replace({path: stored})
        assert changed.lookup(path)[1] == study.lookup(path)[1], path
        if not isinstance(stored, dict):
            assert study.lookup(path)[1] == stored, path


@pytest.mark.parametrize("name", [name for name in STUDIES if name.startswith("every_")])
def test_a_wrong_path_or_value_gives_a_study_or_a_study_error(name):
    study, refusals = load(STUDIES[name]), []
    for path, _ in stored_paths(study.to_dict()):
        for wrong in (path, *(f"{path}.{end}" for end in WRONG_ENDS)):
            for value in WRONG_VALUES if wrong == path else WRONG_VALUES[:2]:
                try:
                    study.replace({wrong: value}).to_text()
                except StudyError as error:
                    refusals.append(error)
            try:
                study.replace({wrong: study.lookup(wrong)[0].from_text("2")})
            except StudyError as error:
                refusals.append(error)
    assert refusals
    assert all(error.cause for error in refusals)


def test_the_count_of_times_is_set_from_the_command_line(capsys):
    assert main(["run", "boom", "--set", "times.count=100", "--json"]) == 0
    assert capsys.readouterr().out.count('"balance_residual"') == 100
    assert load("boom").replace({"times.count": "2 * 50"}).lookup("times.count")[1:] == ("2 * 50", 100)


def test_an_end_of_a_range_is_set_by_its_index_or_its_name():
    study = study_of(type="equations", equations=["x = sin(y)"], variables={"x": [-2, 2], "y": "angle"})
    assert study.replace({"variables.x.0": -1, "variables.x.high": 3}).settings.variables.x == (-1, 3)
    assert study.lookup("variables.x[1]")[2] == 2
    with pytest.raises(StudyError, match="an angle has no ends"):
        study.replace({"variables.y.0": 1})


def test_a_pose_is_set_and_removed_by_its_index():
    study = calibration(plan={"poses": [10, {"input": 20, "side": 2}, 30]})
    changed = study.replace({"plan.poses.0": 15, "plan.poses.1.input": 25, "plan.poses.2": None})
    assert changed.settings.plan.poses == (((15,), 0), ((25,), 1))
    assert study.lookup("plan.poses.0")[0].from_text("40 @2") == {"input": 40, "side": 2}
    with pytest.raises(StudyError, match="there are 3, counted from 0"):
        study.replace({"plan.poses.3": 1})
    with pytest.raises(StudyError, match="the plan lists no poses"):
        calibration().replace({"plan.poses.0": 1})


@pytest.mark.parametrize(
    ("name", "path", "given", "plain"),
    [
        ("boom", "times.count", np.int64(7), 7),
        ("boom", "times", np.arange(3), [0, 1, 2]),
        ("boom", "times", range(3), [0, 1, 2]),
        ("boom", "derivatives", np.True_, True),
        ("crank-rocker", "title", np.str_("Crank"), "Crank"),
        ("crank-rocker", "coupler", np.array(3.25, np.float32), 3.25),
        ("every_calibration_key", "machine.coupler", np.int32(3), 3),
        ("every_calibration_key", "readings", Path("sheet.csv"), "sheet.csv"),
        ("every_equations_key", "equations.0", np.int64(1), 1),
    ],
)
def test_numpys_values_and_paths_are_stored_as_plain_ones(name, path, given, plain):
    study = load(STUDIES[name])
    assert study.replace({path: given}).to_text() == study.replace({path: plain}).to_text()


def test_a_table_may_hold_numpys_values_a_path_and_a_study(tmp_path):
    inputs, file = np.arange(0, 360, 30), tmp_path / "readings.csv"
    file.write_text(table_of(inputs, output_of(CRANK_ROCKER, inputs)))
    drawing = Study.from_dict(
        {"type": "fourbar", **dict(zip(("ground", "input", "coupler", "output"), np.array([4, 1, 3, 3])))}
    )
    study = Study.from_dict({"type": "calibration", "mechanism": drawing, "readings": file, "fixed": ("ground",)})
    assert solve(study).fit.dimensions["coupler"] == pytest.approx(3.5)


def test_a_name_or_a_path_is_solved_as_the_study_that_it_names():
    study = load("crank-rocker")
    assert solve("crank-rocker", effort=np.int64(1)) == solve(study)
    assert solve(examples()["crank-rocker"]) == solve(study)
    assert solve_at("crank-rocker", "input", np.int64(1)) == solve_at(study, "input", 1.0)
    with pytest.raises(StudyError, match="did you mean 'crank-rocker'"):
        solve("crank-roker")
    with pytest.raises(TypeError, match="a Study, a path or the name of an example"):
        solve({"type": "fourbar"})
    with pytest.raises(StudyError, match="value: must be a number"):
        solve_at(study, "input", "1")
