"""Three, four and five poses."""

import json

import numpy as np
import pytest
from matplotlib.path import Path

import locuslab
from locuslab.plugin import Curve, Handle, Patch
from locuslab.study.solving import solve_job
from support.candidates import misses, synthesis
from support.samples import CASES

FIVE = locuslab.load(CASES / "synthesis" / "five_poses_four_dyads.toml")
THREE = FIVE.replace({"poses": [list(pose) for pose in FIVE.settings.poses[::2]], "least_transmission": 20})
FOUR = FIVE.replace({"poses": [list(pose) for pose in FIVE.settings.poses[:4]]})


def radii(study, fixed, moving):
    """The distances from a pivot to a pin in each pose, given the pin in the body's own frame."""
    x, y, angle = np.transpose(study.settings.poses)
    return np.abs(x + 1j * y + np.exp(1j * np.radians(angle)) * moving - fixed)


def items(result, kind):
    return [item for item in result.problem.scene(result).items if isinstance(item, kind)]


def dragged(study, pin, place):
    [handle] = [each for each in items(locuslab.solve(study), Handle) if each.name == f"pin {pin}"]
    return study.replace(handle.drag(np.zeros(3), np.array([*place, 0.0])))


def by_hand(study):
    return solve_job(study, dragging=True).run().answer.by_hand


def test_every_dyad_of_five_poses_is_listed():
    wanted = json.loads((CASES / "synthesis" / "five_poses_four_dyads.json").read_text())["dyads"]
    found = [dyad["fixed"] + dyad["moving"] for dyad in locuslab.solve(FIVE).to_dict()["dyads"]]
    assert np.array(sorted(found)) == pytest.approx(np.array(sorted(wanted)), rel=1e-7)


def test_the_dyads_of_random_poses_keep_their_lengths_and_come_in_pairs():
    random, counts = np.random.default_rng(0), set()
    for _ in range(10):
        study = synthesis(task="poses", poses=random.uniform(-50, 50, (5, 3)).tolist(), least_transmission=0)
        dyads = solve_job(study, dragging=True).run().to_dict()["dyads"]
        counts.add(len(dyads))
        for dyad in dyads:
            lengths = radii(study, complex(*dyad["fixed"]), complex(*dyad["moving"]))
            assert np.ptp(lengths) < 1e-7 * lengths[0]
    assert counts <= {0, 2, 4}
    assert len(counts) > 1


def fourbar_poses(angles, sides, crank=2.0, coupler=6.0, rocker=4.0, ground=5.0):
    """The poses of a coupler, with its crank at these degrees and its knee on these sides."""
    a = crank * np.exp(1j * np.radians(angles))
    span = np.abs(ground - a)
    along = (coupler**2 - rocker**2 + span**2) / (2 * span)
    way = (along + 1j * np.array(sides) * np.sqrt(coupler**2 - along**2)) * (ground - a) / span / coupler
    origin = a + way * (2 + 1j)
    poses = np.column_stack([origin.real, origin.imag, np.degrees(np.angle(way))]).tolist()
    return synthesis(task="poses", poses=poses, pivots=[[0, 0], [ground, 0]], least_transmission=1)


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (fourbar_poses([10, 50, 90, 140, 200], [1] * 5), ""),
        (fourbar_poses([200, 100, 20, -60], [1] * 4), ""),
        (fourbar_poses([10, 50, 90], [1, 1, -1]), "pose 3 is on the other circuit"),
        (fourbar_poses([10, 90, 50, 140], [1] * 4), "it meets the poses in the order 1, 3, 2, 4"),
        (fourbar_poses([40, 60, 80], [1, 1, -1], 4, 3, 3.5), "a dead point lies between poses 2 and 3"),
    ],
)
def test_an_exact_linkage_is_rejected_for_its_own_defect_and_a_sound_one_is_offered(study, words):
    result = locuslab.solve(study)
    assert result.answer.by_hand.fault == words
    assert bool(result.answer.remedy) == bool(words)
    if words:
        rejected, remedy = study.problem.cards(result)[:2]
        assert words in rejected.verdicts[0][0]
        assert remedy.title == "Nearest sound one"
        assert locuslab.solve(study.replace(remedy.changes)).to_dict()["chosen"]


@pytest.mark.parametrize("pin", "OABQ")
def test_with_three_poses_a_pins_partner_follows(pin):
    study = dragged(THREE, pin, (-20, 15))
    joints = by_hand(study).design.joints
    assert joints[pin] == pytest.approx(-20 + 15j)
    x, y, angle = study.settings.poses[0]
    for fixed, moving in ("OA", "QB"):
        lengths = radii(study, joints[fixed], (joints[moving] - complex(x, y)) * np.exp(-1j * np.radians(angle)))
        assert np.ptp(lengths) < 1e-9 * lengths[0]


@pytest.mark.parametrize("full_turn", [False, True])
@pytest.mark.parametrize("pin", "OB")
def test_the_map_agrees_with_the_engine(pin, full_turn):
    study = fourbar_poses([10, 80, 150], [1] * 3).replace(
        {"mapped": pin, "full_turn": full_turn, "least_transmission": 15}
    )
    result = locuslab.solve(study)
    [handle] = [each for each in items(result, Handle) if each.name == f"pin {pin}"]
    maps, agreed, verdicts = [each for each in items(result, Patch) if "here" in each.legend], 0, set()
    for place in np.random.default_rng(0).uniform((-5, -3), (7, 9), (60, 2)):
        exact = by_hand(study.replace(handle.drag(np.zeros(3), np.array([*place, 0.0]))))
        shaded = [sum(Path(polygon).contains_point(place) for polygon in each.polygons) % 2 for each in maps]
        agreed += shaded == [exact.candidate is not None, not exact.fault]
        verdicts.add(tuple(shaded))
    assert agreed >= 56  # the others are within a cell of an edge
    assert len(verdicts) > 1


def test_burmesters_curves_hold_the_dyads_of_any_fifth_pose():
    result, five = locuslab.solve(FOUR), locuslab.solve(FIVE).answer.moves.dyads[0]
    assert {each.legend for each in items(result, Curve)} >= {"Centre points", "Circle points"}
    for fixed, moving in five:
        assert result.answer.moves.nearest_on_curve(fixed, False) == pytest.approx(fixed, abs=0.5)
        assert result.answer.moves.nearest_on_curve(moving, True) == pytest.approx(moving, abs=0.5)


def test_with_four_poses_a_pin_slides_along_its_curve_and_the_linkage_stays_exact():
    before = locuslab.solve(FOUR).answer.shown.proposal.design.joints
    study = dragged(FOUR, "Q", (before["Q"].real + 3, before["Q"].imag + 3))
    chosen = locuslab.solve(study).to_dict()["chosen"]
    assert abs(complex(*chosen["study"]["joints"]["Q"]) - before["Q"]) > 0.1
    assert np.max(misses(study, chosen)) < 1e-6
