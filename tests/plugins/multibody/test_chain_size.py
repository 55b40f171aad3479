"""Large chains and long motions."""

import json
import weakref

import numpy as np
import pytest

from locuslab import Cancelled, Control, Study, StudyError, load, solve
from locuslab.jobs.collection import collector_paused
from locuslab.study import export
from locuslab.study.presentation import present
from locuslab_multibody import fields
from locuslab_multibody.loads import derivatives
from locuslab_multibody.model import motion
from support.chains import Z, body, joint


def serial(count, **more):
    names = ["ground", *(f"b{k}" for k in range(count))]
    return Study.from_dict(
        {
            "type": "multibody",
            "bodies": [body(name, (k + 0.5, 0, 0)) for k, name in enumerate(names[1:])],
            "joints": [joint(f"j{k}", "revolute", *names[k : k + 2], (k, 0, 0), Z) for k in range(count)],
            "drives": {f"j{k}": "0.1*sin(t)" for k in range(count)},
            "times": [0.1],
            **more,
        }
    )


def test_the_limits_are_the_engines():
    from locuslab.engine import MAX_EQUATIONS, MAX_VARIABLES

    assert (motion.MOST_VARIABLES, motion.MOST_EQUATIONS) == (MAX_VARIABLES, MAX_EQUATIONS)


def test_99_joint_coordinates_move():
    assert solve(serial(99)).mobility == 99


def test_one_more_is_refused_and_the_joints_are_blamed():
    with pytest.raises(StudyError, match=r"joints: the motion has 101 variables \(100 joint coordinates and time\)"):
        solve(serial(100))


def test_a_load_that_takes_a_chain_past_the_limit_is_blamed():
    with pytest.raises(StudyError, match=r"loads: .*1 load component in t"):
        solve(serial(99, loads=[{"body": "b0", "at": [0, 0, 0], "force": ["t", 0, 0]}]))


def test_derivatives_are_the_same_in_batches_of_any_size(monkeypatch):
    study = serial(5, derivatives=True, times=[0, 0.5, 1])
    together = solve(study).listed_derivatives[1]
    monkeypatch.setattr(derivatives, "_ENTRIES_AT_ONCE", 1)
    for order, values in solve(study).listed_derivatives[1].items():
        np.testing.assert_allclose(values, together[order], 1e-12, 1e-12)
    assert together["d_acceleration"][0, 0, 0] == pytest.approx(sum((k + 0.5) ** 2 for k in range(5)))


def test_derivatives_show_progress_and_are_cancelled(monkeypatch):
    control, nudged = Control(), derivatives._nudged

    def cancel_at_the_third(at, drives):
        if drives.start == 2:
            control.cancel()
        return nudged(at, drives)

    monkeypatch.setattr(derivatives, "_ENTRIES_AT_ONCE", 1)
    monkeypatch.setattr(derivatives, "_nudged", cancel_at_the_third)
    with pytest.raises(Cancelled):
        solve(serial(5, derivatives=True), control=control)
    assert control.progress == 0.4


def test_json_is_written_before_all_its_samples_are_worked_out(monkeypatch):
    result = solve(load("boom").replace({"times": [0.3, 0.1, 0.3, 0.2, 0.0]}))
    whole, asked, at_times = result.to_dict(), [], type(result).at_times
    monkeypatch.setattr(fields, "_NUMBERS_AT_ONCE", 1)
    monkeypatch.setattr(type(result), "at_times", lambda self, times: asked.extend(times) or at_times(self, times))
    pieces, text = export.json_pieces(result), ""
    while '"t": 0.3' not in text:
        text += next(pieces)
    assert asked == [0.3]
    streamed = json.loads(text + "".join(pieces))
    assert [sample["t"] for sample in streamed["samples"]] == [0.3, 0.1, 0.3, 0.2, 0.0]
    assert streamed["samples"][3]["efforts"] == pytest.approx(whole["samples"][3]["efforts"])


@pytest.mark.parametrize("name", ["rssr", "bennett", "geared-arm"])
def test_a_result_that_was_shown_is_freed_with_its_last_reference(name):
    study = load(name)
    with collector_paused():
        shown = present(study, solve(study))
        assert shown.items_at(shown.seed)
        result = weakref.ref(shown.result)
        del shown
        assert result() is None
