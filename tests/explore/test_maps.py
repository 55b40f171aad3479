"""Design maps, against answers that are known in closed form."""

import itertools

import numpy as np
import pytest

import locuslab
from locuslab import Cancelled, Control, StudyError
from locuslab.explore import map_views, maps
from locuslab.explore.boundaries import AT_LIMIT, CUSP
from locuslab.explore.designs import Failure, Span
from locuslab.explore.maps import DesignMap, design_map
from locuslab.plugin import EquationSystem, Variable, trace
from locuslab.plugin.problem import recording
from support.samples import Kepler, study_of

LINKS = Span("input", 2.1, 80), Span("coupler", 2.3, 79)


def points_of(found):
    points = np.vstack([boundary.points for boundary in found.boundaries])
    return points[np.isfinite(points[:, 0])]


def designs(found):
    return [(found.x[column], found.y[row], cell) for (row, column), cell in np.ndenumerate(found.cells)]


def grashof(ground, input, coupler, output):
    lengths = sorted([ground, input, coupler, output])
    if lengths[3] > sum(lengths[:3]):
        return "It cannot be assembled"
    if lengths[0] + lengths[3] > lengths[1] + lengths[2]:
        return "1 circuit: input rocks, output rocks"
    first, second = ("turns" if lengths[0] in (ground, own) else "rocks" for own in (input, output))
    return f"2 circuits: input {first}, output {second}"


@pytest.mark.parametrize("in_workers", [False, True])
def test_a_four_bar_s_map_is_grashof_s_rule(in_workers, monkeypatch):
    monkeypatch.setattr(maps, "_WORTH_WORKERS", 0 if in_workers else np.inf)
    stages = []
    found = design_map(locuslab.load("crank-rocker"), *LINKS, count=70 if in_workers else 30).run(report=stages.append)
    assert all(cell.kind == grashof(40, x, y, 30) for x, y, cell in designs(found))
    signs = np.array(list(itertools.product((1, -1), repeat=3)))
    misses = np.abs(40 + points_of(found) @ signs[:, :2].T + 30 * signs[:, 2])
    assert misses.min(axis=1).max() < 1e-9
    assert len(set(misses.argmin(axis=1))) == len(found.boundaries) == 6
    assert found.remark == ""
    pictures = [each for each in stages if isinstance(each, DesignMap)]  # a slow machine shows some before the coarsest
    first = next(each for each in pictures if np.not_equal(each.cells, None).sum() >= (9 if in_workers else 16))
    assert np.not_equal(first.cells, None).sum() <= 16
    picture = map_views.figure_of(first, "xy", []).heat_map
    assert not (np.isnan(picture.values) & ~np.any([*picture.blanks.values(), picture.values == 0], axis=0)).any()


def test_a_surface_pair_s_boundaries_are_its_tangencies():
    study = study_of(
        type="surfaces", a={"shape": "sphere", "radius": 2}, b={"shape": "cylinder", "radius": 1, "height": 9}
    )
    found = design_map(study, Span("b.radius", 0.21, 3.01), Span("b.position.x", 0.137, 5.5), count=20).run()
    radius, offset = points_of(found).T
    misses = np.abs([radius + offset - 2, offset - radius - 2, radius - offset - 2])
    assert misses.min(axis=0).max() < 1e-9
    assert set(misses.argmin(axis=0)) == {0, 1, 2}
    for radius, offset, cell in designs(found):
        assert cell.kind == ("2 loops" if radius + offset < 2 else "1 loop" if abs(offset - radius) < 2 else "None")


def test_surfaces_that_touch_along_a_circle_have_their_boundary():
    study = study_of(
        type="surfaces", a={"shape": "sphere", "radius": 2}, b={"shape": "cylinder", "radius": 1, "height": 9}
    )
    found = design_map(study, Span("b.radius", 0.51, 3), Span("a.radius", 0.7, 2.9), count=8).run()
    assert np.abs(np.diff(points_of(found))).max() < 1e-9
    assert found.remark == ""


def test_a_curve_that_reaches_the_end_of_a_cylinder_has_a_boundary_there():
    study = study_of(
        type="surfaces",
        a={"shape": "sphere", "radius": 2},
        b={"shape": "cylinder", "radius": 1, "height": 3, "position": [0.5, 0, 0]},
    )
    found = design_map(study, Span("b.radius", 0.6, 1.3), Span("b.height", 1, 5), count=8).run()
    radius, height = points_of(found).T
    assert {boundary.what for boundary in found.boundaries} == {AT_LIMIT}
    assert np.abs([(radius + side) ** 2 + (height / 2) ** 2 - 4 for side in (-0.5, 0.5)]).min(axis=0).max() < 1e-9
    assert found.remark == ""


