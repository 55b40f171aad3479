import math
import tomllib

import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.host import registry
from support.samples import CASES, FOURBAR, answer, cases

PAIR = 'type = "surfaces"\n[a]\nshape = "sphere"\nradius = 1\n[b]\n'


@pytest.mark.parametrize("case", cases("refusals"), ids=lambda case: case.stem)
def test_a_refusal_names_the_file_the_key_and_the_cause(case):
    with pytest.raises(StudyError) as refusal:
        locuslab.load(case)
    assert refusal.value.file == str(case)
    assert all(word in f"{refusal.value.key} {refusal.value.cause}".lower() for word in answer(case)["error"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "type: is missing"),
        ("type = 3", "type: must be a word"),
        (FOURBAR.replace("input = 1\n", ""), "input: is missing"),
        (FOURBAR + "Input = 2", "input: is given twice"),
        (FOURBAR + "input = 2", "line 6: .* given twice"),
        (FOURBAR + "start = true", "start: must be a number"),
        (FOURBAR + "start = 1e999", "start: must be a finite"),
        (FOURBAR + "start = 1" + "0" * 400, "start: must be a finite"),
        (FOURBAR + 'start = "1/0"', "start: must be a finite"),
        (FOURBAR + "assembly = left", "line 6: .* go in quotes"),
        (FOURBAR + 'assembly = "lefty"', "assembly: .*did you mean 'left'"),
        (FOURBAR + "coupler_point = [1]", "coupler_point: must be a list of 2"),
        (FOURBAR + "format = 0", "format: must be a whole number"),
        (FOURBAR + '[parameters]\na = "b"\nb = "a"', "defined by itself"),
        (FOURBAR + "[parameters]\nsin = 1", "parameters.sin: .*already has a meaning"),
        (FOURBAR + "x = " + "[" * 5000, "100 deep"),
        (FOURBAR + "a." * 200_000 + "a = 1", "100 deep"),
        (PAIR, "b: needs one of the keys shape, implicit, parametric"),
        (PAIR + 'shpe = "plane"', "b.shpe: .*did you mean 'shape'"),
        (PAIR + 'shape = "cube"', "b.shape: 'cube' is not a choice"),
        (PAIR + 'shape = "plane"\nsize = 1\nimplicit = "x"', "b: cannot be both"),
        (PAIR + 'shape = "plane"\nsize = 0', "b.size: must be positive"),
        (PAIR + 'implicit = "x"\n[parameters]\nx = 1', "b.implicit: 'x' is a variable"),
        (PAIR + 'parametric = ["u", "v", "w"]\nu = [0, 1]\nv = [0, 1]', "b.parametric.z: unknown name 'w'"),
        (PAIR + 'parametric = ["u", "v", "0"]\nu = [1, 0]\nv = [0, 1]', "b.u: must rise"),
        (PAIR + 'parametric = ["1", "2", "3"]\nu = [0, 1]\nv = [0, 1]', "b.parametric: .*single point"),
    ],
    ids=lambda text: text[-24:],
)
def test_bad_input(text, message):
    with pytest.raises(StudyError, match=f"^bad.toml: .*{message}"):
        locuslab.solve(Study.from_text(text, "bad.toml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, encoding, line_end):
    text = FOURBAR + 'length_unit = "µm"\n'
    (tmp_path / "saved.toml").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert locuslab.load(tmp_path / "saved.toml") == Study.from_text(text)


def test_built_in_words_match_in_any_case_and_the_users_keep_theirs():
    study = Study.from_text(
        'TYPE = "Surfaces"\n[Parameters]\nR = 2\nr = 1\n[A]\nShape = "TORUS"\nMajor = "R"\nminor = "r"\n'
        'FORM = "Explicit"\n[B]\nImplicit = "z"'
    )
    assert study.parameters == {"R": 2, "r": 1}
    assert (study.settings.a.major, study.settings.a.minor, study.settings.a.form) == (2, 1, "explicit")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"#" * 1_000_001, "1,000,000 bytes"), (b"\x89PNG\0\0", "not a text file"), (None, "no such")],
    ids=["large", "binary", "absent"],
)
def test_what_is_no_study_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "other.toml").write_bytes(content)
    with pytest.raises(StudyError, match=f"other.toml: .*{cause}"):
        locuslab.load(tmp_path / "other.toml")


