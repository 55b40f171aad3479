"""What leaves for CAD and the workshop, read back by other readers than those that wrote it."""

import io
import itertools
import math
import re

import ezdxf
import ezdxf.bbox
import numpy as np
import openpyxl
import pypdf
import pytest
import trimesh
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS

import locuslab
from locuslab.cli import main
from locuslab.study.export import own_file
from locuslab.study.workbook import from_csv, workbook
from locuslab_surfaces.export.sheets import PAPERS, _page
from locuslab_surfaces.export.template import templates_of
from support.samples import CASES, study_of

HEADER, BRANCH = 50.0, 30.0


def joint(unit="mm", **more):
    """A branch pipe that meets a header at 45°."""
    header = {"shape": "pipe", "radius": HEADER, "start": [0, -200, 0], "end": [0, 200, 0]}
    branch = {"shape": "pipe", "radius": BRANCH, "start": [0, 0, 0], "end": [0, 150, 150]}
    return locuslab.solve(study_of(type="surfaces", length_unit=unit, a=header, b=branch, **more))


def exported(result, name):
    [exporter] = (each for each in result.problem.exporters if each.name == name)
    return own_file(result, exporter, result.problem.start(result))


def entities(data, query):
    return ezdxf.read(io.StringIO(data.decode())).modelspace().query(query)


def off_the_joint(points):
    x, y, z = np.transpose(points)
    return max(np.abs(np.hypot(x, z) - HEADER).max(), np.abs(np.hypot(x, (z - y) / math.sqrt(2)) - BRANCH).max())


def stl_triangles(data):
    return np.frombuffer(data, [("normal", "<3f4"), ("corners", "<(3,3)f4"), ("spare", "<u2")], offset=84)[
        "corners"
    ].astype(float)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-6])
def test_dxf_splines_keep_the_tolerance(tolerance):
    [spline] = entities(exported(joint(tolerance=tolerance), "dxf"), "SPLINE")
    assert tolerance / 200 < off_the_joint([*spline.construction_tool().approximate(1500)]) < tolerance


def step_curves(data, folder):
    (folder / "curves.step").write_bytes(data)
    reader = STEPControl_Reader()
    reader.ReadFile(str(folder / "curves.step"))
    reader.TransferRoots()
    edges = TopExp_Explorer(reader.OneShape(), TopAbs_EDGE)
    while edges.More():
        curve = BRepAdaptor_Curve(TopoDS.Edge(edges.Current()))
        yield np.array(
            [curve.Value(at).Coord() for at in np.linspace(curve.FirstParameter(), curve.LastParameter(), 2000)]
        )
        edges.Next()


def test_step_splines_are_in_millimetres_and_keep_the_tolerance(tmp_path):
    result = joint("in", tolerance=1e-4)
    [points] = step_curves(exported(result, "step"), tmp_path)
    assert off_the_joint(points / 25.4) < 1e-4
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).sum() == pytest.approx(
        25.4 * result.branches[0].length, rel=1e-5
    )


@pytest.mark.parametrize(("name", "count", "radius"), [("crease", 2, 1.5), ("torus_sphere", 1, 0.9)])
def test_a_curve_is_cut_at_its_corners_and_not_at_smooth_seams(tmp_path, name, count, radius):
    study = locuslab.load(CASES / "nurbs" / f"{name}.toml").replace({"length_unit": "mm"})
    curves = [*step_curves(exported(locuslab.solve(study), "step"), tmp_path)]
    assert len(curves) == count
    assert np.linalg.norm(np.vstack(curves) - study.settings.b.position, axis=1) == pytest.approx(radius, abs=3e-6)


def test_stl_and_obj_have_both_surfaces():
    result = joint()
    a, b, c = stl_triangles(exported(result, "stl")).transpose(1, 0, 2)
    area = math.tau * (HEADER * 400 + BRANCH * math.hypot(150, 150))
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(area, rel=1e-3)
    _, header, branch = re.split(r"^o Surface_[AB]$", exported(result, "obj").decode(), flags=re.M)
    x, _, z = np.array(re.findall(r"^v (\S+) (\S+) (\S+)", header, re.M), float).T
    assert np.hypot(x, z) == pytest.approx(HEADER)
    assert "\nf " in branch


