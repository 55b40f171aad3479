import cmath
import itertools
import math

import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from locuslab_linkages.analysis.circuits import stretches
from support.samples import CASES, answer, cases, linkage_of, walker

FOUR = {"O": 0, "Q": 4, "A": 1j, "B": 3 + 3j}
BARS = {"crank": "OA", "coupler": "AB", "rocker": "QB"}


def planar(at, joint):
    return at[f"joints.{joint}"] @ [1, 1j]


def seed_of(study):
    return study.problem.start(locuslab.solve(study, search=False))


@pytest.mark.parametrize("case", cases("linkage"), ids=lambda case: case.stem)
def test_known_answers(case):
    known = answer(case)
    result = locuslab.solve(locuslab.load(case), known.get("search", True))
    assert (len(result.branches), result.to_dict()["mobility"]) == (known["branches"], 1)
    assert result.coverage == known.get("coverage", "unproved")
    assert not result.warnings
    for variable, values in known["folds"].items():
        found = sorted(each.point[variable] for each in result.special_points if each.variable == variable)
        assert found == pytest.approx(sorted(values), abs=1e-8)
    for branch, (pair, length) in itertools.product(result.branches, known["distances"].items()):
        assert np.abs(planar(branch, pair[0]) - planar(branch, pair[2])) == pytest.approx(length, abs=1e-9)


def test_six_circuits_though_no_input_has_more_than_four_assemblies():
    result = locuslab.solve(locuslab.load(CASES / "linkage" / "sixbar_six_circuits.toml"))
    counts = [sum(len(branch.at_value("OA", angle)) for branch in result.branches) for angle in np.arange(-3, 3, 0.05)]
    assert (len(result.branches), max(counts)) == (6, 4)


@pytest.mark.parametrize(("name", "unknowns"), [("hoecken", 3), ("watt-1", 5), ("slider-crank", 3), ("scotch-yoke", 3)])
def test_there_are_two_equations_a_loop_and_one_unknown_more(name, unknowns):
    circuit = locuslab.solve(locuslab.load(name), search=False).branches[0]
    assert (circuit.points.shape[1], circuit.residuals.shape[1]) == (unknowns, unknowns - 1)


def test_a_slider_crank_with_no_offset_follows_its_formula():
    circuit = locuslab.solve(locuslab.load(CASES / "linkage" / "slider_crank_in_line.toml")).branches[0]
    angle = circuit["crank"]
    assert circuit["piston"] + 4 == pytest.approx(np.cos(angle) + np.sqrt(9 - np.sin(angle) ** 2), abs=1e-12)


def test_a_linear_input_has_the_dead_centres_for_dead_points():
    study = locuslab.load(CASES / "linkage" / "slider_crank_in_line.toml").replace({"input": "piston", "output": None})
    assert [point["piston"] for point in locuslab.solve(study).branches[0].folds("piston")] in (
        pytest.approx([0, -2], abs=1e-12),
        pytest.approx([-2, 0], abs=1e-12),
    )


def test_a_yoke_slides_without_turning():
    circuit = locuslab.solve(locuslab.load("scotch-yoke")).branches[0]
    assert planar(circuit, "B") == pytest.approx(70 + 25 * np.cos(circuit["crank"]), abs=1e-11)


def test_two_slots_make_a_trammel():
    slots = {
        name: {"joint": joint, "on": "ground", "angle": angle} for name, joint, angle in (("x", "A", 0), ("y", "B", 90))
    }
    result = locuslab.solve(linkage_of({"A": 3, "B": 4j, "P": 1.8 + 1.6j}, "", slots, {"input": "bar"}, bar="ABP"))
    [circuit] = result.branches
    assert np.hypot(*(circuit["joints.P"] / (3, 2)).T) == pytest.approx(1)
    assert circuit.closed