def test_radians_in_a_key_of_degrees_get_a_warning():
    study = Study.from_text(FOURBAR + 'start = "pi/2"')
    [warning] = locuslab.solve(study.replace({"ground": 4.1})).warnings
    assert warning.startswith("start is in degrees")
    assert "90°" in warning
    assert not locuslab.solve(study.replace({"start": "180/pi * 0.05"})).warnings


@pytest.mark.parametrize("kind", registry().problems)
def test_each_type_has_a_stored_format_1_study_that_opens_whole(kind):
    """These files are never edited: they stand for what users have."""
    files = [file for file in (CASES / "format-1").glob("*.locus") if locuslab.load(file).type == kind]
    assert files
    for file in files:
        study = locuslab.load(file)
        assert tomllib.loads(study.to_text()) == tomllib.loads(file.read_text("utf-8"))
        assert not study.warnings
        assert locuslab.solve(study).solved


@pytest.mark.parametrize("kind", registry().problems)
def test_each_key_is_in_a_stored_study(kind):
    tables = [tomllib.loads(file.read_text("utf-8")) for file in (CASES / "format-1").glob("*.locus")]
    assert {*registry().problems[kind].settings} <= {key for table in tables if table["type"] == kind for key in table}


def test_stored_format_1_studies_keep_their_meaning():
    pair = locuslab.solve(locuslab.load(CASES / "format-1" / "every_surface_key.locus"))
    assert [branch.length for branch in pair.branches] == pytest.approx([2 * math.pi * math.sqrt(3)], rel=1e-8)
    linkage = locuslab.solve(locuslab.load(CASES / "format-1" / "every_fourbar_key.locus"))
    assert linkage.branches[0]["joints.A"][0] == pytest.approx([0, 1])
    assert linkage.branches[0]["joints.B"][0, 1] < 0
    slider = locuslab.solve(locuslab.load(CASES / "format-1" / "every_linkage_key.locus"))
    assert slider.branches[0]["joints.B"][0] == pytest.approx([-48, 0])


@pytest.mark.parametrize("key", ["start", "title", "assembly", "format", "coupler_point"])
def test_an_endless_integer_is_refused(key):
    with pytest.raises(StudyError, match=key):
        Study.from_text(f"{FOURBAR}{key} = 0x{'f' * 5000}")


def test_no_break_spaces_are_spaces_except_in_text():
    study = Study.from_text((FOURBAR + 'title = "a b"').replace(" ", "\xa0"))
    assert (study.settings.ground, study.title) == (4, "a\xa0b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("title", ["à", "créée", "ação", "Señal", "Größe", "30° ± 2 µm", "“x” – Ø 5"])
def test_a_few_letters_that_are_not_ascii_keep_their_meaning(tmp_path, encoding, title):
    (tmp_path / "saved.toml").write_bytes(f'{FOURBAR}title = "{title}"\n'.encode(encoding))
    assert locuslab.load(tmp_path / "saved.toml").title == title


def test_plain_text_is_never_taken_for_another_encoding(tmp_path):
    formula = "y" + "+x" * 4000
    (tmp_path / "sum.toml").write_text(f'type="equations"\nequations=["{formula}"]\n[variables]\nx=[-2,2]\ny=[-2,2]\n')
    assert locuslab.load(tmp_path / "sum.toml").settings.equations[0].text == formula


def test_utf_16_without_its_mark_is_refused_with_the_cause(tmp_path):
    (tmp_path / "saved.toml").write_bytes(FOURBAR.encode("utf-16-le"))
    with pytest.raises(StudyError, match="UTF-8"):
        locuslab.load(tmp_path / "saved.toml")


@pytest.mark.parametrize("comment", [b"\xef\xbb\xbf# caf\xc3\xa9 \xb5m", "# 測定、角度".encode("cp932")])
def test_a_study_that_saving_would_garble_is_refused(tmp_path, comment):
    (tmp_path / "saved.toml").write_bytes(comment + b"\n" + FOURBAR.encode())
    with pytest.raises(StudyError, match="UTF-8"):
        locuslab.load(tmp_path / "saved.toml")