def saddle(angle, radius=BRANCH):
    """The distance along the branch from where the axes meet to the cut, at an angle from its side."""
    return math.sqrt(2) * np.sqrt(HEADER**2 - (radius * np.cos(angle)) ** 2) + radius * np.sin(angle)


def test_the_template_of_a_45_degree_joint_has_its_closed_form():
    data = exported(joint(), "template")
    [outline] = (np.array(each.get_points("xy")) for each in entities(data, 'LWPOLYLINE[layer=="B_OUTLINE"]'))
    cuts = [
        np.array(each.get_points("xy")) - outline.min(axis=0) for each in entities(data, 'LWPOLYLINE[layer=="B_CUT"]')
    ]
    x, y = np.vstack([*cuts, *((cut[1:] + cut[:-1]) / 2 for cut in cuts)]).T
    [lower] = (
        found[1] for each in entities(data, "TEXT") if (found := re.search(r"Surface B.*edge is (\S+)", each.dxf.text))
    )
    assert (np.ptp(outline[:, 0]), np.ptp(x)) == pytest.approx([math.tau * BRANCH] * 2)
    assert y + float(lower) == pytest.approx(saddle(x / BRANCH), abs=1e-3)
    hole = np.vstack([each.get_points("xy") for each in entities(data, 'LWPOLYLINE[layer=="A_CUT"]')])
    assert np.ptp(hole, axis=0) == pytest.approx(
        [2 * HEADER * math.asin(BRANCH / HEADER), 2 * BRANCH * math.sqrt(2)], abs=1e-3
    )


def cut_of(data, key):
    """Return a template's cut, measured from its seam and from the start of its pipe, and where "waste" is written."""
    [outline] = (np.array(each.get_points("xy")) for each in entities(data, f'LWPOLYLINE[layer=="{key}_OUTLINE"]'))
    texts = entities(data, f'TEXT[layer=="{key}_MARKS"]')
    [lower] = (float(found[1]) for each in texts if (found := re.search(r"edge is (\S+)", each.dxf.text)))
    origin = outline.min(axis=0) - [0, lower]
    cut = np.vstack([each.get_points("xy") for each in entities(data, f'LWPOLYLINE[layer=="{key}_CUT"]')])
    return cut - origin, [np.array(each.dxf.insert.vec2) - origin for each in texts if each.dxf.text == "waste"]


def test_with_a_wall_the_branch_is_cut_where_any_of_its_layers_first_touches_and_the_hole_is_the_bore():
    data = exported(joint(wall=6), "template")
    x, y = cut_of(data, "B")[0].T
    layers = np.linspace(BRANCH - 6, BRANCH, 200)[:, None]
    assert np.ptp(x) == pytest.approx(math.tau * BRANCH, abs=1e-3)
    assert y == pytest.approx(saddle(x / BRANCH, layers).max(axis=0), abs=0.01)
    hole = 2 * HEADER * math.asin((BRANCH - 6) / HEADER), 2 * (BRANCH - 6) * math.sqrt(2)
    assert np.ptp(cut_of(data, "A")[0], axis=0) == pytest.approx(hole, abs=1e-3)


@pytest.mark.parametrize(("diameter", "wall"), [(88.9, None), (114.3, None), (114.3, 6)])
def test_the_waste_is_the_hole_and_the_end_of_the_branch(diameter, wall):
    study = locuslab.load("pipe-joint").replace({"parameters.branch_diameter": diameter, "wall": wall})
    data = exported(locuslab.solve(study), "template")
    hole, [inside] = cut_of(data, "A")
    assert inside == pytest.approx(inside.clip(hole.min(axis=0), hole.max(axis=0)))
    cut, wastes = cut_of(data, "B")
    assert {y < cut[np.abs(cut[:, 0] - x).argmin(), 1] for x, y in wastes} == {True}


def rings_of(data, key):
    """Return the middle of each ring on a template, by its words."""
    lines = (np.array(each.get_points("xy")) for each in entities(data, f'LWPOLYLINE[layer=="{key}_MARKS"]'))
    words = (each.dxf.text for each in entities(data, f'TEXT[layer=="{key}_MARKS"]'))
    return {name: line[:-1].mean(axis=0) for line, name in zip(lines, words) if len(line) > 2}


