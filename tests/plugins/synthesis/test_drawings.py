"""Paths from a DXF or an SVG file, and from a freehand stroke."""

import ezdxf
import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from locuslab.plugin import read_drawing
from locuslab_synthesis.stating.curves import from_stroke
from locuslab_synthesis.stating.reading import path_of
from support.candidates import synthesis

PAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="200mm" height="100mm" viewBox="0 0 400 200">{}</svg>'


def path_in(file, unit="mm"):
    points, closed = path_of(synthesis(drawing=str(file)).settings, unit)
    return np.array(points) @ (1, 1j), closed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_svg_is_read_at_its_true_size_with_y_upwards(tmp_path, encoding):
    shapes = '<title>é</title><line x2="9"/><g transform="translate(100 0)"><circle cx="0" cy="40" r="30"/></g>'
    (file := tmp_path / "a.svg").write_text(
        f'<?xml version="1.0" encoding="{encoding[:6].strip("-")}"?>' + PAGE.format(shapes), encoding
    )
    points, closed = path_in(file, "cm")
    assert closed
    assert np.abs(points - (5 + 8j)) == pytest.approx(1.5, rel=2e-3)


def test_a_dxfs_lines_and_arcs_are_joined_end_to_end(tmp_path):
    document = ezdxf.new(units=ezdxf.units.IN)
    document.modelspace().add_line((1, 0), (-1, 0))
    document.modelspace().add_arc((0, 0), 1, 0, 180)
    document.modelspace().add_line((5, 5), (6, 6))
    document.saveas(file := tmp_path / "a.dxf")
    points, closed = path_in(file)
    assert closed
    assert np.minimum(np.abs(np.abs(points) - 25.4), np.abs(points.imag)).max() < 0.05
    best = locuslab.solve(synthesis(drawing=str(file), length_unit="mm")).candidates[0]
    assert best["error"]["largest"] < 1.5
    assert "stroke" not in best["study"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.svg", PAGE.format("<text>only words</text>"), "it has no lines"),
        ("a.svg", PAGE[:40], "cannot be shown"),
        ("a.svg", '<!DOCTYPE svg [<!ENTITY a "b">]>' + PAGE, "XML entities"),
        ("a.svg", "", "cannot be shown"),
        ("a.dxf", "hello", "cannot be shown"),
        ("a.pdf", "", "neither a DXF nor an SVG"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(StudyError, match=words):
        read_drawing(tmp_path / name)


@pytest.mark.parametrize(("turns", "closed"), [(0.6, False), (0.98, True), (1.1, True)])
def test_a_shaky_stroke_is_resampled_evenly(turns, closed):
    random = np.random.default_rng(0)
    line = 100 * np.exp(2j * np.pi * turns * np.linspace(0, 1, 900) ** 2) + random.normal(0, 0.1, (900, 2)) @ (1, 1j)
    path = from_stroke(line, 1.0)
    points = np.array(path.points) @ (1, 1j)
    assert path.closed == closed
    assert len(points) == 24
    assert np.abs(points) == pytest.approx(100, abs=0.6)
    steps = np.abs(np.diff(np.append(points, points[: int(closed)])))
    assert steps == pytest.approx(steps.mean(), rel=0.1)
