"""Strokes, cylinders, gears, several inputs and drives."""

import math

import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from locuslab.cli import main
from locuslab.plugin import Curve, Patch, all_quantities
from support.samples import answer, cases, linkage_of
from support.sketching import commanded, dragged, moved, pins, shown

FOUR_BAR = {"O": 0, "Q": 40, "A": 10j, "B": 40 + 30j}


def four_bar(**settings):
    return linkage_of(FOUR_BAR, settings={"length_unit": "mm"} | settings, crank="OA", coupler="AB", rocker="QB")


def arm(**settings):
    """Two links of 3 and 1 in an open chain."""
    return linkage_of(
        {"O": 0, "A": 3, "T": 3 + 1j}, "O", settings={"inputs": {"fore": 0}} | settings, upper="OA", fore="AT"
    )


def read(result, name, at=None):
    return next(each for each in all_quantities(result) if each.name == name).read(at or result.branches[0])


def leaves(tree, path=()):
    if isinstance(tree, dict | list):
        for key, part in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(part, (*path, key))
    else:
        yield path, tree


@pytest.mark.parametrize("case", cases("machines"), ids=lambda case: case.stem)
def test_a_machine_has_its_known_answer(case):
    study, known = locuslab.load(case), answer(case)
    result = locuslab.solve(study)
    found = dict(leaves(result.to_dict()))
    for field in ("samples", "measures"):
        wanted = dict(leaves(known.get(field, {}), (field,)))
        for path, value in wanted.items():
            kind = path[:3] if field == "samples" else path[:2]
            size = max(abs(each or 0) for other, each in wanted.items() if other[: len(kind)] == kind)
            assert found[path] == (None if value is None else pytest.approx(value, abs=1e-6 * size + 1e-7)), path
    if "input_span" in known:
        assert np.ptp(result.branches[0][study.settings.input]) == pytest.approx(known["input_span"])
        assert result.branches[0].closed == known["closed"]


@pytest.mark.parametrize("stroke", [[-20, 50], [50, -20], [10, 60], [0, 800], [-200, 170]])
def test_the_first_branch_is_the_stroke_wherever_the_linkage_was_left(stroke):
    study = four_bar(stroke=stroke, measures={"turned": "crank - drawn(crank)", "rocked": "rocker - drawn(rocker)"})
    results = [locuslab.solve(each) for each in (study, moved(study, 0.1), moved(study, 0.95))]
    for result in results:
        assert (result.measures.turned.min, result.measures.turned.max) == pytest.approx(np.radians(sorted(stroke)))
        assert result.measures.rocked.max == pytest.approx(results[0].measures.rocked.max)
        assert not result.warnings


def test_the_rest_of_the_circuit_is_faint_and_out_of_the_frame():
    [faint] = [each for each in shown(four_bar(stroke=[0, 30])).scene.items if isinstance(each, Curve) and each.legend]
    whole = locuslab.solve(four_bar()).branches[0]["joints.B"]
    assert (faint.legend, faint.framed) == ("Beyond the stroke", False)
    assert np.ptp(faint.points, axis=0) == pytest.approx(np.ptp(whole, axis=0), abs=0.01)


def test_a_stroke_into_a_dead_point_names_the_input_and_the_joint():
    result = locuslab.solve(four_bar(input="rocker", stroke=[-60, 60]))
    assert "jams within its stroke" in result.summary
    assert "dead point at rocker" in result.warnings[0]
    assert "transmission angle at A falls to zero" in result.warnings[0]


def test_a_lone_lever_has_a_stroke_and_forces():
    settings = {
        "length_unit": "m",
        "stroke": [0, 90],
        "speed": 0,
        "gravity": [0, -10],
        "masses": {"lid": {"mass": 2, "com": [0.5, 0]}},
    }
    result = locuslab.solve(linkage_of({"O": 0, "A": 1}, "O", settings=settings, lid="OA"))
    assert read(result, "lid.effort") == pytest.approx(10 * np.cos(result.branches[0]["lid"]), abs=1e-9)
    assert "ground" not in {each.name for each in all_quantities(result)}


