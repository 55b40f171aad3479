"""Mechanisms of other plugins, through the public protocol alone."""

import math

import numpy as np
import pytest

from locuslab import Study, solve
from locuslab.plugin import Variable
from locuslab.study.export import own_file
from locuslab.study.presentation import present
from locuslab_calibration import commands, starting
from support.machines import Cam, FiveBar, calibration, fitted, table_of

TURN = np.arange(0, 360, 30.0)


class PlainCam(Cam):
    def residuals(self, x, p):
        return [x.lift - p.radius - p.throw * math.sin(x.shaft + p.keyway)]


@pytest.mark.parametrize("kind", [Cam, PlainCam])
def test_a_cam_is_fitted_and_applied_whether_or_not_it_can_be_recorded(install, kind):
    install(kind())
    readings = table_of(TURN, 20.1 + 4.9 * np.sin(np.radians(TURN + 11)), header="shaft,lift")
    result, fit = fitted(readings, {"type": "cam"}, fixed=[])
    assert fit["dimensions"] == pytest.approx({"radius": 20.1, "throw": 4.9, "keyway": math.radians(11)})
    applied = calibration({"type": "cam"}).replace(commands.apply_fit(result))
    assert applied.lookup("mechanism.keyway")[2] == pytest.approx(11)
    assert present(applied, solve(applied)).canvases


def test_a_zero_that_acts_as_a_dimension_does_is_named_with_it(install):
    install(Cam())
    plan = solve(calibration({"type": "cam"}, zero_offsets=True)).to_dict()["plan"]
    assert sorted(plan["invisible"]) == ["keyway and input zero together", "radius against output zero"]


def test_a_mechanism_with_two_inputs_goes_the_whole_way(install):
    install(FiveBar())
    mechanism = Study.new("fivebar")
    study = Study.from_dict(starting.plan_a_calibration(mechanism.to_dict(), solve(mechanism), None))
    study = study.replace(commands.simulate(solve(study)))
    result = solve(study)
    plain, exporters = result.to_dict(), {each.name: each for each in study.problem.exporters}
    assert np.shape(plain["plan"]["poses"]) == (8, 2)
    assert plain["plan"]["rank"] == 5
    assert (np.abs(result.fit.unknowns - result.measured.rig.drawn) < 4 * result.fit.errors).all()
    assert present(study, result).scene.idle
    assert own_file(result, exporters["report"], None)
    again = solve(study.replace({"readings": own_file(result, exporters["readings"], None).decode()}))
    assert again.fit.unknowns == pytest.approx(result.fit.unknowns, abs=1e-7)


def test_with_two_inputs_a_pose_beyond_a_singular_one_is_not_reached(install):
    install(FiveBar())
    plan = {"poses": [{"left": 100, "right": 80}, [180, 0]]}
    plain = solve(calibration({"type": "fivebar"}, plan=plan, machine={"c": 2.3, "d": 2.3})).to_dict()
    [refusal] = plain["measured"]["refused"] or plain["plan"]["refused"]
    assert refusal["reason"] == "not reached"
    assert refusal["input"] == pytest.approx([math.pi, 0])


def test_with_two_inputs_the_other_assembly_is_found(install):
    install(FiveBar())
    left, right = np.random.default_rng(0).uniform([90, 55], [125, 85], (12, 2)).T
    a, b = 1.51 * np.exp(1j * np.radians(left)), 2 + 1.5 * np.exp(1j * np.radians(right))
    pen = (a + b) / 2 - 1j * (b - a) * np.sqrt(2.5**2 / np.abs(b - a) ** 2 - 0.25)
    _, fit = fitted(table_of(left, right, pen.real, pen.imag, header="left,right,x,y"), {"type": "fivebar"}, fixed=[])
    assert fit["assembly"] == "other"
    assert fit["dimensions"]["a"] == pytest.approx(1.51)


class GearedCam(Cam):
    """The shaft turns twice for one turn of the cam."""

    variables = Cam.variables | {"cam": Variable.angle()}

    def residuals(self, x, p):
        return [x.lift - p.radius - p.throw * np.sin(x.cam + p.keyway), np.sin(x.shaft - 2 * x.cam)]

    def seeds(self, p):
        return [{"shaft": 0, "lift": p.radius, "cam": 0}]


def test_each_turn_of_an_input_that_goes_round_twice_is_a_side(install):
    install(GearedCam())
    result = solve(calibration({"type": "cam"}, plan={"sides": "all"}, noise={"output": 0.01}, simulate={}))
    lifts = [station.point["lift"] for station in result.plan.taken]
    assert len(lifts) == 48
    assert (min(lifts), max(lifts)) == pytest.approx((15, 25), abs=0.05)
    assert not result.warnings
    assert result.fit.unknowns == pytest.approx(result.rig.drawn, abs=0.01)
