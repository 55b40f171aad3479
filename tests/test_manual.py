"""The manual's links lead somewhere, its examples work, and its API reference is current."""

import re
import runpy

import pytest

import locuslab
from locuslab import testing
from support.samples import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.stem)
def test_studies_solve(page):
    for study in blocks(page, "toml"):
        assert not re.search("^type =", study, re.MULTILINE) or locuslab.solve(locuslab.Study.from_text(study)).solved


def test_the_engine_s_example_runs():
    exec("\n".join(blocks(DOCS / "engine.md", "python")), names := {})
    assert len(names["folds"]) == 2


def test_the_reference_s_examples_make_a_sound_plugin(plugin_folder, tmp_path):
    (file := tmp_path / "examples.py").write_text("\n\n".join(blocks(DOCS / "plugin-reference.md", "python")), "utf-8")
    assert [finding for finding in testing.check(file) if not finding] == []
    (tmp_path / "halley.orbit").write_text("0.967")
    assert locuslab.load(tmp_path / "halley.orbit").settings.eccentricity == 0.967


@pytest.fixture(scope="module")
def api():
    return runpy.run_path(str(DOCS / "api.py"))


def test_the_api_reference_is_current(api):
    assert (DOCS / "api.md").read_text("utf-8") == api["page"](), "run docs/api.py"


def test_every_public_name_has_a_docstring(api):
    members = [member for module in api["public_names"]().values() for member in module.items()]
    assert [name for name, member in members if not member.docstring] == []