def test_a_curved_slot_moves_a_pin_as_a_rocker_would():
    slots = {"arc": {"joint": "B", "on": "ground", "angle": 180, "radius": 30}}
    slotted = locuslab.solve(linkage_of({"O": 0, "A": 10j, "B": 40 + 30j}, "O", slots, crank="OA", coupler="AB"))
    angles = np.linspace(-3, 3, 13)
    ours, theirs = (each.branches[0].at_values("crank", angles) for each in (slotted, locuslab.solve(four_bar())))
    assert slotted.coverage == "proved"
    assert ours["joints.B"] == pytest.approx(theirs["joints.B"], abs=1e-9)
    assert ours["arc"] == pytest.approx(30 * (theirs["rocker"] - math.pi / 2), abs=1e-9)


def test_a_planet_in_a_ring_of_twice_its_size_draws_a_straight_line():
    gears = {"ring": {"links": ["planet", "ground"], "ratio": 0.5, "carrier": "arm"}}
    result = locuslab.solve(linkage_of({"O": 0, "C": 1, "P": 2}, "O", settings={"gears": gears}, arm="OC", planet="CP"))
    x, y = result.branches[0]["joints.P"].T
    assert (np.abs(y).max(), x.min(), result.branches[0].closed) == (
        pytest.approx(0, abs=1e-12),
        pytest.approx(-2, abs=1e-3),
        True,
    )


@pytest.mark.parametrize("law", ["30*t", "30*t deg", "30*t°", "pi/6*t rad"])
def test_a_drive_may_state_the_unit_of_its_angle(law):
    [branch] = locuslab.solve(four_bar(input="crank", drives={"crank": law})).branches
    assert branch["crank"][-1] - branch["crank"][0] == pytest.approx(math.radians(60))


def test_a_slide_cannot_be_driven_by_an_angle():
    with pytest.raises(StudyError, match=r"drives\.stroke: this part slides"):
        locuslab.load("scotch-yoke").replace({"drives.stroke": "3*t deg"})


def test_gears_that_never_repeat_say_so():
    gears = {"pair": {"links": ["a", "b"], "ratio": "-sqrt(2)"}}
    result = locuslab.solve(linkage_of({"O": 0, "Q": 4, "A": 1, "B": 5}, settings={"gears": gears}, a="OA", b="QB"))
    assert any("pair does not repeat" in each for each in result.warnings)
    assert "stroke" not in result.summary
    assert result.branches[0]["b"] == pytest.approx(-math.sqrt(2) * result.branches[0]["a"], abs=1e-9)


def test_the_curve_is_that_of_one_input_with_the_others_held():
    result = locuslab.solve(arm(inputs={"fore": 30}))
    assert result.branches[0]["fore"] == pytest.approx(math.radians(120))
    assert (result.mobility, result.branches[0].closed) == (2, True)


@pytest.mark.parametrize("target", [(7, 1), (3, -2), (6, 3.5)])
def test_the_cylinders_follow_the_tip(target):
    study = locuslab.load("excavator").replace({"workspace": None})
    reached = dragged(study, "joints.T", target)
    assert pins(shown(reached))["T"][:2] == pytest.approx(target, abs=1e-5)
    assert reached.to_dict()["joints"] == study.to_dict()["joints"]


def test_the_cylinders_keep_to_their_strokes_when_the_tip_is_dragged_out_of_reach():
    now = shown(dragged(locuslab.load("excavator").replace({"workspace": None}), "joints.T", (30, 0)))
    assert now.seed["stick_ram"] == pytest.approx(2.15)
    assert 8 < now.seed["joints.T"][0] < 9
    assert not now.result.warnings


@pytest.mark.parametrize("target", [(4.87, 10.57), (5.38, 8.17), (12.55, 11.29), (-2.49, 4.85), (12, -3)])
def test_a_tip_that_is_dragged_out_of_reach_goes_to_the_nearest_place_in_its_workspace(target):
    import shapely

    study = locuslab.load("excavator")
    [ring] = next(each for each in shown(study).scene.items if isinstance(each, Patch)).polygons
    tip = shown(dragged(study.replace({"workspace": None}), "joints.T", target)).seed["joints.T"]
    assert math.dist(tip, target) == pytest.approx(shapely.Polygon(ring).distance(shapely.Point(target)), abs=0.06)


def workspace_area(study):
    [patch] = [each for each in shown(study).scene.items if isinstance(each, Patch)]
    return sum((ring[:-1, 0] * ring[1:, 1] - ring[1:, 0] * ring[:-1, 1]).sum() / 2 for ring in patch.polygons)


