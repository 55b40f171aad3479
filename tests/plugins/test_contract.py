"""The bundled plugins pass what `locuslab plugins check` asks of any, on their defaults and on each example."""

import re

import pytest

import locuslab
import locuslab.plugin
from locuslab import Study
from locuslab.host import registry
from locuslab.plugin import CurveResult
from locuslab.study import examples
from locuslab.study.contract import checks_for, mechanism_refusal
from support.samples import ROOT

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


def test_the_reference_names_the_whole_api():
    page = (ROOT / "docs" / "plugin-reference.md").read_text("utf-8").partition("## Every name")[2]
    named = {name for row in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE) for name in re.findall(r"`(\w+)`", row)}
    assert named == set(locuslab.plugin.__all__)


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("*.md")), ids=lambda page: page.stem)
def test_a_pages_studies_solve_and_its_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    for study in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        assert not re.search("^type =", study, re.MULTILINE) or locuslab.solve(locuslab.Study.from_text(study)).solved
    assert not [link for link in re.findall(r"\]\(([\w./-]+)[#)]", text) if not (page.parent / link).exists()]