def test_a_block_in_a_slot_of_a_turning_link_turns_with_it():
    slot = {"joint": "A", "on": "lever", "angle": math.degrees(math.atan2(4, 1)), "block": "shoe"}
    joints = {"O": 0, "Q": -3j, "A": 1 + 1j, "B": 2 + 5j, "P": 2 + 1j}
    circuit = locuslab.solve(linkage_of(joints, "OQ", {"s": slot}, crank="OA", lever="QB", shoe="AP")).branches[0]
    between = (planar(circuit, "P") - planar(circuit, "A")) / (planar(circuit, "B") - planar(circuit, "Q"))
    assert between == pytest.approx(1 / (2 + 8j))


def test_peaucelliers_line_is_exact_also_beside_assemblies_with_two_freedoms():
    study = locuslab.load("peaucellier")
    result = locuslab.solve(study.replace({"search": True}))
    assert result.degenerate
    assert result.to_dict()["mobility"] == 1
    assert "more than one freedom" in result.summary
    assert locuslab.solve(study).branches[0]["joints.P"][:, 0] == pytest.approx((90**2 - 42**2) / 60, abs=1e-6)


@pytest.mark.parametrize("along", [0.5, -0.7, 2.0, 0.0, 1.0])
def test_a_joint_in_line_stays_in_line_when_the_link_grows(along):
    study = linkage_of(FOUR | {"P": 1j + along * (3 + 2j)}, **BARS | {"coupler": "ABP"})
    circuit = locuslab.solve(study.replace({"lengths.A-B": 3.9})).branches[0]
    a, b, p = (planar(circuit, joint) for joint in "ABP")
    assert (p - a) / (b - a) == pytest.approx(1 if along == 1 else along * abs(3 + 2j) / 3.9, abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_any_rigid_choice_of_stated_lengths_is_met(seed):
    random = np.random.default_rng(seed)
    plate = {name: complex(*random.uniform(-3, 6, 2)) for name in "CDE"}
    joints, order = FOUR | plate, list(random.permutation(list("ABCDE")))
    pairs = [
        order[:2],
        *([joint, other] for k, joint in enumerate(order[2:], 2) for other in random.choice(order[:k], 2, False)),
    ]
    stated = {f"{a}-{b}": abs(joints[a] - joints[b]) * (1 + 1e-5 * random.normal()) for a, b in pairs[: 1 + seed % 7]}
    point = seed_of(linkage_of(joints, settings={"lengths": stated}, **BARS | {"coupler": "ABCDE"}))
    assert {key: abs(planar(point, key[0]) - planar(point, key[2])) for key in stated} == pytest.approx(
        stated, rel=1e-10
    )
    assert {name: planar(point, name) for name in joints} == pytest.approx(joints, abs=0.2)


@pytest.mark.parametrize("seed", range(40))
def test_however_far_a_length_jumps_each_dyad_keeps_its_side(seed):
    random, study = np.random.default_rng(seed), locuslab.load("watt-2")
    name = random.choice(["O-A", "A-B", "Q-B", "C-D", "R-D"])
    try:
        point = seed_of(
            study.replace({f"lengths.{name}": study.lookup(f"lengths.{name}")[2] * random.uniform(0.4, 1.9)})
        )
    except StudyError as error:
        assert "triangle" in error.cause
        return
    if point:
        for first, pin, second in ("ABQ", "CDR"):
            assert (
                cmath.phase(
                    (planar(point, pin) - planar(point, first)) / (planar(point, second) - planar(point, first))
                )
                > 0
            )


@pytest.mark.parametrize("search", [False, True])
@pytest.mark.parametrize(
    ("more", "links", "mobility", "words"),
    [
        ({}, {"brace": "AQ"}, 0, "the input crank is held fast by brace"),
        ({}, {"brace": "OB"}, 0, "held fast by coupler, rocker and brace"),
        ({"C": 5 + 2j}, {"rocker": "QC", "tie": "BC"}, 2, "the input, coupler, rocker and tie can still move"),
        ({"C": 5 + 5j}, {"flap": "BC"}, 2, "the input, flap can still move"),
        ({"C": 7, "D": 8}, {"spare": "CD"}, 2, "Nothing connects spare to the ground"),
    ],
)
def test_what_is_no_mechanism_is_explained(more, links, mobility, words, search):
    result = locuslab.solve(linkage_of(FOUR | more, **BARS | links), search)
    assert words in result.warnings[0]
    assert result.problem.start(result) is None
    assert result.to_dict()["mobility"] == mobility or "Nothing" in words


def test_an_input_in_a_rigid_part_is_pointed_out():
    study = linkage_of(FOUR | {"C": 2 - 2j}, settings={"input": "left"}, left="OC", right="QC", **BARS)
    assert "stands still" in locuslab.solve(study).warnings[0]


def test_a_walker_is_traced_but_not_searched():
    result = locuslab.solve(walker())
    assert len(result.branches[0].outputs) == 42
    assert result.max_residual < 1e-10
    assert result.coverage == "unproved"
    assert "no other is sought" in result.summary
    assert "21 dyads allow up to 2,097,152 assemblies" in result.warnings[0]


def test_a_chain_of_seven_loops_is_proved():
    joints, links = {"O0": [0, 0], "A0": [0.3, 0.4]}, {"ground": ["O0"], "l0": ["O0", "A0"]}
    for k in range(1, 8):
        joints |= {f"O{k}": [3 * k, 0], f"B{k}": [3 * k + 0.1, 1.6 + 0.02 * k], f"A{k}": [3 * k - 0.1, -1.2]}
        links |= {f"c{k}": [f"A{k - 1}", f"B{k}"], f"l{k}": [f"O{k}", f"B{k}", f"A{k}"]}
        links["ground"].append(f"O{k}")
    result = locuslab.solve(
        locuslab.Study.from_dict({"type": "linkage", "joints": joints, "links": links, "input": "l0"})
    )
    assert result.coverage == "proved"
    assert len(result.branches) > 16


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"links.crank": ["O", "Z"]}, "links.crank: there is no joint 'Z'"),
        ({"links.crank": ["O", "O"]}, "links.crank: lists a joint twice"),
        ({"links.crank": []}, "links.crank: has no joint"),
        ({"joints.A": [0, 0]}, "links.crank: has no direction"),
        ({"lengths.O-B": 2}, "lengths.O-B: is not two joints of one link"),
        ({"lengths.A-P": 20}, "make no triangle"),
        ({"lengths": {"O-A": 1, "A-O": 2}}, "is also given as O-A"),
        ({"lengths.O-A": 0}, "must be positive"),
        ({"input": "crnak"}, "did you mean 'crank'"),
        ({"steps": 7.5}, "steps: must be a whole number"),
        ({"input": "ground"}, "input: unknown name"),
        ({"slots.s": {"joint": "B", "on": "rocker", "angle": 0}}, "B is fixed in rocker"),
        ({"slots.s": {"joint": "B", "on": "ground"}}, "slots.s.angle: is missing"),
        ({"slots.s": {"joint": "B", "on": "ground", "angel": 0}}, "did you mean 'angle'"),
        ({"slots.crank": {"joint": "B", "on": "ground", "angle": 0}}, "also the name of a link"),
        ({"slots.s": {"joint": "B", "on": "ground", "angle": 0, "block": "crank"}}, "crank has no joint B"),
        ({"locked": ["Z"]}, "locked: 'Z' is no joint"),
        ({"tolerances.O-B": 1}, "tolerances.O-B: unknown name"),
        ({"joints": {f"J{k}": [k, 0] for k in range(201)}}, "the limit is 200"),
    ],
)
def test_bad_input_names_its_cause(changes, words):
    with pytest.raises(StudyError, match=words):
        linkage_of(FOUR | {"P": 1 + 3j}, **BARS | {"coupler": "ABP"}).replace(changes)


