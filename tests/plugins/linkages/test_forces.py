import cmath
import math

import numpy as np
import pytest

import locuslab
from locuslab.plugin import Arrow, all_quantities
from locuslab.study.presentation import present
from locuslab_linkages.forces.free_body import free_body
from support.samples import CASES, linkage_of, study_of
from support.sketching import moved

STEP = 2e-3
FIRST, SECOND = np.array([1, -8, 0, 8, -1]) / (12 * STEP), np.array([-1, 16, -30, 16, -1]) / (12 * STEP**2)


def read(result, name, at=None):
    return next(each for each in all_quantities(result) if each.name == name).read(at or result.branches[0])


def random_machine(seed, metres=1e-3):
    """A bundled linkage with random masses, springs, loads and friction, in a unit of so many metres."""
    random, k = np.random.default_rng(seed), 1e-3 / metres
    names = [
        "hoecken",
        "slider-crank",
        "watt-2",
        "quick-return",
        "scotch-yoke",
        "jansen",
        "geared-five-bar",
        "stephenson-1",
    ]
    study = locuslab.load(names[seed % len(names)])
    result, p = locuslab.solve(study, search=False), study.settings
    joints = {name.removeprefix("joints."): k * place for name, place in study.problem.start(result).outputs.items()}
    links = {name: list(own) for name, own in vars(p.links).items()}
    moving = [name for name in links if name != "ground"]
    free = [name for name in joints if name not in links["ground"]]
    pins = [name for name in joints if sum(name in own for own in links.values()) == 2]
    spring = {"joints": [links["ground"][0], free[-1]], "free_length": k * random.uniform(20, 80)}
    return study_of(
        type="linkage",
        length_unit={1e-3: "mm", 1e-2: "cm", 1: "m", 0.0254: "in"}[metres],
        gravity=random.uniform(-10, 10, 2).tolist(),
        joints={name: place.tolist() for name, place in joints.items()},
        links=links,
        slots={
            name: {key: value for key, value in vars(slot).items() if value is not None}
            for name, slot in vars(p.slots).items()
        },
        gears=study.to_dict().get("gears", {}),
        drives={p.input: f"{random.uniform(10, 20)}*t + {random.uniform(100, 200)}*t^2"},
        times=(0.2 + STEP * np.arange(-2, 3)).tolist(),
        masses={
            link: {
                "mass": random.uniform(0.1, 2),
                "com": (joints[links[link][0]] + k * random.uniform(-9, 9, 2)).tolist(),
                "inertia": k**2 * random.uniform(0, 900),
            }
            for link in moving
        },
        springs={"coil": spring | {"stiffness": random.uniform(0.1, 1) / k, "damping": random.uniform(0, 0.1) / k}},
        loads={
            "push": {"joint": free[0], "force": [f"{random.uniform(-20, 20)}*(1 + t)", random.uniform(-20, 20)]},
            "brake": {"link": p.input, "torque": random.uniform(-1, 1)},
        },
        friction={pin: {"coefficient": random.uniform(0, 0.15), "diameter": k * 4} for pin in pins}
        | {slot: {"coefficient": random.uniform(0, 0.1)} for slot in p.slots},
    )


