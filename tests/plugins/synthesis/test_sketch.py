"""Fitting a linkage that the user has sketched."""

import numpy as np
import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.plugin import Tone
from locuslab_synthesis.stating.starting import fit_to_a_target
from support.candidates import candidates, misses, poses_of


def fit_of(study):
    return Study.from_dict(fit_to_a_target(study.to_dict(), locuslab.solve(study, search=False), None))


def traced(name):
    study = locuslab.load(name)
    if name != "stephenson-2":
        return study
    return study.replace({"joints.P": [45, 70], "links.plate": ["A", "B", "C", "P"]})


def lengths(table):
    study = Study.from_dict(table)
    return study.problem.model(study.settings).dimensions


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("stephenson-2", {"lengths.O-A": 10.5, "lengths.C-E": 83}),
        ("slider-crank", {"joints.P": [42, 16], "slots.stroke.angle": 8}),
        ("hoecken", {}),
        ("jansen", {}),
        ("quick-return", {}),
        ("geared-five-bar", {}),
        ("bicycle", {}),
    ],
)
def test_a_sketch_is_fitted_to_the_path_of_its_like(name, changes):
    points = np.array(fit_of(traced(name).replace(changes)).settings.points) @ (1, 1j)
    size = np.abs(points - points.mean()).max()
    points = points.mean() + (points - points.mean()) * np.exp(0.1j) + 0.2 * size
    study = fit_of(traced(name)).replace(
        {"points": np.column_stack([points.real, points.imag]), "least_transmission": 1}
    )
    best = candidates(study)[0]
    assert best["family"] == "sketch"
    assert best["study"]["links"] == traced(name).to_dict()["links"]
    assert misses(study, best)[0].max() < 4e-3 * size


def test_locked_lengths_and_pivots_are_kept_exactly():
    sketch = traced("stephenson-2").replace(
        {"locked": ["Q", "O-A", "B-D"], "parameters": {"r": 12}, "lengths.O-A": "r"}
    )
    study = fit_of(sketch)
    study = study.replace({"points": (np.array(study.settings.points) * 1.04 + (1, -3)).tolist()})
    best = candidates(study)[0]
    assert best["study"]["joints"]["Q"] == [70, 0]
    assert best["study"]["lengths"]["O-A"] == "r"
    assert best["study"]["locked"] == ["Q", "O-A", "B-D"]
    assert lengths(best["study"])["B-D"] == 45
    assert lengths(best["study"])["C-E"] != pytest.approx(80, abs=0.01)
    assert best["error"]["largest"] < 0.1


def test_a_sketch_keeps_to_the_bounds():
    study = fit_of(traced("stephenson-2"))
    free = candidates(study)[0]
    angle = round(np.degrees(free["least_transmission"])) + 5
    best = candidates(study.replace({"least_transmission": angle, "longest_link": 75}))[0]
    assert best["least_transmission"] >= np.radians(angle)
    assert free["size"] > 75 >= best["size"]


def test_a_sketch_is_fitted_to_poses_a_function_and_a_swing():
    study = fit_of(traced("stephenson-2")).replace({"full_turn": False, "least_transmission": 10})
    own = locuslab.solve(traced("stephenson-2")).branches[0].at_values("crank", [1.0, 2.0, 3.0])
    poses = np.column_stack([own["joints.P"] * 1.1, np.degrees(own["plate"]) + np.array([0, 1, -1])])
    posed = study.replace({"task": "poses", "poses": poses})
    assert np.max(misses(posed, candidates(posed)[0])) < 1e-3
    paired = study.replace({"task": "function", "pairs": np.degrees([own["crank"], 1.2 * own["rocker"]]).T})
    assert misses(paired, candidates(paired)[0])[1].max() < 1e-3
    branch = poses_of(candidates(study.replace({"task": "swing", "swing": 40, "time_ratio": 1.1}))[0])[1]
    assert np.degrees(np.ptp([point["rocker"] for point in branch.folds("rocker")])) == pytest.approx(40, abs=1e-2)


def test_an_opened_candidate_brings_its_target_back():
    study = locuslab.load("lid-hinge")
    again = fit_of(Study.from_dict(candidates(study)[0]["study"]))
    assert again.settings.poses == study.settings.poses
    assert again.settings.outline == study.settings.outline
    assert candidates(again)[0]["error"]["largest"] < 1e-3


def test_an_opened_candidate_carries_the_bodys_outline_through_the_poses():
    study = locuslab.load("lid-hinge")
    result = locuslab.solve(Study.from_dict(candidates(study)[0]["study"]))
    branch, corners = result.branches[0], np.array(study.settings.outline) @ (1, 1j)
    for x, y, angle in (study.settings.poses[0], study.settings.poses[-1]):
        point = branch.point(np.linalg.norm(branch["joints.P"] - (x, y), axis=1).argmin())
        (body,) = (item for item in result.problem.scene_at(result, point) if getattr(item, "colour", None) == Tone.X)
        wanted = complex(x, y) + np.exp(1j * np.radians(angle)) * corners
        assert np.asarray(body.points)[:-1, :2] @ (1, 1j) == pytest.approx(wanted, abs=1e-2)


@pytest.mark.parametrize(
    ("name", "first", "static"), [("lid-hinge", ("rocker",), True), ("foot-path", ("P.x", "P.y"), False)]
)
def test_an_opened_candidate_plots_what_it_was_designed_for(name, first, static):
    result = locuslab.solve(Study.from_dict(candidates(locuslab.load(name))[0]["study"]))
    plots = [plot.y for plot in result.problem.plots(result)]
    assert (plots[0], result.settings.speed == 0) == (first, static)
    assert not any(name.endswith("velocity") for names in plots for name in names)


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("chebyshev", {"full_turn": True}, "does not turn fully"),
        ("hoecken", {"tracer": "O"}, "is not on a moving link"),
        ("slider-crank", {"task": "swing"}, "which does not turn"),
    ],
)
def test_a_sketch_that_cannot_serve_says_why(name, changes, words):
    with pytest.raises(StudyError, match=words):
        locuslab.solve(fit_of(locuslab.load(name)).replace(changes))


def test_a_sketch_with_no_dyad_is_tried_at_its_tolerances():
    assert candidates(fit_of(locuslab.load("scotch-yoke")).replace({"link_tolerance": 0.1}))[0]["survives"]


def moved_point(study, by):
    points = np.array(study.settings.points)
    return study.replace({"points.2": (points[2] + [0, by * np.ptp(points, axis=0).max()]).tolist()})


def test_a_cylinder_gets_the_stroke_that_its_fit_needs():
    study = fit_of(locuslab.load("excavator"))
    best = candidates(study)[0]
    assert best["error"]["largest"] < 1e-3
    assert best["study"]["cylinders"]["stick_ram"]["stroke"] >= np.ptp(best["inputs"])


@pytest.mark.parametrize("name", ["geared-five-bar", "jansen"])
def test_a_small_change_of_the_target_does_not_blow_a_sketch_up(name):
    study = fit_of(locuslab.load(name))
    assert candidates(moved_point(study, 0.04))[0]["size"] < 1.55 * candidates(study)[0]["size"]


def test_something_is_shown_for_a_target_that_a_sketch_cannot_meet():
    assert locuslab.solve(moved_point(fit_of(locuslab.load("steering")), 0.1)).answer.shown