def test_names_are_the_users_own():
    text = """type = "linkage"
    input = "la bielle"
    joints = { "crank-pin" = [0, 1], 1 = [0, 0], 2 = [4, 0], sin = [3, 3] }
    links = { Ground = [1, 2], arc = [1, "crank-pin"], "la bielle" = ["crank-pin", "sin"], "=2+2" = [2, "sin"] }
    lengths = { "crank-pin - 1" = 1.25 }
    """
    point = seed_of(locuslab.Study.from_text(text).replace({"lengths.1-crank-pin": 1.5}))
    assert abs(planar(point, "crank-pin")) == pytest.approx(1.5)


STEPHENSON_POSE = {"crank": 97.701815, "plate": 35.256235, "lower": 18.874538, "upper": -11.488133, "rocker": 95.910031}


@pytest.mark.parametrize(
    ("name", "pose", "key", "value"),
    [
        ("stephenson-3", None, "Q-R", 100),
        ("stephenson-3", None, "Q-R", 105),
        ("stephenson-2", STEPHENSON_POSE, "A-C", 22.3),
    ],
)
def test_one_jump_ends_where_many_small_steps_do(name, pose, key, value):
    study = locuslab.load(name)
    study = stepped = study.replace({"pose": pose, "pose_lengths": pose and study.to_dict()["lengths"]})
    for length in np.linspace(study.lookup(f"lengths.{key}")[2], value, 60):
        stepped = stepped.replace({f"lengths.{key}": length})
        result = locuslab.solve(stepped, search=False)
        stepped = stepped.replace(study.problem.pose(result, end := study.problem.start(result)))
    jumped = locuslab.solve(study.replace({f"lengths.{key}": value}), search=False)
    start, circuit = study.problem.start(jumped), jumped.branches[0]
    stretch = next(each for each in stretches(circuit, "crank") if each.holds(start.arc))
    arc, gap = circuit.nearest(end.values)
    assert gap < 1e-3
    assert stretch.holds(arc)


