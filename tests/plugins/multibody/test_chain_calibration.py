import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from locuslab import StudyError, load, solve
from locuslab_calibration import commands
from support.machines import calibration, table_of


def test_a_spatial_loop_is_found_from_readings_of_its_closed_form():
    ball, far, pivot = np.array([0.082, 0.003, 0]), np.array([0.3, 0.2, 0.3]), np.array([0.45, 0.35, 0.05])

    def output(angle):
        near = Rotation.from_euler("z", angle, degrees=True).apply(ball)

        def miss(turn):
            tip = pivot + Rotation.from_rotvec(turn * np.array([1, -1, 0]) / 2**0.5).apply(far - pivot)
            return np.linalg.norm(tip - near) - np.linalg.norm(far - ball)

        return np.degrees(brentq(miss, -0.5, 0.6, xtol=1e-15))

    drawn, inputs = load("rssr"), np.arange(0, 360, 10.0)
    fixed = [name for name in drawn.problem.mechanism(drawn.settings).dimensions if name not in ("B x", "B y")]
    study = calibration(drawn.to_dict(), fixed=fixed, readings=table_of(inputs, [*map(output, inputs)]))
    result = solve(study)
    assert result.fit.unknowns == pytest.approx(ball[:2], abs=1e-7)
    applied = study.replace(commands.apply_fit(result)).settings.mechanism
    assert applied.settings.joints[1].at == pytest.approx(ball, abs=1e-6)


def test_a_stewart_platform_is_found_from_its_legs_lengths_and_poses():
    drawn, random = load("stewart-platform"), np.random.default_rng(3)
    feet, heads = (np.array([each.at for each in drawn.settings.joints[first::3]]) for first in (0, 2))
    built, centre = heads + random.normal(0, 1e-3, (6, 3)), np.array([0, 0, 0.85])
    rows = []
    for shift, angles in zip(random.uniform(-0.06, 0.06, (20, 3)), random.uniform(-8, 8, (20, 3))):
        moved = centre + shift + Rotation.from_euler("XYZ", angles, degrees=True).apply(built - centre)
        legs = np.linalg.norm(moved - feet, axis=1) - np.linalg.norm(built - feet, axis=1)
        rows.append(",".join(map(str, [*legs, *(centre + shift), *angles])))
    mechanism = drawn.problem.mechanism(drawn.settings)
    readings = "\n".join([",".join([*mechanism.inputs, *mechanism.outputs]), *rows])
    fixed = [name for name in mechanism.dimensions if not name.startswith("head")]
    fit = solve(calibration(drawn.to_dict(), fixed=fixed, readings=readings)).fit
    assert fit.unknowns == pytest.approx(built.ravel(), abs=1e-5)


def test_a_chain_with_redundant_constraints_says_why_it_has_no_calibration():
    with pytest.raises(StudyError, match="13 redundant constraints"):
        load("boom").problem.mechanism(load("boom").settings)