@pytest.mark.parametrize("keys", [{}, {"wall": 6}])
def test_the_hole_has_a_ring_where_each_quarter_line_of_the_branch_comes(keys):
    data, radius = exported(joint(**keys), "template"), BRANCH - keys.get("wall", 0)
    rings, axis = rings_of(data, "A"), np.array([0, 1])
    assert (sorted(rings), rings_of(data, "B")) == (["B 0°", "B 180°", "B 270°", "B 90°"], {})
    assert abs(rings["B 0°"] - rings["B 180°"]) == pytest.approx([2 * HEADER * math.asin(radius / HEADER), 0], abs=1e-3)
    assert abs(rings["B 90°"] - rings["B 270°"]) == pytest.approx(2 * radius * math.sqrt(2) * axis, abs=1e-3)
    sides = (rings["B 0°"] + rings["B 180°"]) / 2
    # The line at 90° is in the crotch, where the branch is cut back furthest.
    wanted = (saddle(math.pi / 2, radius) - saddle(0, radius) + radius) / math.sqrt(2)
    assert np.linalg.norm(rings["B 90°"] - sides) == pytest.approx(wanted, abs=1e-3)


def test_a_ring_that_the_frame_cuts_has_its_words_on_both_pages():
    main_pipe = templates_of(joint())[0]
    ring, words = main_pipe.marks[-1]
    for origin in (ring.mean() - 273 - 50j, ring.mean() - 50j):
        assert words in [text.get_text() for text in _page(main_pipe, 1, origin, PAPERS["a4"], "", False).axes[0].texts]


def test_thick_paper_is_longer_by_pi_times_its_thickness_and_no_higher():
    study = locuslab.load(CASES / "format-1" / "card_template.locus")
    thick, thin = (
        cut_of(exported(locuslab.solve(each), "template"), "B")[0]
        for each in (study, study.replace({"paper_thickness": None}))
    )
    assert np.ptp(thick, axis=0) - np.ptp(thin, axis=0) == pytest.approx([math.pi * 0.8, 0], abs=1e-3)
    assert np.ptp(thick[:, 0]) == pytest.approx(math.pi * (88.9 + 0.8))


def test_thick_paper_on_a_cone_has_the_lengths_of_its_middle():
    cone = {"shape": "frustum", "radius": 40, "top_radius": 10, "height": 40}
    plane = {"shape": "plane", "size": 200}
    result = locuslab.solve(study_of(type="surfaces", length_unit="mm", a=cone, b=plane, paper_thickness=2))
    cuts = (np.array(each.get_points("xy")) for each in entities(exported(result, "template"), '*[layer=="A_CUT"]'))
    length = sum(np.linalg.norm(np.diff(cut, axis=0), axis=1).sum() for cut in cuts)
    assert length == pytest.approx(result.branches[0].length + math.tau * 0.8, rel=1e-5)


def test_the_waste_of_a_mitre_is_not_guessed():
    tube = {"shape": "cylinder", "radius": 20, "height": 80}
    plane = {"shape": "plane", "size": 200, "rotation": [20, 0, 0]}
    result = locuslab.solve(study_of(type="surfaces", length_unit="mm", a=tube, b=plane))
    assert cut_of(exported(result, "template"), "A")[1] == []


def test_a_kerf_moves_each_line_into_the_waste():
    study = locuslab.load(CASES / "format-1" / "laser_cut_fourbar.locus")
    data = exported(locuslab.solve(study), "dxf")
    assert [each.dxf.radius for each in entities(data, 'CIRCLE[layer=="HOLES"]')] == pytest.approx([1.4] * 8)
    heights = [np.ptp(np.array(each.get_points("xy"))[:, 1]) for each in entities(data, '*[layer=="OUTLINES"]')]
    assert heights == pytest.approx([6.2] * 4)
    with pytest.raises(locuslab.StudyError, match="less than the holes' diameter"):
        exported(locuslab.solve(study.replace({"kerf": 3})), "dxf")