def test_the_workspace_of_an_arm_is_a_ring_or_a_part_of_one():
    assert workspace_area(arm(workspace="T")) == pytest.approx(math.pi * (16 - 4), rel=2e-3)
    limited = arm(workspace="T", limits={"upper": [0, 30], "fore": [0, 60]})
    corners = np.radians([[0, 30], [90, 150]])
    u, v = (np.linspace(*each, 401)[1::2] for each in corners)
    assert workspace_area(limited) == pytest.approx(
        3 * np.sin(v - u[:, None]).mean() * np.ptp(corners, axis=1).prod(), rel=3e-3
    )


def test_the_excavators_workspace_holds_what_random_cylinders_reach():
    import shapely

    study = locuslab.load("excavator")
    [ring] = next(each for each in shown(study).scene.items if isinstance(each, Patch)).polygons
    random, places = np.random.default_rng(0), []
    for boom, bucket in random.uniform((-0.8, -0.6), 0.45, (50, 2)).tolist():
        held = study.replace({"inputs": {"boom_ram": boom, "bucket_ram": bucket}, "workspace": None})
        places += locuslab.solve(held).branches[0]["joints.T"][::4].tolist()
    area = shapely.Polygon(ring)
    assert area.buffer(0.01).contains(shapely.MultiPoint(places))
    assert (
        shapely.union_all(shapely.buffer(shapely.points(places), 0.6, quad_segs=3)).intersection(area).area
        > 0.9 * area.area
    )


def test_a_formula_a_smooth_step_and_a_table_drive_alike():
    times, step = [0, 0.3, 1, 1.7, 2], "40*(10*(t/2)^3 - 15*(t/2)^4 + 6*(t/2)^5)"
    drives = {"upper": {"to": 40, "start": 0, "end": 2}, "fore": "5*t^3"}
    table = "Time (s);fore (deg)\n" + "".join(f"{t};{5 * t**3}\n" for t in (0, 0.5, 1, 1.5, 2))
    results = [
        locuslab.solve(arm(times=times, **settings))
        for settings in ({"drives": drives}, {"drives": {"upper": step}, "drive_table": table})
    ]
    one, other = (np.array([sample.joints.T for sample in each.samples]) for each in results)
    t = np.array(times)
    assert one == pytest.approx(other, abs=1e-9)
    assert one[-1] @ (1, 1j) == pytest.approx(3 * np.exp(1j * math.radians(40)) + np.exp(1j * math.radians(130)))
    assert [sample.t for sample in results[0].samples] == t.tolist()


def test_drives_that_run_into_a_dead_point_stop_there():
    result = locuslab.solve(four_bar(drives={"rocker": "30*t"}, times=[0, 0.1, 2]))
    assert [sample.t for sample in result.samples] == [0, 0.1]
    assert "drives on rocker run into a dead point" in result.warnings[0]


@pytest.mark.parametrize("name", ["wiper", "hood", "excavator", "jansen", "chebyshev"])
def test_one_command_drives_any_machine_in_time(name):
    result = locuslab.solve(commanded(locuslab.load(name), "Drive in Time"))
    assert (result.summary, len(result.samples)) == ("Driven for 2 s", 41)


def test_the_instant_centre_is_where_the_cranks_lines_meet_and_its_centrodes_touch_there():
    study = four_bar(centrodes="coupler", instant_centres=True)
    now = shown(moved(study, 0.2))
    a, b, centre = (
        read(now.result, f"{name}x", now.seed) + 1j * read(now.result, f"{name}y", now.seed)
        for name in ("A.", "B.", "coupler.centre_")
    )
    assert [(centre / a).imag, ((centre - 40) / (b - 40)).imag] == pytest.approx([0, 0], abs=1e-9)
    centrodes = [each for each in now.items_at(now.seed) if "centrode" in getattr(each, "legend", "")]
    assert [np.nanmin(np.abs(each.points @ (1, 1j) - centre)) for each in centrodes] == pytest.approx([0, 0], abs=1e-5)


