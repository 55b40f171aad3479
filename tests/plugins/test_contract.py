"""The bundled plugins pass what `locuslab plugins check` asks of any, on their defaults and on each example."""

import pytest

import locuslab
from locuslab import Study
from locuslab.host import registry
from locuslab.plugin import CurveResult
from locuslab.study import examples
from locuslab.study.contract import checks_for, mechanism_refusal

# A type with templates starts as an empty sheet.
DEFAULTS = [f"new {name}" for name, problem in registry().problems.items() if not problem.templates]
OVERCONSTRAINED = "boom", "seven-freedoms", "bennett", "redundant-platform"


@pytest.mark.parametrize("name", [*DEFAULTS, *examples()])
def test_it_keeps_the_contract_and_is_recorded(name):
    study = Study.new(name.removeprefix("new ")) if name in DEFAULTS else locuslab.load(name)
    result = locuslab.solve(study)
    assert bool(mechanism_refusal(study)) == (name in OVERCONSTRAINED)
    for check in checks_for(study):
        check(study, result)
    if isinstance(result, CurveResult):
        assert result.fallback_reason is None
        assert result.max_residual < 1e-11
