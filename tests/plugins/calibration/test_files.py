"""A calibration's study on disk, and what it exports."""

import base64
import csv
import html.parser
import io
import math
import shutil
from xml.etree import ElementTree

import pytest

import locuslab
from locuslab import StudyError, solve
from locuslab.cli import main
from locuslab.study.export import own_file
from support.machines import CRANK_ROCKER, calibration, fourbar, output_of
from support.samples import CASES, study_of

HOSTILE = '=<img src="x">&$1$'


def exported(study, name):
    result = solve(study)
    exporter = next(each for each in study.problem.exporters if each.name == name)
    return own_file(result, exporter, study.problem.start(result)).decode("utf-8-sig")


@pytest.fixture
def folder(tmp_path):
    for path in (CASES / "calibration").glob("fit_noisy.*"):
        shutil.copy(path, tmp_path)
    return tmp_path


def test_readings_are_found_from_the_study_wherever_that_is_saved(folder, monkeypatch):
    monkeypatch.chdir(folder)
    study = locuslab.load("fit_noisy.toml")
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir(folder / "elsewhere")
    study.save("copy.locus")
    copy = locuslab.load("copy.locus")
    assert copy.to_dict()["readings"] == "../fit_noisy.csv"
    assert solve(copy).to_dict() == solve(study).to_dict()


def test_a_study_whose_readings_are_missing_opens_and_says_so_when_it_is_solved(folder, capsys):
    (folder / "fit_noisy.csv").unlink()
    assert locuslab.load(folder / "fit_noisy.toml").settings.readings.name == "fit_noisy.csv"
    assert main(["run", str(folder / "fit_noisy.toml")]) == 2
    assert "fit_noisy.toml: readings: fit_noisy.csv: there is no such file in" in capsys.readouterr().err


def test_a_changed_file_is_read_again(folder):
    study, file = locuslab.load(folder / "fit_noisy.toml"), folder / "fit_noisy.csv"
    before = solve(study)
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:11]))
    assert solve(study, previous=before).to_dict()["fit"]["readings"] == 10


@pytest.mark.parametrize("text", ['input\toutput\tnote\n0\t109,5\t""" \\ é\n', "\ninput,output\n0,109.5\n"])
def test_a_pasted_table_is_saved_whole(tmp_path, text):
    calibration().replace({"readings": text}).save(tmp_path / "pasted.locus")
    assert locuslab.load(tmp_path / "pasted.locus").to_dict()["readings"] == text


def test_the_drawing_is_edited_by_path_and_may_use_the_parameters():
    study = calibration(fourbar() | {"input": "r"}, parameters={"r": 1.0}, machine={"coupler": "3.5 + r / 100"})
    study = study.replace({"r": 1.2, "mechanism.OUTPUT": 3.1, "machine.ground": 4.1, "variants.long.input": 2})
    assert [study.lookup(f"machine.{key}")[2] for key in ("ground", "input", "coupler", "output")] == [
        4.1,
        1.2,
        3.512,
        3.1,
    ]
    assert study.replace({"machine.ground": None}).lookup("machine.ground")[2] == 4
    assert study.to_dict()["variants"] == {"long": {"input": 2}}
    assert study.to_dict()["mechanism"]["input"] == "r"
    with pytest.raises(StudyError, match=r"mechanism\.input: must be positive"):
        study.replace({"mechanism.input": 0})


def test_the_command_line_sets_the_plan_and_the_machine(capsys):
    changes = ["plan.poses=10, 100, 200, 300", "machine.input=2.9", "variants.b=coupler = 3,4", "plan.choose=3"]
    assert main(["run", "calibration", *(word for change in changes for word in ("--set", change))]) == 0
    assert "3 poses: rank 3 of 3" in capsys.readouterr().out


def test_the_sheet_once_filled_in_is_a_table_of_readings():
    study = calibration(fixed=["ground"], plan={"pool": {"count": 6}, "limits": True})
    rows = list(csv.DictReader(io.StringIO(exported(study, "sheet"))))
    assert [row["output (deg)"] for row in rows] == [""] * 8
    for row in rows:
        assert float(row["expected output (deg)"]) == pytest.approx(
            output_of(CRANK_ROCKER, float(row["expected input (deg)"]))
        )
        row["output (deg)"] = row["expected output (deg)"]
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    result = solve(study.replace({"readings": text.getvalue()}))
    assert result.to_dict()["fit"]["readings"] == 8
    assert not result.warnings
    assert result.fit.unknowns == pytest.approx(CRANK_ROCKER[1:], abs=1e-6)