def test_a_link_a_point_or_a_measure_has_its_swing():
    limits = [math.pi - math.acos((40**2 + 30**2 - (math.hypot(40, 20) + sign * 10) ** 2) / 2400) for sign in (1, -1)]
    assert locuslab.solve(four_bar(output="rocker")).swing == pytest.approx(np.ptp(limits))
    assert locuslab.solve(four_bar(output="m", measures={"m": "2*rocker"})).swing == pytest.approx(2 * np.ptp(limits))
    assert locuslab.solve(four_bar(output="B")).swing[0] == pytest.approx(30 * np.ptp(np.cos(limits)))
    ratios = [
        shown(four_bar(output=name, measures={"m": "rocker"})).tables[1].rows[0].cells[-1] for name in ("rocker", "m")
    ]
    assert ratios[0] == ratios[1] != "–"


def test_the_user_says_which_stretch_is_straight():
    study = locuslab.load("jansen").replace({"straight": 10})
    path = locuslab.solve(study, search=False).branches[0]["joints.F"]
    for place in (path[path[:, 1].argmin()], path[len(path) // 3]):
        table = next(
            each
            for each in shown(study.replace({"straight_through": place.tolist()})).tables
            if "Straight" in each.title
        )
        branch = locuslab.solve(study, search=False).branches[0]
        stretch = branch.at_lengths(np.linspace(*table.rows[0].arcs, 200) % branch.length)["joints.F"]
        assert np.abs(stretch - place).max(axis=1).min() < 1


BAD = [
    ({"length_unit": None, "masses.crank": {"mass": 1}}, "length_unit", "masses.crank"),
    ({"length_unit": "cubits", "loads.push": {"joint": "B", "force": [1, 0]}}, "length_unit", "loads.push"),
    ({"masses.crank": {"mass": -1}}, "masses.crank.mass", "at least 0|negative"),
    ({"masses.crank": {"mass": 1, "inertia": -1}}, "masses.crank.inertia", "at least 0|negative"),
    (
        {"gears.pair": {"links": ["crank", "coupler"], "ratio": 2}},
        "gears.pair",
        "centres of crank and coupler would part",
    ),
    ({"gears.pair": {"links": ["crank", "rocker"], "ratio": 0}}, "gears.pair.ratio", "zero"),
    ({"drives": {"crank": "t", "rocker": "t"}}, "drives", "1 freedom and 2 drives, so crank and rocker"),
    ({"links.rocker": None, "drives": {"crank": "t"}}, "drives", "2 freedoms and 1 drive, on crank, so coupler"),
    ({"drives.crank": "1/t"}, "drives.crank", "no value at t = 0"),
    ({"input": "rocker", "stroke": [90, 100]}, "stroke", "rocker runs into a dead point"),
    ({"stroke": [5, 5]}, "stroke", "from one position to another"),
    ({"cylinders.ram": {"joints": ["O", "A"]}}, "cylinders.ram.joints", "both on crank"),
    ({"springs.coil": {"joints": ["O", "Z"], "stiffness": 1}}, "springs.coil.joints", "no joint 'Z'"),
    ({"loads.push": {"joint": "B", "force": ["speeed", 0]}}, "loads.push.force.x", "speeed"),
    ({"loads.rub": {"link": "crank", "torque": "sign(diff(rockr, t))"}}, "loads.rub.torque", "rockr"),
    ({"loads.push": {"joint": "B", "link": "crank", "force": [1, 0]}}, "loads.push.joint", "another link than crank"),
    ({"joints.Z": [5, 5], "loads.push": {"joint": "Z", "force": [1, 0]}}, "loads.push.joint", "on no link"),
    ({"drives.crank": "sqrt(t)"}, "drives.crank", "no finite speed"),
    ({"friction.A": {"coefficient": 0.1}}, "friction.A.diameter", "missing"),
    ({"drive_table": "t,crank\n0,0\n2,5\n1,9\n"}, "drive_table", "times must start at 0 and rise"),
]


@pytest.mark.parametrize(("changes", "key", "words"), BAD)
def test_bad_input_names_its_part(changes, key, words):
    with pytest.raises(StudyError, match=words) as raised:
        locuslab.solve(four_bar().replace(changes))
    assert raised.value.key == key


@pytest.mark.parametrize("changes", [BAD[number][0] for number in (0, 6, 9)])
def test_a_refused_machine_is_still_drawn_and_saved(changes, tmp_path):
    study = four_bar().replace(changes)
    now = shown(study)
    assert set(pins(now)) == set(FOUR_BAR)
    assert now.result.warnings
    study.save(tmp_path / "a.locus")
    assert locuslab.load(tmp_path / "a.locus") == study
    assert main(["run", str(tmp_path / "a.locus")]) == 2


@pytest.mark.parametrize("seed", range(6))
def test_the_workspace_of_a_five_bar_is_all_that_its_cranks_reach_on_one_assembly(seed):
    import shapely

    random = np.random.default_rng(seed)
    a, b, tip = 1j * random.uniform(15, 70), complex(random.uniform(90, 140), 10), 50 + 105j
    settings = {"inputs": {"right": 0}, "workspace": "P", "search": False}
    now = shown(
        linkage_of(
            {"O": 0, "Q": 75, "A": a, "B": b, "P": tip}, settings=settings, left="OA", right="QB", rod="AP", tie="BP"
        )
    )
    turns = np.exp(1j * random.uniform(0, math.tau, (2, 3000)))
    first, apart = a * turns[0], 75 + (b - 75) * turns[1] - a * turns[0]
    along = (abs(tip - a) ** 2 - abs(tip - b) ** 2 + np.abs(apart) ** 2) / (2 * np.abs(apart))
    places = (first + apart / np.abs(apart) * (along + 1j * np.sqrt(abs(tip - a) ** 2 - along**2 + 0j)))[
        np.abs(along) < abs(tip - a)
    ]
    [patch] = [each for each in now.scene.items if isinstance(each, Patch)]
    area = shapely.union_all([shapely.Polygon(ring) for ring in patch.polygons])
    is_whole = shapely.contains_xy(area.buffer(0.5), places.real, places.imag).mean() > 0.995
    assert is_whole or "may be missing" in now.result.warnings[0]
    assert is_whole or seed == 4  # dead points all but cut that one's motion in two


def test_a_mean_over_an_input_that_stands_still_is_over_the_curve():
    settings = {
        "input": "strut",
        "measures": {"height": "y(P)"},
        "length_unit": "mm",
        "loads": {"push": {"joint": "P", "force": [1, 0]}},
    }
    result = locuslab.solve(
        linkage_of({"O": 0, "Q": 4, "A": 2 + 3j, "P": 3 + 3j}, settings=settings, strut="OA", stay="QA", arm="AP")
    )
    assert result.measures.height.mean == pytest.approx(3)
    assert "forces" not in result.to_dict()


def test_the_workspace_is_that_of_the_assembly_that_is_drawn():
    def heights(tip):
        settings = {"limits": {"left": [-10, 10], "right": [-10, 10]}, "inputs": {"right": 0}, "workspace": "P"}
        study = linkage_of(
            {"O": 0, "Q": 100, "A": 30j, "B": 100 + 30j, "P": tip},
            settings=settings,
            left="OA",
            right="QB",
            rod="AP",
            tie="BP",
        )
        return next(each for each in shown(study).scene.items if isinstance(each, Patch)).polygons[0][:, 1]

    assert heights(50 + 90j).min() > 30 > heights(50 - 30j).max()


def test_a_workspace_needs_the_cylinders_strokes():
    now = shown(locuslab.load("excavator").replace({"cylinders.boom_ram.stroke": None}))
    assert "Give one to boom_ram" in " ".join(now.result.warnings)
    assert not any(isinstance(each, Patch) for each in now.scene.items)


def test_an_output_without_a_bound_has_no_swing():
    assert locuslab.solve(four_bar(output="m", measures={"m": "1/(cos(crank) - 0.3)"})).swing is None


@pytest.mark.parametrize("name", ["stroke", "gravity", "times", "limits"])
def test_a_parameter_keeps_its_bare_name_beside_a_key_of_that_name(name, tmp_path, capsys):
    study = four_bar(parameters={name: 10}, lengths={"O-A": name})
    assert study.replace({name: 12}).parameters[name] == 12
    study.save(tmp_path / "a.locus")
    assert main(["run", str(tmp_path / "a.locus"), "--set", f"{name}=29"]) == 0
    assert "rocks" in capsys.readouterr().out
    assert study.replace({"stroke": [0, 9]}).settings.stroke == (0, 9)
