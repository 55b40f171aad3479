"""Units, welds, cylinders, springs, gears and drives, against closed forms."""

import math

import numpy as np
import pytest

from locuslab import StudyError, load, solve
from locuslab.plugin import Added, Handle, Label, Request
from locuslab_multibody.view import comparison, report, tables
from support.machines import table_of
from support.samples import study_of

G = 9.81


def pin(name, parent, child, at, axis=(0, -1, 0), type="revolute"):
    return {"name": name, "type": type, "parent": parent, "child": child, "at": [*at], "axis": [*axis]}


def body(name, mass, com, inertia=(0, 0, 0)):
    return {"name": name, "mass": mass, "com": [*com], "inertia": [*inertia]}


def lever(k=1.0, **keys):
    """An arm of 2 kg with its centre half a metre out, in a unit of which `k` make a metre."""
    parts = {
        "bodies": [body("arm", 2, (0.5 * k, 0, 0), (0, 0.1 * k * k, 0.1 * k * k))],
        "joints": [pin("pivot", "ground", "arm", (0, 0, 0))],
        "points": [
            {"name": "tip", "body": "arm", "at": [k, 0, 0]},
            {"name": "foot", "body": "ground", "at": [0, 0, -k]},
        ],
    }
    return study_of(type="multibody", **(parts | {"drives": {"pivot": "0.3*t^2"}, "times": [0.5, 1]} | keys))


def efforts(study, name="pivot"):
    return np.array([sample["efforts"][name] for sample in solve(study).to_dict()["samples"]])


@pytest.mark.parametrize(("unit", "k"), [("", 1), ("mm", 1000), ("in", 1 / 0.0254)])
def test_a_spring_and_damper_on_a_lever_in_any_unit(unit, k):
    spring = {"name": "coil", "points": ["foot", "tip"], "stiffness": 40 / k, "free_length": 1.6 * k, "damping": 3 / k}
    load_ = {"body": "arm", "at": [k, 0, 0], "moment": [0, 1.5, 0]}
    result, t = solve(study := lever(k, length_unit=unit, springs=[spring], loads=[load_])), np.array([0.5, 1])
    angle, rate = 0.3 * t**2, 0.6 * t
    length = np.sqrt(2 + 2 * np.sin(angle))
    push = 40 * (1.6 - length) - 3 * np.cos(angle) / length * rate
    wanted = 0.6 * 0.6 + G * np.cos(angle) - push * np.cos(angle) / length + 1.5
    assert efforts(study) == pytest.approx(wanted, rel=1e-9)
    last = result.to_dict()["samples"][1]
    assert (last["springs"]["coil"], last["powers"]["pivot"]) == pytest.approx((push[1], wanted[1] * 0.6))
    assert not result.warnings


def test_an_unknown_unit_is_metres_with_a_warning_and_a_typed_unit_needs_none():
    result = solve(study := lever(length_unit="cubit"))
    assert efforts(study) == pytest.approx(efforts(lever()))
    assert "'cubit' is not one that is known" in result.warnings[0]
    assert lever().replace({"bodies.0.com.x": "250 mm"}).settings.bodies[0].com[0] == 0.25


def test_a_cylinder_between_two_points_holds_the_lever_by_its_arm():
    cylinders = [{"name": "ram", "points": ["foot", "tip"]}]
    study = lever(1000, length_unit="mm", cylinders=cylinders, drives={"ram": "100"}, derivatives=True)
    length = math.sqrt(2) + 0.1
    assert efforts(study, "ram") == pytest.approx(G * length)
    sample = solve(study).to_dict()["samples"][0]
    assert sample["effort_derivatives"]["d_position"] == [[pytest.approx(G / 1000)]]
    assert sample["joints"]["ram"]["q"] == [pytest.approx(100)]


