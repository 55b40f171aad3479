"""A motion is checked against the limits of the joints' travel."""

import math

import pytest

from locuslab import StudyError, load, solve
from support.samples import CASES

ARM = load(CASES / "format-1" / "chain_with_limits.locus")
AFTER = " That counts from the drawn pose, and does not stop the motion."


def passings(study):
    return [warning.removesuffix(AFTER) for warning in solve(study).warnings if warning.endswith(AFTER)]


@pytest.mark.parametrize(
    ("law", "ends", "wanted"),
    [
        ("30*t deg", (-10, 45), ["passes its upper limit of 45° at t = 1.5 s."]),
        ("400*t deg", (-10, 500), ["passes its upper limit of 500° at t = 1.25 s."]),
        ("30*t deg", (5, 90), ["starts beyond its lower limit of 5°."]),
        ("30*t deg", (0, 60), []),
        ({"to": 45, "start": 0, "end": 1}, (0, 45), []),
        ("45.001*sin(t) deg", (0, 45), ["passes its upper limit of 45° at t = 1.56 s."]),
        (
            "-20*sin(pi*t) deg",
            (-10, 10),
            ["passes its lower limit of -10° at t = 0.167 s.", "passes its upper limit of 10° at t = 1.17 s."],
        ),
    ],
)
def test_a_warning_gives_the_first_time_beyond_each_limit(law, ends, wanted):
    study = ARM.replace({"drives.pivot": law, "limits.pivot": ends})
    assert passings(study) == [f"'pivot' {words}" for words in wanted]


def test_a_passive_pin_counts_its_whole_turns():
    def pin(name, parent, child, x, y):
        return {"name": name, "type": "revolute", "parent": parent, "child": child, "at": [x, y, 0], "axis": [0, 0, 1]}

    drag_link = {
        "bodies": [{"name": name, "mass": 1, "com": [0, 0, 0]} for name in ("crank", "coupler", "follower")],
        "joints": [
            pin("pivot", "ground", "crank", 0, 0),
            pin("a", "crank", "coupler", 0, 3),
            pin("b", "coupler", "follower", 3, 2),
            pin("out", "ground", "follower", 1, 0),
        ],
        "drives": {"pivot": "360 + 360*t deg"},
        "limits": {"out": [300, 720]},
    }
    assert passings(ARM.replace(drag_link)) == ["'out' passes its upper limit of 720° at t = 1 s."]


def test_a_cylinder_has_its_stroke_in_the_length_unit():
    study = ARM.replace(
        {
            "length_unit": "mm",
            "points": [
                {"name": "tip", "body": "arm", "at": [100, 0, 0]},
                {"name": "foot", "body": "ground", "at": [0, 0, 100]},
            ],
            "cylinders": [{"name": "ram", "points": ["foot", "tip"]}],
            "limits": {"ram": [0, f"{10 * (math.sqrt(3) - math.sqrt(2))} cm"]},
        }
    )
    result = solve(study)
    assert passings(study) == ["'ram' passes its upper limit of 31.78 mm at t = 1 s."]
    assert result.problem.kind_of_answer(result).endswith("it moves, and passes a joint's limit")


def test_a_limit_follows_its_joints_new_name():
    changes = solve(ARM).problem.renamed(ARM.to_dict(), "joints", "pivot", "hinge")
    assert changes["limits"] == {"hinge": [-10, 45]}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"limits.pivit": [0, 1]}, "limits.pivit.*did you mean 'pivot'"),
        ({"limits.pivot.low": 50}, "limits.pivot.*must rise from low to high"),
        ({"limits.pivot.low": "2 mm"}, "'mm' cannot be converted to °"),
    ],
)
def test_a_limit_that_will_not_do_names_the_cause(changes, cause):
    with pytest.raises(StudyError, match=cause):
        solve(ARM.replace(changes))


def test_a_new_limit_suits_its_joint():
    boom = load("boom")
    limits = boom.problem.settings["limits"].resolved(boom.settings)
    assert limits.added(limits.added({}, "lift"), "boom_pivot") == {"lift": [-1, 1], "boom_pivot": [-90, 90]}