def test_exported_readings_give_the_same_fit():
    study = locuslab.load("two-kinds-of-limit").replace({"simulate.seed": 1, "machine.coupler": 2})
    first, again = solve(study), solve(study.replace({"readings": exported(study, "readings")}))
    assert len(again.readings.refusals) == len(first.readings.refusals) > 0
    assert again.fit.unknowns == pytest.approx(first.fit.unknowns, abs=1e-8)


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_needs_no_other_file_and_keeps_the_users_text_as_text():
    joints = {"O": [0, 0], "Q": [4, 0], HOSTILE: [0, 1], "B": [3, 3]}
    links = {"ground": ["O", "Q"], "crank": ["O", HOSTILE], "rod": [HOSTILE, "B"], "rocker": ["Q", "B"]}
    study = study_of(
        type="calibration",
        title=HOSTILE,
        length_unit="<b>",
        fixed=["O-Q"],
        mechanism={"type": "linkage", "joints": joints, "links": links},
        noise={"output": 0.01},
        simulate={},
        variants={HOSTILE: {}},
    )
    page = Page(exported(study, "report"))
    sources = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert len(sources) >= 8
    assert not {tag for tag, _ in page.tags} & {"script", "link", "b", "a"}
    for source in sources:
        kind, _, data = source.partition(",")
        assert kind == "data:image/svg+xml;base64"
        assert ElementTree.fromstring(base64.b64decode(data)).tag.endswith("svg")
    assert f"O-{HOSTILE}" in page.text
    assert all(words in page.text for words in ("95% interval", "Correlations", "Simulated"))


def test_what_has_nothing_to_export_says_so():
    with pytest.raises(StudyError, match="no readings yet"):
        exported(calibration(), "readings")
    with pytest.raises(StudyError, match="does not move"):
        exported(calibration(fourbar((10, 1, 2, 3))), "report")


@pytest.mark.parametrize(
    "example, words",
    [
        ("one-ruler", "rank 3 of 4"),
        ("choosing-poses", "8 poses: rank 3 of 4, O3 = 0.32"),
        ("one-circuit", "17 unreachable, 4 other circuit"),
        ("refusals", "as if the travel ended between 160° and 170°"),
        ("promised-and-delivered", "O3 is 0.02682, where 0.3017 was promised"),
        ("short-arc", "The fit amplifies errors"),
        ("limits-as-readings", "12 poses and 2 limits: rank 3 of 4, O3 = 0.08083"),
        ("two-kinds-of-limit", "Input stop"),
        ("margin", "With no margin"),
        ("wrong-assembly", "not assembled as drawn"),
        ("pins-in-line", "coupler C across"),
    ],
)
def test_each_example_shows_its_lesson(example, words, capsys):
    assert main(["run", example]) == 0
    assert words in capsys.readouterr().out


def test_a_stored_study_with_every_key_opens_whole():
    plain = solve(locuslab.load(CASES / "format-1" / "every_calibration_key.locus")).to_dict()
    assert plain["plan"]["index"] == "O1"
    assert len(plain["plan"]["poses"]) == 8
    assert list(plain["variants"]) == ["Other way"]
    assert [each["reason"] for each in plain["plan"]["refused"]] == ["margin"]
    assert plain["fit"]["dimensions"] == pytest.approx(
        {"ground": 50, "input": 30, "coupler": 25, "output": 35}, abs=0.05
    )
    assert plain["fit"]["zeros"] == pytest.approx({"output zero": math.radians(0.5)}, abs=1e-3)


def test_readings_are_found_from_a_folder_that_is_a_link(folder):
    (folder / "deep" / "er").mkdir(parents=True)
    (folder / "link").symlink_to(folder / "deep" / "er")
    locuslab.load(folder / "fit_noisy.toml").save(folder / "link" / "copy.locus")
    assert solve(locuslab.load(folder / "link" / "copy.locus")).to_dict()["fit"]["readings"] == 24


def test_a_paste_too_large_for_a_study_to_open_again_is_refused():
    with pytest.raises(StudyError, match="import it as a file"):
        calibration().replace({"readings": "input\toutput\tnote\n" + "1°\t2°\tзамечание оператора\n" * 16_000})


def test_the_report_says_what_a_pins_coordinates_mean():
    drawing = locuslab.load("stephenson-3").to_dict()
    study = study_of(type="calibration", mechanism={key: drawing[key] for key in drawing.keys() - {"format", "view"}})
    mechanism = solve(study).model.mechanism
    a, b, c = (complex(*place) for place in map(study.lookup("mechanism.joints")[1].get, "ABC"))
    coordinates = [mechanism.dimensions[f"coupler C {way}"].value for way in ("along", "across")]
    assert complex(*coordinates) == pytest.approx((c - a) * abs(b - a) / (b - a), rel=1e-2)
    assert mechanism.meanings["coupler C along"] == "How far C is ahead of A, looking towards B"
    assert "How far C is to the left, looking from A towards B" in exported(study, "report")