@pytest.mark.parametrize("room", [1, 2, 100])
def test_the_birth_of_two_folds_is_a_boundary(room, monkeypatch):
    """It is, though the cache of recordings has `room` for only a few more, and fills up during the map."""
    monkeypatch.setattr(recording, "_programs", {})
    for _ in range(recording._PROGRAMS_KEPT - room):
        trace(EquationSystem(lambda x, p: [x.a - x.b], dict.fromkeys("ab", Variable(0, 1))))
    keys = {"variables": {"r": [-9, 9], "x": [-4, 4]}, "parameters": {"a": 1, "b": 0}}
    study = study_of(type="equations", equations=["x' = r + a*x + b*x^2 - x^3"], **keys)
    found = design_map(study, Span("a", -1.03, 1), Span("b", -1.5, 1.5), count=8).run()
    a, b = points_of(found).T
    assert {boundary.what for boundary in found.boundaries} == {CUSP}
    assert np.abs(b**2 + 3 * a).max() < 1e-9
    assert all(("2 folds" in cell.kind) == (b**2 + 3 * a > 0) for a, b, cell in designs(found))


def test_a_boundary_is_exact_though_the_recorded_numbers_are_not_linear_in_the_settings():
    joints = {"O": [0, 0], "Q": [4, 0], "A": [0, 1], "B": [3.5, 3]}
    links = {"ground": ["O", "Q"], "crank": ["O", "A"], "rod": ["A", "B"], "rocker": ["Q", "B"]}
    study = study_of(type="linkage", input="crank", joints=joints, links=links)
    found = design_map(study, Span("joints.B.x", 1.5, 5), Span("joints.B.y", 1, 3), count=8).run()
    x, y = points_of(found).T
    rod, rocker = np.hypot(x, y - 1), np.hypot(x - 4, y)
    assert np.abs([rod + rocker - 5, np.abs(rod - rocker) - 3]).min(axis=0).max() < 1e-9
    assert len(x) > 40


def test_a_map_of_a_figure_has_the_law_of_cosines():
    found = design_map(
        locuslab.load("crank-rocker"), Span("input", 3, 14), Span("coupler", 30, 50), "transmission", 6
    ).run()
    for input, coupler, cell in designs(found):
        cosines = (coupler**2 + 30**2 - (40 + np.array([input, -input])) ** 2) / (2 * coupler * 30)
        assert cell.value == pytest.approx(np.degrees(np.arccos(np.abs(cosines).max())), abs=1e-6)
    assert next(map_views.table_rows(found, "ab")) == ["a", "b", "Least transmission angle (deg)", "Remark"]


def test_designs_that_are_refused_or_fail_are_shown_as_such(install):
    class Touchy(Kepler):
        settings = Kepler.settings | {"other": locuslab.plugin.Number(0)}

        def seeds(self, p):
            return [{"mean": 1 / (p.other != 1)}]

    install(Touchy())
    found = design_map(locuslab.Study.new("kepler"), Span("eccentricity", 0, 1), Span("other", 0, 1), count=3).run()
    blanks = map_views.figure_of(found, "xy", []).heat_map.blanks
    assert blanks["Refused"].tolist() == [[False, False, True]] * 3
    assert blanks["Failed"].tolist() == [[False] * 3] * 2 + [[True, True, False]]
    assert "at most 0.99" in map_views.words_for(found, (0, 2))
    assert "ZeroDivisionError" in map_views.words_for(found, (2, 0))


@pytest.mark.parametrize(
    ("example", "across", "up", "score"),
    [
        ("calibration", Span("mechanism.input", 8, 14), Span("mechanism.coupler", 30, 45), "observability"),
        ("wiper", Span("speed", 20, 60), Span("lengths.M-A", 30, 50), "crank peak"),
        ("hood", Span("speed", 1, 2), Span("gravity.y", -10, -9), "opening max"),
    ],
)
def test_any_problem_type_has_a_map(example, across, up, score):
    found = design_map(locuslab.load(example), across, up, score, 2).run()
    assert all(not isinstance(cell, Failure) and cell.value > 0 for cell in found.cells.ravel())


@pytest.mark.parametrize(
    ("spans", "words"),
    [
        ((LINKS[0], LINKS[0]), "chosen twice"),
        ((LINKS[0], Span("assembly", 0, 1)), "is no number"),
        ((LINKS[0], Span("ground", 5, 5)), "must rise"),
        ((*LINKS, "swng"), "did you mean 'swing'"),
    ],
)
def test_bad_choices_are_named(spans, words):
    with pytest.raises(StudyError, match=words):
        design_map(locuslab.load("crank-rocker"), *spans).run()


def test_a_map_can_be_cancelled():
    control = Control()
    with pytest.raises(Cancelled):
        design_map(locuslab.load("crank-rocker"), *LINKS).run(control, lambda step: control.cancel())