def test_a_rack_carries_its_rotors_inertia_and_its_bearing_no_torque():
    study = study_of(
        type="multibody",
        length_unit="mm",
        bodies=[body("table", 30, (0, 0, 0)), body("rotor", 1, (0, 0, 100), (0, 500, 0)), body("part", 5, (0, 0, 50))],
        joints=[
            pin("rail", "ground", "table", (0, 0, 0), (0, 0, 1), "prismatic"),
            pin("motor", "ground", "rotor", (0, 0, 100)),
            pin("clamp", "table", "part", (0, 0, 50), type="fixed"),
        ],
        couplings=[{"joints": ["motor", "rail"], "ratio": 4}],
        drives={"rail": "100*t^2"},
        actuators=["motor"],
        times=[0, 2],
    )
    result = solve(study).to_dict()
    assert efforts(study, "motor") == pytest.approx(35 * (G + 0.2) * 0.004 + 500e-6 * 50)
    joints = result["samples"][1]["joints"]
    assert (result["mobility"], joints["motor"]["q"]) == (1, [pytest.approx(100)])
    assert [joints["motor"]["reaction"][4], joints["rail"]["reaction"][2]] == pytest.approx([0, 0], abs=1e-9)
    assert joints["clamp"]["reaction"][2] == pytest.approx(5 * (G + 0.2))
    assert result["samples"][1]["balance_residual"] < 1e-12


def test_degrees_a_table_and_a_smooth_step_drive_alike():
    times = np.linspace(0, 1, 6)
    table = table_of(times, np.degrees(0.3 * times**2), header="t,pivot (deg)")
    wanted = efforts(lever())
    assert efforts(lever(drives={"pivot": "0.3*180/pi*t^2 deg"})) == pytest.approx(wanted)
    assert efforts(lever(drives={}, drive_table=table)) == pytest.approx(wanted)
    step = solve(lever(drives={"pivot": {"to": 30, "end": 1}}, gravity=[0, 0, 0])).to_dict()
    assert step["samples"][1]["joints"]["pivot"]["q"] == [pytest.approx(math.pi / 6)]
    assert step["rms_efforts"]["pivot"] == pytest.approx(0.6 * math.pi / 6 * math.sqrt(120 / 7), rel=1e-6)
    assert step["work"]["pivot"] == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize(
    ("law", "jumps"), [("max(0, t - 0.37)", True), ("sin(40*t)", False), ("max(0, t - 0.37)^2", False)]
)
def test_a_jump_in_speed_is_warned_of(law, jumps):
    assert any("jumps at t = 0.37 s" in each for each in solve(lever(drives={"pivot": law})).warnings) == jumps


def test_a_cylinder_drawn_by_its_slide_aims_at_a_pin_that_is_dragged():
    stated = lever().to_dict()
    bodies = [*stated["bodies"], body("barrel", 0, (0, 0, 0)), body("rod", 0, (0, 0, 0))]
    strut = [
        pin("base", "ground", "barrel", (0, 0, -1)),
        pin("ram", "barrel", "rod", (0.5, 0, -0.5), (1, 0, 1), "prismatic"),
        pin("eye", "rod", "arm", (1, 0, 0)),
    ]
    result = solve(study := lever(bodies=bodies, joints=[*stated["joints"], *strut], drives={"ram": "0"}))
    items = result.problem.scene_at(result, result.branches[0].point(0))
    handle = next(item for item in items if isinstance(item, Handle) and item.name == "joint base")
    moved = study.replace(handle.drag(np.array([0, 0, -1.0]), np.array([0, 0, -0.7])))
    assert efforts(moved, "ram") == pytest.approx(G * math.hypot(1, 0.7) / 0.7)
    assert "side load" in solve(study.replace({"joints.1.at": [0, 0, -0.7]})).warnings[0]