@pytest.mark.parametrize("seed", range(32))
def test_the_power_put_in_is_stored_or_lost(seed):
    """The motion's rates come from differences of the joints' places alone."""
    study = random_machine(seed)
    result, p = locuslab.solve(study), study.settings
    now, points = result.samples[2], result.branches[0].at_values("t", p.times)
    paths = {name: 1e-3 * points[f"joints.{name}"] @ (1, 1j) for name in p.joints}
    drawn = {name: 1e-3 * complex(*place) for name, place in vars(p.joints).items()}

    def turn(link):
        first, *others = p.links[link]
        if link == "ground" or not others:
            return np.zeros(5)
        return np.unwrap(np.angle((paths[others[0]] - paths[first]) / (drawn[others[0]] - drawn[first])))

    stored = lost = 0.0
    for link, mass in vars(p.masses).items():
        first = p.links[link][0]
        centre = paths[first] + (1e-3 * complex(*mass.com) - drawn[first]) * np.exp(1j * turn(link))
        stored += mass.mass * ((SECOND @ centre - complex(*p.gravity)) * np.conj(FIRST @ centre)).real
        stored += 1e-6 * mass.inertia * (FIRST @ turn(link)) * (SECOND @ turn(link))
    coil = p.springs.coil
    length = 1e3 * np.abs(np.subtract(*(paths[joint] for joint in coil.joints)))
    stored += 1e-3 * coil.stiffness * (length[2] - coil.free_length) * (FIRST @ length)
    lost += 1e-3 * coil.damping * (FIRST @ length) ** 2
    for name, friction in vars(p.friction).items():
        if name in p.slots:
            lost += 1e-3 * friction.coefficient * abs(now.slots[name].normal * (FIRST @ points[name]))
            continue
        holder, other = sorted((link for link in p.links if name in p.links[link]), key=lambda link: link != "ground")
        slip = FIRST @ (turn(other) - turn(holder))
        lost += 2e-3 * friction.coefficient * math.hypot(*now.reactions[name][other]) * abs(slip)
    [input], push = p.drives, p.loads.push
    force = complex(float(push.force[0].text.partition("*")[0]) * 1.2, push.force[1])
    supplied = (now.efforts[input] + p.loads.brake.torque) * (FIRST @ turn(input)) + (
        force * np.conj(FIRST @ paths[push.joint])
    ).real
    assert lost > 0
    assert supplied == pytest.approx(stored + lost, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("metres", [1e-2, 1, 0.0254])
@pytest.mark.parametrize("seed", range(8))
def test_answers_do_not_change_with_the_unit(seed, metres):
    ours, theirs = (locuslab.solve(random_machine(seed, unit)) for unit in (metres, 1e-3))
    for name, peak in theirs.to_dict()["forces"].items():
        assert ours.to_dict()["forces"][name] == pytest.approx(peak, rel=2e-3, abs=1e-9), name
    one, other = (each.to_dict()["samples"][2] for each in (ours, theirs))
    for field in ("efforts", "power", "springs", "gears", "shaking_force", "shaking_moment"):
        assert one[field] == pytest.approx(other[field], rel=1e-8, abs=1e-9)
    for pin, forces in other["reactions"].items():
        assert np.array([*one["reactions"][pin].values()]) == pytest.approx(np.array([*forces.values()]), abs=1e-7)


BELTED = {"gears.gears.belt": True, "gears.gears.ratio": 0.5, "gears.gears.tension": 30}
STUDIES = {
    **{f"random {seed}": lambda seed=seed: random_machine(seed) for seed in range(8)},
    **{name: lambda name=name: locuslab.load(name) for name in ("hood", "excavator", "engine", "scissor-lift")},
    "belt": lambda: random_machine(6).replace(BELTED),
    "planetary": lambda: locuslab.load(CASES / "machines" / "planetary.toml"),
    "rack": lambda: locuslab.load("steering").replace({"loads.road": {"link": "left_wheel", "torque": 40}}),
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_free_body_is_in_balance(name):
    result = locuslab.solve(STUDIES[name](), search=False)
    machine, point = (
        result.problem.analysis(result).machine,
        result.branches[0].at_length(0.4 * result.branches[0].length),
    )
    for link in (link for link in result.settings.links if link != "ground"):
        actions = free_body(machine, point, link)
        moments = [
            each.couple + machine.loading.metres * (each.place.conjugate() * each.force).imag for each in actions
        ]
        assert abs(sum(each.force for each in actions)) < 1e-9 * max(abs(each.force) for each in actions) + 1e-9, link
        assert abs(sum(moments)) < 1e-9 * max(map(abs, moments)) + 1e-9, link


def lever(**settings):
    return linkage_of({"O": 0, "Q": 400j, "A": 300}, settings={"length_unit": "mm", "speed": 0} | settings, arm="OA")


def test_a_pendulum_rests_hanging_and_balanced_upright():
    result = locuslab.solve(lever(gravity=[0, -10], masses={"arm": {"mass": 2, "com": [200, 0]}}))
    rests = {round(math.degrees(each["values"]["arm"])): each["stable"] for each in result.to_dict()["rests"]}
    assert rests == {-90: True, 90: False}
    effort = result.to_dict()["forces"]["arm.effort"]
    assert (abs(effort["peak"]), effort["rms"]) == pytest.approx((4, 4 / math.sqrt(2)), rel=1e-6)


def test_a_spring_of_no_free_length_balances_a_lamp_everywhere():
    springs = {"coil": {"joints": ["Q", "A"], "stiffness": 4 / 120, "free_length": 0}}
    result = locuslab.solve(lever(gravity=[0, -10], masses={"arm": {"mass": 2, "com": [200, 0]}}, springs=springs))
    assert result.to_dict()["forces"]["arm.effort"] == {"peak": 0, "rms": 0}


def test_a_gas_spring_stiffens_as_it_closes_and_has_no_force_beyond_its_stroke():
    strut = {"joints": ["Q", "A"], "force": 100, "extended": 500, "stroke": 400, "progression": 1.5}
    result = locuslab.solve(lever(stroke=[0, 90], gas_springs={"strut": strut}))
    assert read(result, "strut.push")[[0, -1]] == pytest.approx([100, 150])
    beyond = locuslab.solve(lever(stroke=[-10, 90], gas_springs={"strut": strut}))
    assert "gas spring strut" in beyond.warnings[0]
    assert beyond.to_dict()["forces"]["arm.effort"]["peak"] is None


def test_a_mass_follows_from_the_outline_and_the_material():
    result = locuslab.solve(
        lever(speed=600 / math.tau, width=40, hole=10, masses={"arm": {"material": "steel", "thickness": 5}})
    )
    kilograms = 7850e-9 * 5 * (300 * 40 + math.pi * 20**2 - 2 * math.pi * 5**2)
    assert read(result, "shaking.force") == pytest.approx(kilograms * 0.15 * 100)


def test_a_load_may_depend_on_speed_and_on_a_measure():
    loads = {"drag": {"link": "arm", "torque": "-0.5*diff(arm, t) - height/100"}}
    result = locuslab.solve(lever(speed=120 / math.tau, loads=loads, measures={"height": "y(A)"}))
    height = result.branches[0]["joints.A"][:, 1]
    assert read(result, "arm.effort") == pytest.approx(1 + height / 100)
    assert read(result, "arm.holding") == pytest.approx(height / 100, abs=1e-12)
    assert read(result, "arm.power") == pytest.approx(2 + height / 50)


def test_a_tooth_force_follows_from_the_pitch_radius_and_the_pressure_angle():
    settings = {
        "length_unit": "mm",
        "gears": {"pair": {"links": ["a", "b"], "ratio": -0.5}},
        "loads": {"work": {"link": "b", "torque": 8}},
    }
    result = locuslab.solve(linkage_of({"O": 0, "Q": 60, "A": 10j, "B": 60 + 10j}, settings=settings, a="OA", b="QB"))
    assert read(result, "pair.tooth") == pytest.approx(8 / 0.04)
    assert read(result, "O.force") == pytest.approx(200 / math.cos(math.radians(20)))
    assert read(result, "a.effort") == pytest.approx(4)


def test_friction_that_locks_a_slider_gives_no_number():
    b = 50 * cmath.rect(1, math.radians(80))
    slots = {"way": {"joint": "A", "on": "ground", "angle": 0}, "rise": {"joint": "B", "on": "ground", "angle": 90}}
    settings = {
        "length_unit": "mm",
        "input": "rise",
        "stroke": [-1, 0],
        "slide_speed": -1,
        "friction": {"way": {"coefficient": 0.5}},
    }
    study = linkage_of(
        {"A": 0, "B": b}, "", slots, settings | {"loads": {"push": {"joint": "A", "force": [10, 0]}}}, rod="AB"
    )
    locked, free = (locuslab.solve(study.replace({"friction.way.coefficient": each})) for each in (0.5, 0.1))
    assert "Friction in way locks it" in " ".join(locked.warnings)
    assert np.isnan(read(locked, "rise.effort")).all()
    assert np.isfinite(read(free, "rise.effort")).all()


def test_forces_have_no_bound_at_a_dead_point():
    result = locuslab.solve(locuslab.load("chebyshev").replace({"loads.push": {"joint": "P", "force": [1, 0]}}))
    table = result.problem.tables(result)[0]
    assert table.rows[0].cells[2] == "no bound"
    assert "Set a working stroke" in " ".join(result.warnings)


def peaks(study):
    return {name: each["peak"] for name, each in locuslab.solve(study).to_dict()["forces"].items()}


@pytest.mark.parametrize("share", [0, 0.3, 0.6])
def test_a_load_in_time_starts_in_the_drawn_pose_wherever_the_crank_was_left(share):
    study = locuslab.load("hoecken").replace({"loads.kick": {"link": "crank", "torque": "10*exp(-3*t) - 2"}})
    result = locuslab.solve(moved(study, share)).to_dict()
    assert (result["forces"]["crank.effort"]["peak"], result["rests"]) == (pytest.approx(-8, rel=1e-3), [])


def test_only_forces_that_grow_without_limit_have_no_bound():
    rocking = locuslab.load("chebyshev").replace({"speed": 0, "loads.turn": {"link": "left", "torque": 2}})
    assert peaks(rocking)["left.effort"] == pytest.approx(-2)
    assert peaks(lever(loads={"pole": {"link": "arm", "torque": "1/(cos(arm) - 0.3)"}}))["arm.effort"] is None
    slots, push = {"s": {"joint": "B", "on": "ground", "angle": 0}}, {"push": {"joint": "B", "force": [100, 0]}}
    isosceles = linkage_of(
        {"O": 0, "A": 30 + 40j, "B": 60}, "O", slots, {"length_unit": "mm", "loads": push}, a="OA", b="AB"
    )
    assert (peaks(isosceles)["s.normal"], abs(peaks(isosceles)["a.effort"])) == (None, pytest.approx(10))


@pytest.mark.parametrize("speed", [0, 10, -10])
def test_a_strokes_peak_is_the_worse_of_its_two_ways(speed):
    loads = {"rub": {"link": "arm", "torque": "-2*sign(diff(arm, t))"}, "push": {"link": "arm", "torque": 5}}
    found = locuslab.solve(lever(stroke=[0, 40], speed=speed, loads=loads)).to_dict()["forces"]["arm.effort"]
    assert found == pytest.approx({"peak": -7, "rms": math.sqrt((49 + 9) / 2)})


def test_a_mass_from_the_usual_outline_does_not_change_with_the_unit():
    def machine(unit, k):
        settings = {"length_unit": unit, "masses": {"arm": {"material": "steel", "thickness": 5 * k}}}
        return linkage_of({"O": 0, "A": 317 * k}, "O", settings=settings, arm="OA")

    assert peaks(machine("ft", 1 / 304.8)) == pytest.approx(peaks(machine("mm", 1)))


def test_a_spring_is_free_in_the_drawn_pose_with_the_stated_lengths():
    result = locuslab.solve(lever(lengths={"O-A": 350}, springs={"coil": {"joints": ["Q", "A"], "stiffness": 9}}))
    assert read(result, "coil.push", result.problem.start(result)) == pytest.approx(0, abs=1e-8)


def test_a_load_that_acts_on_little_of_the_stroke_sets_the_arrows_scale_and_rounding_gets_no_arrow():
    study = locuslab.load("toggle-clamp")
    shown = present(study, locuslab.solve(study))
    [pad] = [item for item in shown.items_at(shown.seed) if isinstance(item, Arrow) and item.text]
    assert pad.text == "720 N"
    assert 10 < np.hypot(*pad.vector) < 80