def test_slots_at_a_small_angle_still_give_one_whole_circuit():
    slots = {"x": {"joint": "A", "on": "ground", "angle": 5}, "y": {"joint": "B", "on": "ground", "angle": 0}}
    result = locuslab.solve(linkage_of({"A": 0, "B": 1}, "", slots, {"input": "bar"}, bar="AB"))
    assert result.summary == "The input turns fully: 1 circuit, proved complete"


def test_an_endless_travel_is_cut_off_with_a_warning():
    slots = {"s": {"joint": "P", "on": "arm", "angle": 90}, "t": {"joint": "P", "on": "ground", "angle": 0}}
    result = locuslab.solve(linkage_of({"O": 0, "A": 2j, "P": 1j}, "O", slots, arm="OA"))
    assert "cut off" in result.warnings[0]
    assert not result.branches[0].closed


def test_a_rigid_triangle_takes_a_new_length_and_keeps_its_side():
    study = linkage_of({"O": 0, "Q": 4, "A": 1 + 2j}, left="OA", right="QA").replace(
        {"lengths.O-A": 3, "lengths.Q-A": 5}
    )
    [point] = locuslab.solve(study, search=False).to_dict()["special_points"]
    assert (point["kind"], point["joints"]["A"]) == ("isolated", pytest.approx([0, 3], abs=1e-10))


@pytest.mark.parametrize("share", [0.0, 0.2, 0.6, 0.8])
def test_a_pose_gives_way_to_a_dead_point_that_comes_a_long_way(share):
    study = locuslab.load("chebyshev")
    result = locuslab.solve(study, search=False)
    pose = study.problem.pose(result, result.branches[0].at_length(share * result.branches[0].length))
    point = seed_of(study.replace(pose).replace({"lengths.Q-B": 76.9}))
    assert abs(planar(point, "B") - 40) == pytest.approx(76.9)
