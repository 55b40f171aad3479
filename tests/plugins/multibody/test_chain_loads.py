import itertools
import json

import numpy as np
import pytest

from locuslab import StudyError, load, solve
from locuslab_multibody.loads.dynamics_model import DynamicsModel
from locuslab_multibody.loads.reactions import Reactions
from support.chains import LOOPS, body, joint, random_loop, solved
from support.samples import CASES


def numbers(values):
    return np.array(values, float)


@pytest.mark.parametrize("case", sorted((CASES / "multibody").glob("*.toml")), ids=lambda path: path.stem)
def test_the_known_answers(case):
    found, known = solve(load(case)).to_dict(), json.loads(case.with_suffix(".json").read_text())
    assert all(found[key] == known[key] for key in ("mobility", "redundant_constraints"))
    for sample, expected in zip(found["samples"], known["samples"], strict=True):
        assert sample["efforts"] == pytest.approx(expected["efforts"], rel=1e-9)
        assert sample["balance_residual"] < 1e-10
        for name, fields in expected["joints"].items():
            for key, values in fields.items():
                np.testing.assert_allclose(numbers(sample["joints"][name][key]), numbers(values), 1e-8, 1e-8)
        for key, values in expected.get("effort_derivatives", {}).items():
            np.testing.assert_allclose(sample["effort_derivatives"][key], values, 0, 1e-6 * np.abs(values).max())


def test_the_manipulator_has_37_forces_and_28_moments_determined_in_body_axes():
    assert "37 of 54 forces and 28 of 54 moments" in solve(load("seven-freedoms")).summary


@pytest.mark.parametrize("letters, seed", list(itertools.product(LOOPS, range(2, 5))))
def test_the_power_put_in_is_the_rate_of_the_energy(letters, seed):
    """All but the effort comes from differences of poses."""
    result, step = solved(**random_loop(letters, seed)), 2e-4
    assert not result.stop
    machine, at = DynamicsModel(result.settings), result.at_times(0.05 + step * np.arange(-4, 5))

    def rate(values):
        return (8 * (values[3:-1] - values[1:-3]) - values[4:] + values[:-4]) / (12 * step)

    rotations, centres = at.frames.rotations, at.frames.carried(np.arange(len(machine.masses)), machine.centres)
    spins = (rotations[2:-2].swapaxes(2, 3) @ rate(rotations))[..., [2, 0, 1], [1, 2, 0]]
    energy = (rate(centres) ** 2).sum(axis=2) @ machine.masses / 2 - centres[2:-2] @ machine.gravity @ machine.masses
    energy += np.einsum("nbi,bij,nbj->n", spins, machine.tensors, spins) / 2
    velocity = rate(at.frames.carried([2], machine.loads[0].at))[2, 0]
    power = velocity @ [0.15, 2, -5] + rotations[4, 2] @ spins[2, 2] @ [1, np.cos(0.05), 0]
    assert power + at.efforts[4, 0] * 0.04 * np.cos(1) == pytest.approx(rate(energy)[0], rel=1e-4)
    assert at.reactions.residual.max() < 1e-10


