"""Whatever a release made public stays: its Python names and their arguments, its commands and its results' fields."""

import json
from pathlib import Path

import pytest

import locuslab
import locuslab.plugin
from support.interface import PARTS, breaks, parameters, python_names

RELEASES = {path.stem: json.loads(path.read_text()) for path in (Path(__file__).parent / "released").glob("*.json")}


@pytest.mark.parametrize("part", PARTS)
def test_nothing_that_was_released_is_lost(part):
    present = dict(PARTS[part]())
    assert RELEASES
    assert [f"{version}: {words}" for version, each in RELEASES.items() for words in breaks(each[part], present)] == []


def test_removing_a_name_or_a_member_is_noticed(monkeypatch):
    monkeypatch.setattr(locuslab, "__all__", [name for name in locuslab.__all__ if name != "solve_at"])
    monkeypatch.delattr(locuslab.plugin.Branch, "folds")
    found = list(breaks(RELEASES["0.1.0"]["python"], dict(python_names())))
    assert found == ["locuslab.plugin.Branch.folds is gone", "locuslab.solve_at is gone"]


@pytest.mark.parametrize(
    ("now", "words"),
    [
        (lambda study, search=True, *, effort=1: 0, []),
        (lambda study, search=True, more=0, *, effort=1, other=None: 0, []),
        (lambda study, search=True, effort=1, **more: 0, []),
        (lambda study, *, effort=1: 0, ["solve has lost search"]),
        (lambda study, more=0, search=True, *, effort=1: 0, ["solve takes search in another way"]),
        (lambda study, *, search=True, effort=1: 0, ["solve takes search in another way"]),
        (lambda study, search=False, *, effort=1: 0, ["solve has another default for search"]),
        (lambda study, search=True, *, effort=1, more: 0, ["solve now needs more"]),
    ],
)
def test_only_a_compatible_change_of_arguments_passes(now, words):
    released = {"solve": parameters(lambda study, search=True, *, effort=1: 0)}
    assert list(breaks(released, {"solve": parameters(now), "added": None})) == words