def test_a_gimbal_counts_as_a_ball_and_a_spare_freedom_is_named():
    table = (drawn := load("rssr")).to_dict()
    ball = next(joint for joint in reversed(table["joints"]) if joint["type"] == "spherical")
    names = [ball["parent"], "k1", "k2", ball["child"]]
    pins = [
        pin(f"c{k}", *names[k : k + 2], ball["at"], axis) for k, axis in enumerate([(1, 1, 1), (1, -1, 0), (1, 1, -2)])
    ]
    rings = [body(name, 0, ball["at"]) for name in names[1:3]]
    joints = [*(joint for joint in table["joints"] if joint is not ball), *pins]
    study, motor = (
        drawn.replace({"bodies": table["bodies"] + rings, "joints": joints}),
        next(iter(drawn.settings.drives)),
    )
    assert efforts(study, motor) == pytest.approx(efforts(drawn, motor), abs=1e-7)
    with pytest.raises(StudyError, match="nothing holds pivot"):
        solve(lever(drives={}))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"springs": [{"name": "coil", "points": ["tip", "toe"], "stiffness": 1}]}, r"no point 'toe'.*\(in 'coil'\)"),
        ({"cylinders": [{"name": "ram", "points": ["tip", "tip"]}]}, "both its ends are on 'arm'"),
        ({"couplings": [{"joints": ["pivot", "pivot"], "ratio": 2}]}, "to itself"),
        ({"bodies": [body("arm", -1, (0, 0, 0))]}, r"bodies.0.mass: .*\(in 'arm'\)"),
        ({"joints": [pin("pivot", "ground", "arm", (0, 0, 0), type="fixed")]}, "nothing moves"),
        ({"drive_table": "t,pivot\n0,0\n1,5\n"}, "driven by the table too"),
        ({"comparison": "t,other\n0,0\n"}, "pivot angle"),
    ],
)
def test_bad_input_names_its_part(keys, words):
    with pytest.raises(StudyError, match=words):
        solve(lever(**keys))


def test_another_programs_positions_and_efforts_are_laid_over_ours():
    times = np.array([1, 0.5])
    columns = (
        times,
        np.degrees(0.3 * times**2) + np.array([0, 0.2]),
        1000 * efforts(lever())[::-1] + 10,
        1000 * np.cos(0.3 * times**2),
    )
    result = solve(lever(comparison=table_of(*columns, header="time,pivot angle,pivot effort (N mm),tip x (mm)")))
    errors = {row.cells[0]: row.cells[1] for row in comparison.table(result).rows}
    assert errors == pytest.approx({"pivot angle": 0.2, "pivot effort": 0.01, "tip x": 0}, abs=1e-8)
    assert len(result.problem.figures(result)) == 6


def test_the_report_and_the_graph_of_a_suspension():
    result = solve(study := load("double-wishbone").replace({"title": "<b>Front</b>", "graph": True}))
    page = report.page(result, None).decode()
    assert all(words in page for words in ("&lt;b&gt;Front", "RMS effort", "coil push", "camber"))
    [graph] = study.problem.canvases(result)
    assert graph.scene.caption == "4 bodies, 2 loops"
    node = next(item for item in graph.scene.items if isinstance(item, Label) and item.text == "upright")
    assert graph.click(np.asarray(node.position)) == {"highlight": "upright"}


@pytest.mark.parametrize("name", ["engine", "excavator", "geared-five-bar", "scissor-lift", "quick-return"])
def test_a_planar_sketch_converts_to_a_chain_that_moves(name):
    sketch = load(name)
    action = next(each for each in sketch.problem.actions if "Spatial" in each.title)
    assert solve(study_of(**action.make(sketch.to_dict(), solve(sketch), None))).loaded


def test_a_converted_sketch_needs_the_same_torque():
    masses = {"crank": {"mass": 1, "com": [10, 5], "inertia": 300}, "rod": {"mass": 2, "com": [60, 12], "inertia": 900}}
    sketch = study_of(
        type="linkage",
        length_unit="mm",
        input="crank",
        gravity=[0, -G],
        joints={"O": [0, 0], "A": [18, 24], "B": [90, 3]},
        links={"ground": ["O"], "crank": ["O", "A"], "rod": ["A", "B"]},
        slots={"stroke": {"joint": "B", "on": "ground", "angle": 10}},
        masses=masses,
        springs={"return": {"joints": ["O", "B"], "stiffness": 0.2, "free_length": 50}},
        loads={"push": {"joint": "B", "force": [-30, 0]}},
        drives={"crank": "200*t^2"},
        times=[0.3, 0.9],
    )
    action = next(each for each in sketch.problem.actions if "Spatial" in each.title)
    chain = study_of(**action.make(sketch.to_dict(), solve(sketch), None))
    assert efforts(chain, "O") == pytest.approx(efforts(sketch, "crank"), rel=1e-8)