@pytest.mark.parametrize("name", ["crank-rocker", "jansen", "walking-leg", "quick-return", "stephenson-3"])
def test_parts_are_nested_on_a_bed_and_none_touches_another(name):
    data = exported(locuslab.solve(locuslab.load(name).replace({"length_unit": "mm"}), search=False), "dxf")
    extents = [ezdxf.bbox.extents([each]) for each in entities(data, '*[layer=="OUTLINES"]')]
    assert not any(one.has_overlap(other) for one, other in itertools.combinations(extents, 2))
    size = ezdxf.math.BoundingBox([corner for each in extents for corner in each]).size
    assert size.x < 0.8 * sum(each.size.x for each in extents)
    assert size.y < size.x


def boxes_on(data, layer):
    return [ezdxf.bbox.extents([each]) for each in entities(data, f'*[layer=="{layer}"]')]


@pytest.mark.parametrize("name", ["crank-rocker", "jansen", "walking-leg", "quick-return", "stephenson-3"])
@pytest.mark.parametrize(("order", "spare"), [(1, 1.001), (-1, 1.001), (1, 1.4), (-1, 1.4), (1, 9)])
def test_each_part_lies_on_a_bed_of_the_stated_size(name, order, spare):
    study = locuslab.load(name).replace({"length_unit": "mm", "kerf": 0.01})
    loose = boxes_on(exported(locuslab.solve(study, search=False), "dxf"), "OUTLINES")
    bed = (spare * np.sort([each.size for each in loose]).max(axis=0)[1:][::order]).tolist()
    data = exported(locuslab.solve(study.replace({"bed": bed}), search=False), "dxf")
    parts, beds = boxes_on(data, "OUTLINES"), boxes_on(data, "BEDS")
    assert np.sort([each.size for each in parts]) == pytest.approx(np.sort([each.size for each in loose]), rel=1e-3)
    assert not any(one.has_overlap(other) for one, other in itertools.combinations(parts, 2))
    assert all([*each.size][:2] == pytest.approx(bed) for each in beds)
    for each in beds:
        each.grow(1e-4 * bed[0])
    holds = np.array([[each.contains(part) for part in parts] for each in beds])
    assert (holds.sum(axis=0) == 1).all()
    assert holds.any(axis=1).all()
    assert len(beds) == 1 or spare < 9
    captions = [each.dxf.text for each in entities(data, "TEXT") if each.dxf.text.startswith("Bed ")]
    assert captions == [f"Bed {number + 1} of {len(beds)}" for number in range(len(beds))]


@pytest.mark.parametrize("name", ["fourbar_on_a_bed", "linkage_on_a_bed"])
def test_printed_parts_are_turned_to_fit_a_narrow_bed_and_one_that_cannot_is_named(name):
    study = locuslab.load(CASES / "format-1" / f"{name}.locus")
    mesh = trimesh.load(io.BytesIO(exported(locuslab.solve(study), "stl")), "stl")
    assert mesh.extents[:2] == pytest.approx([4 * 6 + 3 * 3, 46])
    for kind in ("stl", "dxf"):
        with pytest.raises(
            locuslab.StudyError, match=r"30 by 30 mm is too small for ground and \w+; one of 46 by 6 mm would do"
        ):
            exported(locuslab.solve(study.replace({"bed": [30, 30]})), kind)


def test_a_link_lies_across_a_bed_that_is_shorter_and_a_plate_fits_the_bed_that_a_refusal_asks_for():
    study = locuslab.load(CASES / "format-1" / "fourbar_on_a_bed.locus").replace({"bed": [35, 35]})
    assert max(max(each.size) for each in boxes_on(exported(locuslab.solve(study), "dxf"), "OUTLINES")) < 35.001
    study = locuslab.load("stephenson-3").replace({"length_unit": "mm", "bed": [20, 20]})
    with pytest.raises(locuslab.StudyError, match="too small for ground") as refusal:
        exported(locuslab.solve(study, search=False), "dxf")
    asked = [*map(float, re.search(r"one of (\S+) by (\S+)", str(refusal.value)).groups())]
    data = exported(locuslab.solve(study.replace({"bed": asked}), search=False), "dxf")
    assert [*boxes_on(data, "BEDS")[0].extmax] == pytest.approx([*asked, 0])


