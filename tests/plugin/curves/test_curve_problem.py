import math

import numpy as np
import pytest

import locuslab
from locuslab import PluginError, Study, engine
from locuslab.plugin import Values
from support.samples import Kepler, study_of


def test_the_smallest_plugin_is_solved(install):
    install(Kepler())
    result = locuslab.solve(Study.new("kepler"))
    [point] = result.branches[0].at_value("mean", 1.0)
    assert point["eccentric"] - 0.6 * math.sin(point["eccentric"]) == pytest.approx(1, abs=1e-13)
    assert result.summary == "1 open branch, proved complete"


def test_an_edit_does_not_record_again(install):
    class Counting(Kepler):
        calls = 0

        def residuals(self, x, p):
            Counting.calls += 1
            return super().residuals(x, p)

    install(Counting())
    study = Study.new("kepler")
    locuslab.solve(study)
    calls = Counting.calls
    branch = locuslab.solve(study.replace({"eccentricity": 0.2})).branches[0]
    assert Counting.calls == calls
    assert branch["eccentric"] - 0.2 * np.sin(branch["eccentric"]) == pytest.approx(branch["mean"])


def test_a_residual_that_branches_on_a_setting_is_right_for_every_value(install):
    class Branching(Kepler):
        def residuals(self, x, p):
            return [x.eccentric - (x.mean if p.eccentricity > 0.5 else -x.mean)]

    install(Branching())
    for eccentricity, slope in ((0.6, 1), (0.4, -1)):
        result = locuslab.solve(Study.new("kepler").replace({"eccentricity": eccentricity}))
        assert result.branches[0]["eccentric"] == pytest.approx(slope * result.branches[0]["mean"])
        assert result.fallback_reason
        assert result.coverage == "unproved"


@pytest.mark.parametrize(
    ("residuals", "cause"),
    [
        (lambda self, x, p: [x.anomaly], "no 'anomaly' among mean, eccentric"),
        (lambda self, x, p: None, "must be numbers"),
        (lambda self, x, p: __import__("sys").exit(3), "SystemExit"),
    ],
)
def test_a_fault_names_the_plugin(install, residuals, cause):
    install(type("Broken", (Kepler,), {"residuals": residuals})())
    with pytest.raises(PluginError, match=f"'kepler' plugin failed.*{cause}"):
        locuslab.solve(Study.new("kepler"))


def test_a_residual_that_is_never_finite_is_said_to_be_so(install):
    install(type("Undefined", (Kepler,), {"residuals": lambda self, x, p: [np.sqrt(-1 - x.mean**2)]})())
    assert "undefined" in locuslab.solve(Study.new("kepler")).warnings[0]


def test_a_model_of_numpy_floats_is_recorded_once_for_all_values(install, monkeypatch):
    class Numpy(Kepler):
        def model(self, p):
            return Values({"eccentricity": np.float64(p.eccentricity)})

    install(Numpy())
    recordings, prepare = [], engine.prepare
    monkeypatch.setattr(engine, "prepare", lambda *arguments: recordings.append(1) or prepare(*arguments))
    lengths = {locuslab.solve(study_of(type="kepler", eccentricity=e)).branches[0].length for e in (0.1, 0.2, 0.3)}
    assert (len(recordings), len(lengths)) == (1, 3)