def test_a_brief_step_in_a_long_motion_counts_in_the_rms_and_does_no_net_work():
    step = {"pivot": {"to": 30, "start": 7, "end": 7.1}}
    fields = solve(lever(drives=step, gravity=[0, 0, 0], times=[0, 20])).to_dict()
    assert fields["rms_efforts"]["pivot"] == pytest.approx(
        0.6 * math.pi / 6 / 0.01 * math.sqrt(120 / 7 / 200), rel=2e-3
    )
    assert fields["work"]["pivot"] == pytest.approx(0, abs=0.02)


def test_a_platform_may_stand_on_cylinders_alone():
    feet, heads = (np.exp(1j * np.radians(120 * (np.arange(6) // 2) + gap * np.tile([-1, 1], 3))) for gap in (15, 45))
    ends = [("ground", f"f{k}", at, 0) for k, at in enumerate(feet)] + [
        ("top", f"h{k}", at / 2, 1) for k, at in enumerate(heads)
    ]
    study = lever(
        bodies=[body("top", 6, (0, 0, 1))],
        joints=[],
        points=[{"name": name, "body": on, "at": [at.real, at.imag, z]} for on, name, at, z in ends],
        cylinders=[{"name": f"c{k}", "points": [f"f{k}", f"h{k}"]} for k in range(6)],
        drives={f"c{k}": "0" for k in range(6)},
    )
    assert efforts(study, "c3") == pytest.approx(G * math.hypot(abs(feet[0] - heads[0] / 2), 1))


def test_a_new_name_reaches_pasted_tables_and_a_cylinders_balls():
    table = {
        "comparison": "t,ram slide,rampart x\n1,2,3\n",
        "drive_table": "ram.csv",
        "sums": {"s": "ram_base_fx + ram_fx"},
    }
    changes = load("boom").problem.renamed(table, "cylinders", "ram", "jack")
    assert changes == {"comparison": "t,jack slide,rampart x\n1,2,3\n", "sums": {"s": "jack_base_fx + jack_fx"}}


def test_during_a_drag_the_peaks_are_near_and_the_rms_waits():
    study = load("boom")
    exact, rough = (
        study.problem.solve(study.settings, Request(hurried=hurried, length_unit=study.length_unit))
        for hurried in (False, True)
    )
    [(peak, rms)], [(rough_peak, waiting)] = (
        [table.rows[0].cells[1:3] for table in study.problem.tables(each) if table.title == "Actuators"]
        for each in (exact, rough)
    )
    assert (rough_peak, waiting) == (pytest.approx(peak, rel=1e-2), "…")
    assert 0 < rms <= peak


def test_the_exported_samples_have_measures_in_the_units_that_the_window_shows():
    result = solve(load("double-wishbone").replace({"measures.push": Added("coil_push [kN]")}))
    heading, *parts = tables.samples(result, None)
    columns = dict(zip(heading.columns, zip(*(row.cells for part in parts for row in part.rows))))
    samples = result.to_dict()["samples"]
    assert columns["push (kN)"] == pytest.approx(np.divide(columns["coil push (N)"], 1000))
    assert columns["camber (°)"] == pytest.approx([math.degrees(each["measures"]["camber"]) for each in samples])


@pytest.mark.parametrize("typed", ["-10 to 2*5", "-10, 2*5", "−10  to  2*5"])
def test_a_joints_limits_are_typed_with_a_comma_or_a_word(typed):
    setting = lever(limits={"pivot": [-90, 90]}).lookup("limits.pivot")[0]
    assert setting.from_text(typed) == [-10, "2*5"]