@pytest.mark.parametrize("radii", [(40, 10), (10, 40)])
def test_a_cone_unrolls_without_stretching(radii):
    cone = {"shape": "frustum", "radius": radii[0], "top_radius": radii[1], "height": 60}
    result = locuslab.solve(
        study_of(type="surfaces", length_unit="mm", a=cone, b={"shape": "plane", "size": 200, "rotation": [20, 0, 0]})
    )
    cuts = [
        np.array(each.get_points("xy")) for each in entities(exported(result, "template"), 'LWPOLYLINE[layer=="A_CUT"]')
    ]
    assert sum(np.linalg.norm(np.diff(cut, axis=0), axis=1).sum() for cut in cuts) == pytest.approx(
        result.branches[0].length, rel=1e-5
    )


def strokes(page):
    """Yield the width and the points, in millimetres, of each line on a page."""
    width, points = 0.0, []
    for operands, operator in page.get_contents().operations:
        width = float(operands[0]) if operator == b"w" else width
        points = [*points, [*map(float, operands)]] if operator in (b"m", b"l") else points
        if operator in (b"S", b"B", b"f", b"n"):
            yield width, np.array(points).reshape(-1, 2) * 25.4 / 72
            points = []


def test_the_pages_are_at_full_size_and_together_show_the_whole_template():
    pages = pypdf.PdfReader(io.BytesIO(exported(joint(), "pages"))).pages
    assert [re.search(r"Surface (.)", page.extract_text())[1] for page in pages] == ["A", "A", "B"]
    assert [float(each) * 25.4 / 72 for each in pages[0].mediabox[2:]] == pytest.approx([297, 210])
    for page in pages:
        assert [np.ptp(line[:, 0]) for width, line in strokes(page) if width == 0.8 and len(line)] == pytest.approx(
            [100], abs=1e-3
        )
    x, y = np.vstack([line for width, line in strokes(pages[2]) if width == 1 and len(line)]).T
    assert np.ptp(x) == pytest.approx(math.tau * BRANCH, abs=1e-3)
    assert np.ptp(y - saddle((x - x.min()) / BRANCH)) < 2e-3


@pytest.mark.parametrize("radius", [86, 87.5, 115, 173])
def test_no_label_is_split_between_pages(radius):
    """The pipes are sized so that a quarter mark, or the middle of the hole, is at the edge of a page."""
    pipes = {"a": {"shape": "cylinder", "radius": radius, "height": 900}}
    pipes["b"] = {"shape": "cylinder", "radius": 40, "height": 900, "position": [450, 0, 0], "rotation": [0, 90, 0]}
    data, words = exported(locuslab.solve(study_of(type="surfaces", length_unit="mm", **pipes)), "pages"), []
    for page in pypdf.PdfReader(io.BytesIO(data)).pages:
        page.extract_text(visitor_text=lambda text, matrix, *_: words.append((text.strip(), *matrix[4:])))
    labels = [(text, x * 25.4 / 72, y * 25.4 / 72) for text, x, y in words if re.fullmatch(r"waste|\d+°", text)]
    assert all(sum(text == each for text, *_ in labels) >= 2 for each in ("0°", "90°", "180°", "270°", "waste"))
    assert all(12 <= x <= 285 - 8 and 28 <= y <= 198 - 2 for _, x, y in labels)


@pytest.mark.parametrize(
    ("result", "name", "cause"),
    [
        (lambda: joint(""), "pages", "length_unit"),
        (lambda: joint(wall=30), "pages", "less than the radius of B"),
        (lambda: joint("m"), "pages", "the limit is 200"),
        (lambda: joint(tolerance=1e-15), "dxf", "choose a wider one"),
        (lambda: locuslab.solve(locuslab.load("torus-plane")), "template", "neither surface is one"),
    ],
)
def test_what_cannot_be_exported_says_why(result, name, cause):
    with pytest.raises(locuslab.StudyError, match=cause):
        exported(result(), name)


