"""The optimiser, against designs that are known in closed form."""

import math

import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from locuslab.explore.designs import Span
from locuslab.explore.optimising import EQUAL, GREATEST, LEAST, Goal, optimise
from locuslab.explore.scores import Condition
from support.samples import study_of

WIPER = [Condition("swing", "=", 100), Condition("time_ratio", "=", 1)]


def best_wiper(rocker, longest_rod):
    """With a time ratio of one, crank² + ground² = rod² + rocker², and the longest rod transmits best."""
    crank = rocker * math.sin(math.radians(50))
    ground = math.sqrt(longest_rod**2 + rocker**2 - crank**2)
    return crank, longest_rod, ground, math.degrees(math.acos(crank * ground / (longest_rod * rocker)))


def test_the_four_bar_wiper():
    spans = [Span("input", 5, 30), Span("coupler", 20, 80), Span("ground", 20, 100)]
    found = optimise(locuslab.load("crank-rocker"), spans, Goal("transmission", GREATEST), WIPER).run()
    assert [*found.changes.values(), found.after["transmission"]] == pytest.approx(best_wiper(30, 80), rel=1e-6)
    assert (found.missed, found.at_bounds) == ([], ["coupler"])
    assert found.before["swing"] == pytest.approx(48.2459, abs=1e-4)


def test_the_hands_force_on_a_hood_is_made_least_and_the_best_so_far_is_told():
    study = locuslab.load("hood")
    [spring] = study.settings.gas_springs
    span = Span(f"gas_springs.{spring}.force", 50, 1500)
    job, texts = optimise(study, [span], Goal("holding", LEAST)), []
    found = job.run(report=lambda progress: texts.append(progress.text))
    result = locuslab.solve(study.replace(found.changes))
    hand = next(each for each in result.problem.quantities(result) if each.name == "output.holding")
    forces = hand.read(result.branches[0].at_lengths(np.linspace(0, result.branches[0].length, 2001)))
    assert (forces.max(), -forces.min()) == pytest.approx([found.after["holding"]] * 2, rel=1e-3)
    assert texts[-1].startswith("refining, best so far ")


def test_the_drawn_wiper_keeps_its_assembly():
    joints = {"M": [0, 0], "L": [-300, 75], "A": [0, 46], "B": [-300, 3]}
    links = {"ground": ["M", "L"], "crank": ["M", "A"], "rod": ["A", "B"], "arm": ["L", "B"]}
    study = study_of(type="linkage", input="crank", output="arm", joints=joints, links=links)
    spans = [Span("lengths.M-A", 30, 70), Span("lengths.A-B", 250, 320), Span("lengths.M-L", 250, 350)]
    found = optimise(study, spans, Goal("transmission", GREATEST), WIPER).run()
    assert [*found.changes.values(), found.after["transmission"]] == pytest.approx(best_wiper(72, 320), rel=1e-6)
    after = locuslab.solve(study.replace(found.changes))
    assert after.problem.assembly_of(after) == after.problem.assembly_of(locuslab.solve(study))


def test_a_joint_is_not_moved_across_into_the_other_assembly():
    joints = {"O": [0, 0], "Q": [4, 0], "A": [0, 1], "B": [3.5, 3]}
    links = {"ground": ["O", "Q"], "crank": ["O", "A"], "rod": ["A", "B"], "rocker": ["Q", "B"]}
    study = study_of(type="linkage", input="crank", joints=joints, links=links, measures={"height": "y(B)"})
    found = optimise(study, [Span("joints.B.y", -4, 4)], Goal("height max", LEAST)).run()
    assert found.changes["joints.B.y"] > 0.12


def test_the_least_of_a_greatest_error_is_chebyshev_s_line():
    keys = {"variables": {"x": [0, 1], "y": [-1, 2]}, "parameters": {"a": 0.3, "b": 0.2}}
    study = study_of(type="equations", equations=["y = x^2"], measures={"error": "abs(y - a*x - b)"}, **keys)
    found = optimise(study, [Span("a", 0, 2), Span("b", -1, 1)], Goal("error max", LEAST)).run()
    assert [*found.changes.values(), found.after["error max"]] == pytest.approx([1, -0.125, 0.125], abs=1e-5)


def test_a_value_is_reached_and_a_bound_on_another_figure_is_kept():
    spans, conditions = [Span("input", 5, 30), Span("coupler", 20, 80)], [Condition("transmission", ">=", 42)]
    found = optimise(locuslab.load("crank-rocker"), spans, Goal("swing", EQUAL, 70), conditions).run()
    assert found.after["swing"] == pytest.approx(70, abs=1e-5)
    assert found.after["transmission"] >= 42
    assert not found.missed


def test_what_cannot_be_reached_is_said_with_the_nearest_design():
    found = optimise(locuslab.load("crank-rocker"), [Span("input", 5, 15)], Goal("swing", EQUAL, 100)).run()
    assert found.missed == [Condition("swing", "=", 100)]
    assert found.changes == {"input": 15}


def test_a_figure_that_no_design_has_is_named():
    with pytest.raises(StudyError, match="has a value for each of: time ratio"):
        optimise(locuslab.load("crank-rocker"), [Span("input", 50, 60)], Goal("time_ratio", LEAST)).run()


def test_the_time_ratio_and_the_swing_are_those_of_the_limits():
    result = locuslab.solve("crank-rocker")
    merits = {each.name: each.read(result) for each in result.problem.figures_of_merit(result.settings)}
    reach = np.array([35 + 12, 35 - 12])
    between = np.ptp(np.arccos((reach**2 + 40**2 - 30**2) / (2 * reach * 40)))
    assert merits["time_ratio"] == pytest.approx((math.pi + between) / (math.pi - between))
    assert merits["swing"] == pytest.approx(np.ptp(np.arccos((40**2 + 30**2 - reach**2) / (2 * 40 * 30))))


def test_a_design_that_meets_its_equalities_is_improved_though_no_scattered_one_has_values():
    crank, rod, ground, before = best_wiper(30, 60)
    study = locuslab.load("crank-rocker").replace({"input": crank + 1e-9, "coupler": rod, "ground": ground})
    spans = [Span("input", 20, 400), Span("coupler", 20, 80), Span("ground", 20, 100)]
    found = optimise(study, spans, Goal("transmission", GREATEST), WIPER).run()
    assert found.missed == []
    assert found.after["transmission"] == pytest.approx(best_wiper(30, 80)[3], rel=1e-5)
    assert found.before["transmission"] == pytest.approx(before)
