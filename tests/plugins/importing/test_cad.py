"""Faces from STEP and IGES files."""

import math

import numpy as np
import pytest

import locuslab
from locuslab.plugin import Extra, Gesture
from locuslab_surfaces.freeform import cad
from support.cad import drilled_plate_and_ball, write

DOWN = np.array([0, 0, -1.0])


def clicked(study, key, place):
    tool, place = study.problem.tools["ab".index(key)], np.array(place, float)
    return study.replace(
        tool.act(locuslab.solve(study, False), None, Gesture(place, place, 1, np.array, sights=(DOWN, DOWN)))
    )


@pytest.mark.parametrize("name", ["plate.step", "plate.igs"])
def test_two_faces_meet_only_within_their_trims_and_open_without_the_file(tmp_path, monkeypatch, name):
    study = locuslab.load(write(drilled_plate_and_ball(), tmp_path / name))
    study = clicked(
        clicked(study, "a", (-20, 5, 0) if "step" in name else (-20, 15, 0)), "b", (-3, 2 if "step" in name else -3, 0)
    )
    study.save(tmp_path / "faces.locus")
    (tmp_path / name).unlink()
    monkeypatch.setattr(cad, "OPEN_CASCADE", Extra("OpenCASCADE", "no_such_module", "nothing", 1))
    result = locuslab.solve(locuslab.load(tmp_path / "faces.locus"))
    [arc] = result.branches
    assert (result.coverage, arc.closed) == ("proved", False)
    assert arc.length == pytest.approx(10 * (math.tau - 4 * math.asin(0.4)), abs=5e-3)
    assert np.linalg.norm(arc["xyz"], axis=1) == pytest.approx(10, abs=1e-6)
    assert "is not shown" in result.problem.scene(result).caption


def test_a_second_click_takes_the_face_behind_and_neighbours_meet_in_their_edge(tmp_path):
    study = locuslab.load(write(drilled_plate_and_ball()[:1], tmp_path / "plate.step"))
    heights = []
    for _ in range(3):
        study = clicked(study, "a", (-20, -15, 0))
        heights.append(study.to_dict()["a"]["points"][0][0][2])
    assert heights == [0, -20, 0]
    [bore] = (face for face in cad.part_of(tmp_path / "plate.step", None).faces if np.ptp(face.nurbs["weights"]))
    [rim] = locuslab.solve(study.replace({"b": bore.table()})).branches
    assert (rim.closed, rim.length) == (True, pytest.approx(16 * math.pi))


def test_a_damaged_file_and_a_missing_reader_are_named(tmp_path, monkeypatch):
    (tmp_path / "bad.stp").write_text("ISO-10303-21;\nnonsense")
    with pytest.raises(locuslab.StudyError, match=r"STEP parts.*damaged"):
        locuslab.load(tmp_path / "bad.stp")
    monkeypatch.setattr(cad, "OPEN_CASCADE", Extra("OpenCASCADE", "no_such_module", "its-package", 1))
    (tmp_path / "other.stp").write_text("")
    with pytest.raises(locuslab.StudyError, match=r'needs OpenCASCADE.*pip install "its-package"'):
        locuslab.load(tmp_path / "other.stp")