def test_a_linkages_parts_are_closed_solids_of_the_right_volume():
    changes = {"length_unit": "cm", "hole": 0.2, "width": 0.5, "print_thickness": 0.3}
    study = study_of(type="fourbar", ground=4, input=1, coupler=3.5, output=3).replace(changes)
    a, b, c = stl_triangles(exported(locuslab.solve(study), "stl")).transpose(1, 0, 2)
    area = 115 * 5 + 4 * math.pi * (2.5**2 - 2)
    assert (np.cross(a, b) * c).sum() / 6 == pytest.approx(3 * area, rel=1e-3)
    edges = {(*start, *end) for one, other in ((a, b), (b, c), (c, a)) for start, end in zip(one, other)}
    assert edges == {(*edge[3:], *edge[:3]) for edge in edges}


def test_a_workbook_has_every_table_and_the_points(tmp_path):
    assert main(["run", "crank-rocker", "--out", str(tmp_path / "all.xlsx")]) == 0
    book, result = openpyxl.load_workbook(tmp_path / "all.xlsx"), locuslab.solve(locuslab.load("crank-rocker"))
    assert book.sheetnames == [*(table.title for table in result.problem.tables(result)), "Points"]
    assert book["Points"].max_row == 1 + sum(len(branch.arcs) for branch in result.branches)
    assert main(["run", "crank-rocker", "--as", "steps", "--out", str(tmp_path / "steps.xlsx")]) == 0
    assert openpyxl.load_workbook(tmp_path / "steps.xlsx").active["A3"].data_type == "n"


def test_text_in_a_workbook_stays_text():
    rows = [["=1+1", "µm"], ["007", float("nan")], ["http://example.org", -1.5e-7]]
    wanted = [("=1+1", "µm"), ("007", None), ("http://example.org", -1.5e-7)]
    book = openpyxl.load_workbook(io.BytesIO(workbook([("a/b", rows), ("A:B", rows)])))
    assert (book.sheetnames, [*book.active.values], book.active["A1"].data_type) == (["a b", "A B 2"], wanted, "s")
    [data] = from_csv("t", ["'=1+1,µm\n007,\n".encode("utf-8-sig"), b"http://example.org,-1.5e-07\n"])
    assert [*openpyxl.load_workbook(io.BytesIO(data)).active.values] == wanted


def test_a_template_states_the_angle_of_the_joint_and_its_distance_from_both_ends():
    result = locuslab.solve(locuslab.load("pipe-joint").replace({"parameters.angle": 60}))
    texts = [each.dxf.text for each in entities(exported(result, "template"), "TEXT")]
    [caption] = (each for each in texts if each.startswith("Surface B"))
    assert "diameter 88.9 mm, axes at 60°" in caption
    assert sum(map(float, re.findall(r"(\S+) mm from", caption))) == pytest.approx(result.settings.b.end[0], abs=1e-3)


@pytest.mark.parametrize(("main", "branch", "angle"), [(168.3, 114.3, 35), (1200, 900, 20), (60.3, 33.7, 135)])
def test_the_pipes_of_the_example_grow_to_hold_their_joint(main, branch, angle):
    sizes = {"parameters.main_diameter": main, "parameters.branch_diameter": branch, "parameters.angle": angle}
    result = locuslab.solve(locuslab.load("pipe-joint").replace(sizes))
    assert ([each.closed for each in result.branches], result.warnings) == ([True], ())


@pytest.mark.parametrize("pipe", "ab")
def test_a_joint_that_runs_off_a_pipe_is_warned_of(pipe):
    [warning] = locuslab.solve(locuslab.load("pipe-joint").replace({f"{pipe}.end": [100, 0, 0]})).warnings
    assert "runs off the end of a pipe" in warning


def test_no_page_is_printed_for_the_margin_above_the_cut():
    sizes = {"parameters.main_diameter": 168.3, "parameters.branch_diameter": 114.3, "parameters.angle": 55}
    result = locuslab.solve(locuslab.load("pipe-joint").replace(sizes | {"wall": 6, "parameters.beyond_joint": 77}))
    assert len(re.findall(rb"/Type /Page\b", exported(result, "pages"))) == 4