@pytest.mark.parametrize("name", ["rssr", "stewart-platform", "redundant-platform"])
def test_the_derivatives_are_those_of_the_efforts(name):
    study, step = load(name).replace({"times": [0.4], "derivatives": True}), 1e-5
    [sample], (drive, formula) = solve(study).to_dict()["samples"], next(iter(study.to_dict()["drives"].items()))
    for order, nudge in (("d_position", "1"), ("d_rate", "(t - 0.4)"), ("d_acceleration", "(t - 0.4)^2 / 2")):
        nudged = (study.replace({f"drives.{drive}": f"{formula} + {by} * {nudge}"}) for by in (step, -step))
        more, less = (solve(each).arrays().efforts[0] for each in nudged)
        found = numbers(sample["effort_derivatives"][order])[:, 0]
        assert found == pytest.approx((more - less) / (2 * step), rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("length, mass, shift", [(1e3, 1e-3, 0), (1e-6, 1e6, 0), (1, 1, 1e3)])
def test_what_is_determined_does_not_change_with_units_or_origin(length, mass, shift):
    table = load("seven-freedoms").to_dict()
    usual, slides = solved(**table).arrays(), [each["name"] for each in table["joints"] if each["type"] == "prismatic"]
    for part in (*table["bodies"], *table["joints"]):
        part |= {key: (length * numbers(part[key]) + shift).tolist() for key in ("com", "at") if key in part}
    for each in table["bodies"]:
        each |= {"mass": mass * each["mass"], "inertia": (mass * length**2 * numbers(each["inertia"])).tolist()}
    table["drives"] |= {name: f"{length} * ({table['drives'][name]})" for name in slides}
    scaled, units = solved(**table, gravity=[0, 0, -9.81 * length]).arrays(), mass * np.repeat([length, length**2], 3)
    np.testing.assert_allclose(scaled.reactions / units, usual.reactions, 1e-6, 1e-4)
    np.testing.assert_allclose(scaled.reactions_child_axes / units, usual.reactions_child_axes, 1e-6, 1e-4)


def test_two_bearings_carry_a_known_total_and_unknown_shares_along_their_axis():
    pins = [joint(name, "revolute", "ground", "door", [0, 0, z], [0, 0, 1]) for name, z in (("low", 0), ("high", 2))]
    sums = {"total": "low_fz + high_fz", "difference": "low_fz - high_fz"}
    table = {"bodies": [body("door", [0.5, 0, 1], 20)], "joints": pins, "drives": {"low": "t"}, "sums": sums}
    [sample] = solved(**table, times=[1]).to_dict()["samples"]
    assert sample["sums"] == {"total": pytest.approx(20 * 9.81), "difference": None}
    assert sample["joints"]["low"]["reaction"] == [*[None] * 5, pytest.approx(0)]


def test_a_structure_needs_no_drive():
    feet = [
        joint(f"foot{k}", "spherical", "ground", f"leg{k}", [x, y, 0])
        for k, (x, y) in enumerate([(1, 0), (0, 1), (-1, -1)])
    ]
    tops = [joint(f"top{k}", "spherical", "leg0", f"leg{k}", [0, 0, 1]) for k in (1, 2)]
    feet[0] |= {"type": "universal", "axis": [0, 1, 0], "axis2": [1, 0, 1]}
    legs = [body(f"leg{k}", [0, 0, 1], 3.0 * (not k)) for k in range(3)]
    reactions = solved(bodies=legs, joints=feet + tops, times=[0]).arrays().reactions
    assert reactions[0, :3, 2] == pytest.approx([9.81] * 3)


def test_the_peak_is_the_largest_effort_at_any_time():
    study = load("boom").replace({"times.count": 2})
    [name, peak, unit, _] = study.problem.tables(solve(study))[0].rows[0].cells
    dense = solve(study.replace({"times.count": 3000})).arrays().efforts[:, 0]
    assert (name, unit) == ("lift effort", "N")
    assert 0 <= peak - dense.max() < 1e-3


def test_imported_reactions_are_judged_by_admissibility_and_distance():
    study = load("boom")
    result = solve(study)
    reactions = result.at_times(np.array([0.5, 1, 1.5])).reactions
    theirs = reactions.one + 500 * reactions.family.sum(axis=1)
    theirs[1, 0, 0] += 100
    theirs[2, 0, 4] += 100
    names = [each.name for each in study.settings.joints]
    rows = (
        ";".join([f"{t}", name.upper(), *map(str, own)])
        for t, each in zip((0.5, 1, 1.5), theirs)
        for name, own in zip(names, each)
    )
    text = "\n".join(["Time (s);Joint;Fx;Fy;Fz;Mx (N m);My;Mz", *rows]).replace(".", ",")
    checks = solve(study.replace({"reactions": text})).to_dict()["imported"]
    assert [(each["admissible"], each["balanced"]) for each in checks] == [(True, True), (True, False), (False, False)]
    assert checks[0]["distance"] < 1e-8
    assert checks[1]["distance"] == pytest.approx(100)
    with pytest.raises(StudyError, match=r"'front_b' is missing at t = 1\.5"):
        solve(study.replace({"reactions": text.rpartition("\n")[0]}))


@pytest.fixture(scope="module")
def uneven():
    """Its point masses are 2, 3 and 4 kg."""
    study, masses = load("redundant-platform"), np.array([2, 3, 4])
    points = numbers([each.at for each in study.settings.joints[2::3]])
    centre = masses @ points / 9
    inertia = masses @ ((points - centre) ** 2).sum(axis=1)
    changes = {"bodies.0.com": centre.tolist(), "bodies.0.inertia": [inertia / 2, inertia, inertia / 2]}
    at = solve(study.replace(changes)).at_times(np.array([0.7]))
    return at, {name: at.sharing.efforts(name) for name in at.sharing.offered}, masses


def test_every_distribution_gives_the_motion_and_the_least_norm_one_is_least(uneven):
    at, efforts, _ = uneven
    for each in efforts.values():
        assert at.dynamics.leverage[0] @ each[0] == pytest.approx(at.dynamics.needed[0])
    assert efforts["least-norm"][0] == pytest.approx(np.linalg.pinv(at.dynamics.leverage[0]) @ at.dynamics.needed[0])
    assert at.sharing.interaction(efforts["least-norm"]) > 0.1


def test_a_legs_force_balances_its_motors(uneven):
    at, efforts, _ = uneven
    places, forces = at.frames.places[0].reshape(3, 3, 3), at.sharing.forces(efforts["least-norm"])[0]
    moments = np.cross(places[:, 2:] - places[:, :2], forces[:, None])[..., 1]
    assert moments.ravel() == pytest.approx(efforts["least-norm"][0])


def test_the_equilibrating_distribution_has_no_interaction_forces(uneven):
    at, efforts, _ = uneven
    forces, points = at.sharing.forces(efforts["equilibrating"])[0], at.sharing.points[0]
    for i, j in itertools.combinations(range(3), 2):
        assert (forces[i] - forces[j]) @ (points[i] - points[j]) == pytest.approx(0, abs=1e-10)
    assert at.sharing.internal(efforts["equilibrating"]) > 0.1


def test_the_manipulating_distribution_moves_point_masses_as_one_body(uneven):
    at, efforts, masses = uneven
    changes, points = at.sharing.forces(efforts["manipulating"])[0] / masses[:, None], at.sharing.points[0]
    for i, j in itertools.combinations(range(3), 2):
        assert (changes[i] - changes[j]) @ (points[i] - points[j]) == pytest.approx(0, abs=1e-8)
    assert at.sharing.internal(efforts["manipulating"]) < 1e-10 < 0.1 < at.sharing.interaction(efforts["manipulating"])


def test_it_says_when_no_point_masses_exist_or_a_leg_cannot_push_every_way():
    study = load("redundant-platform")
    with pytest.raises(StudyError, match="no point masses"):
        solve(study.replace({"bodies.0.inertia": [1, 1, 1], "distribution": "manipulating"}))
    weak = solve(study.replace({"actuators": ["hip1", "knee1", "hip2", "hip3"]}))
    assert "only weighted minima" in weak.warnings[0]
    assert "Equilibrating" not in study.problem.tables(weak)[1].columns


def test_a_stored_format_1_study_opens_whole():
    found = solve(load(CASES / "format-1" / "every_multibody_key.locus")).to_dict()
    assert found["samples"][1]["efforts"] == pytest.approx({"low": 2, "high": 2})
    assert found["imported"][0]["balanced"]
    assert found["samples"][1]["sums"] == pytest.approx({"weight": 230})


def test_imported_reactions_may_be_in_kilonewtons():
    table = "t,Joint,Fx,Fy,Fz (kN),Mx (Nm),My [kN·m],Mz (N*m)\n0,LOW,0,0,0.23,0,-0.1,0\n0,high,0,0,0,0,0,0"
    study = load(CASES / "format-1" / "every_multibody_key.locus").replace({"reactions": table})
    assert solve(study).to_dict()["imported"][0]["distance"] < 1e-9


def test_reactions_of_another_distribution_are_a_solution_too(uneven):
    at, efforts, _ = uneven
    assert at.reactions.judged(Reactions(at.dynamics, efforts["least-norm"]).one).distance < 1e-9


def test_a_brief_load_is_in_the_peak_and_one_that_ends_stops_the_motion():
    def loaded(force):
        return solve(load("boom").replace({"loads": [{"body": "bucket", "at": [3, 0, 1], "force": [0, 0, force]}]}))

    struck, ended = loaded("-50000 * exp(-((t - 1.313) / 0.004)^2)"), loaded("-5000 * sqrt(1 - t)")
    blow = struck.at_times(np.array([1.313])).efforts[0, 0]
    assert struck.problem.tables(struck)[0].rows[0].cells[1] == pytest.approx(blow, rel=1e-5)
    assert blow > 2e5
    assert ended.stop.time == pytest.approx(1, abs=1e-3)
    assert "22 of 39 forces" in ended.summary


def test_the_export_has_a_word_and_no_number_for_what_is_not_determined():
    exporter = load("boom").problem.exporters[0]
    table = exporter.write(solve(load("boom")), None)
    first = dict(zip(table.columns, table.rows[0].cells, strict=True))
    assert first["rear_a fx body (N)"] == "undetermined"
    assert first["sum both_links"] < -1000
    assert (exporter.extension, len(table.rows)) == (".csv", 61)


def test_derivatives_are_listed_at_the_start_even_if_rounding_has_moved_it():
    random, study = np.random.default_rng(0), load("seven-freedoms").replace({"times": [0, 1e-4], "derivatives": True})
    for _ in range(10):
        result = solve(study.replace({"offsets": {"slew": random.uniform(-1, 1)}}))
        assert result.listed_derivatives[0]["t"] == pytest.approx([0, 1e-4])
