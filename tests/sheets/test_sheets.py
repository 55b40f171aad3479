import datetime
import io
import math
import random

import openpyxl
import pytest

from locuslab import StudyError
from locuslab.plugin import Column, Sheet
from locuslab.sheets import grids, records

COLUMNS = Column(("input", "crank"), angular=True), Column(("output",), unit="mm", words=("refused",))
CLEAN = [(-15.5, 1250.25), (30.0, None), (45.25, "refused"), (60.0, 0.125)]
ROWS = "-15.5,1250.25\n30,\n45.25,refused\n60,0.125\n"
COMMAS = ROWS.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return Sheet(path).records(COLUMNS)

    return read


def values(found):
    return [(round(math.degrees(row.cells["input"]), 6), row.cells["output"]) for row in found.rows]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        f"input,output\n{ROWS}",
        f"input,output\n{ROWS}".replace("-", "−"),
        f"input;output\n{COMMAS}",
        f"sep=;\nINPUT;Output\n{COMMAS}".replace("\n", "\r\n"),
        f"input\toutput\n{COMMAS}".replace(";", "\t").replace("\n", "\r"),
        f'"Rig 7, input and output"\nDate,2026\n\n,\ninput,output\n\n{ROWS}\n,\n\x1a',
        f"Input (deg), output [mm]\n{ROWS}",
        f"Crank angle / °,Measured output in mm\n{ROWS}",
        f"input_deg,output_mm\n{ROWS}",
        f"input (o),output\n{ROWS}",
        "input,output\n" + ROWS.replace("\n", ",\n"),
        pytest.param(f"input,output\n{ROWS}" + ",\n" * 300_000, id="endless empty rows"),
        f"input,output\n(deg),mm\n{ROWS}",
        'note,output,expected output,input\na,1250.25,7,-15.5\n,,7,30\n,REFUSED,7,45.25\n5" gauge,.125,7,+60\n',
        'input,output\n"-15,5","1.250,25"\n30\n"45,25",Refused\n60,"0,125"\n',
        "input;output\n−15.5°;1 250.25 mm\n30º;\xa0\n45°15′;refused\n6e1 deg;125 µm\n",
        "input [rad],output (m)\n-0.27052603406,1.25025\n0.5235987756,\n0.7897614865,refused\n1.0471975512,0.000125\n",
        "input,output\n-15.5,1250.25\n30,\nOutput,Input\nrefused,45.25\n0.125,60\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read, text):
    found = read(text)
    assert values(found) == [pytest.approx(row) for row in CLEAN]
    assert not found.notes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251"])
def test_so_it_does_in_each_encoding(read, encoding):
    title = {"cp1251": "Измерения на стенде", "cp1250": "Měření na stroji, šťastně"}.get(encoding, "Prüfstand é")
    assert values(read(f"{title}\ninput (°);output\n{COMMAS}", encoding)) == CLEAN
    assert values(read(f"input;output\n{COMMAS}".replace("30", "30°"), encoding)) == CLEAN


@pytest.mark.parametrize("encoding", ["cp932", "gbk", "cp949"])
def test_an_east_asian_code_page_reads_but_for_its_degree_sign_which_is_refused(read, encoding):
    assert values(read(f"測定\ninput (deg);output\n{COMMAS}", encoding)) == CLEAN
    with pytest.raises(StudyError, match=r"row 2, column A .* is not a unit of angle .* use deg or rad"):
        read(f"input (°);output\n{COMMAS}", encoding)


def test_so_does_a_workbook_whose_table_is_on_a_later_sheet(read):
    rows = [["Rig 7"], [], [None, "Input (°)", "Output"], *([None, *row] for row in CLEAN[:3]), [None, "60°", "0,125"]]
    found = read(workbook([["Notes"]], rows))
    assert values(found) == CLEAN
    assert [row.row for row in found.rows] == [4, 5, 6, 7]


def test_columns_that_are_only_spaced_apart_are_read_if_none_is_blank():
    assert values(Sheet("input (deg)  output\n 10   1.5\n20 2.5\n").records(COLUMNS)) == [(10, 1.5), (20, 2.5)]


@pytest.mark.parametrize(
    "text",
    [
        "# input output\n0.000000000000000000e+00 1.094800000000000040e+02\n1.5e+01 1.0505e+02\n",
        "# Rig 7\n# input (deg) output [mm]\n0 109.48\n15 105.05\n",
        "% time input output\n1 0 109.48\n2 15 105.05\n",
        "// output input\n109.48\t0\n105.05\t15\n",
        "# input output\n# deg m\n0 0.10948\n15 0.10505\n",
        "# input output\n0 109.48\n# output input\n105.05 15\n",
        "# input output\n0 109.48\nno output input\n2 105.05 15\n",
        "# input,output\n0,109.48\n15,105.05\n",
        "# input output\n1 0 109.48\n2 15 105.05\n",
        '"input" "output"\n"0" 0 109.48\n"1" 15 105.05\n',
        '"input" "output"\n0 109.48\n15 105.05\n',
        '"" "input" "output"\n"1" 0 109.48\n"2" 15 105.05\n',
        '"to do" "input (deg)" "output"\n"run a" "a 5\\" gauge" 0 109,48\n"run b" "" 15 105,05\n',
        '"input" "output" "run 2"\n"1" 0 109.48 7\n"2" 15 105.05 7\n',
        *(f'"input"{each}"output"\n"1"{each}0{each}109.48\n"2"{each}15{each}105.05\n' for each in ",;\t"),
        'input output note\n0 109.48 5"\n15 105.05  (again)\n',
    ],
)
def test_a_table_as_programs_write_it_reads_like_the_clean_one(read, text):
    found = read(text)
    assert values(found) == [pytest.approx(row) for row in [(0, 109.48), (15, 105.05)]]
    assert not found.notes


@pytest.mark.parametrize("text", ["# input output\n{}0 109.48\n{}", '"input" "output"\n{}"1" 0 109.48\n{}'])
def test_a_comment_is_neither_a_reading_nor_a_row_name(read, text):
    found = read(text.format("# 15 105.05\n", "# refused twice\n"))
    assert values(found) == [(0, 109.48)]
    assert found.notes == ["Rows that hold no reading are left out: 2, 4."]


def test_a_remark_does_not_decide_whether_a_sign_heads_a_column(read):
    found = read("# input output\nthe room was at 20\n1 0 109.48\n2 15 105.05\n")
    assert values(found) == [(0, 109.48), (15, 105.05)]


def test_decimals_that_a_comma_may_have_split_off_are_named(read):
    found = read("input,output,note\n0,109,48\n15,105,05\n30,102,59\n")
    assert values(found) == [(0, 109), (15, 105), (30, 102)]
    assert found.notes == [
        "In row 2, column B (output), '109,48' is read as 109, since the comma begins column C. Other rows are like "
        "it: 3, 4. With decimal commas, divide the cells by semicolons. If the number is whole, write 109.0."
    ]


@pytest.mark.parametrize(
    "text, place",
    [
        ("input,output,note\n0,109\n15,-105,05\n30,102,fine\n45,refused\n", "row 3, column B (output)"),
        ("input,output,note\n0,109.48\n15,105,05\n30,102.59\n", "row 3, column B (output)"),
        ("input,output,note\n0,109,48 mm\n", "row 2, column B (output)"),
        ("input,output,note\n0,1,0948E+02\n", "row 2, column B (output)"),
        ("input,output,note,by\n0,5,109,48\n", "row 2, column B (output)"),
        ("output,input,,note\n109,7,5\n", "row 2, column B (input)"),
        ("input,output,note\n" + "0,109,48\n" * 9 + "15,105,-2\n", "row 2, column B (output)"),
    ],
)
def test_so_they_are_wherever_they_fall(read, text, place):
    [note] = read(text).notes
    assert note.startswith(f"In {place},")


@pytest.mark.parametrize(
    "text",
    [
        "input,output,trial\n0,109.48,1\n15,105,2\n30,102,3\n",
        "input,output,trial\n0,109.0,1\n15,105,2\n",
        "input,trial,output\n0,1,109.48\n15,2,105\n",
        "input,output,temperature\n0,109,21.5\n15,105,22\n",
        "input,output,note\n0,109,2nd\n15,105,fine\n",
        "trial,input,output\n1,0,109\n2,15,105\n",
        "input;output;trial\n0;109;1\n15;105;2\n",
    ],
)
def test_a_column_with_numbers_of_its_own_is_not_taken_for_decimals(read, text):
    found = read(text)
    assert values(found)[1] == (15, 105)
    assert not found.notes


def test_a_row_that_holds_no_reading_is_named(read):
    found = read("no,input,output\n1,10,1\n2,,\n# paused\n3,20,2\n,Signed: me\n")
    assert len(found.rows) == 2
    assert found.notes == ["Rows that hold no reading are left out: 3, 4, 6."]


@pytest.mark.parametrize("heading", ["output 2", "Output2", "output.1", "2nd output (mm)", "output again"])
def test_a_repeated_column_is_named(read, heading):
    found = read(f"input,output,{heading},expected output,output note\n10,1.5,1.6,1.4,fine\n")
    [note] = found.notes
    assert values(found) == [(10, 1.5)]
    assert note.startswith(f"Column C, '{heading}', is not read.")


@pytest.mark.parametrize(
    "content, words",
    [
        (ROWS, "table.csv: no row names the columns input and output"),
        ("input,output\n10,109,5\n", "row 2, column C: is a number with no heading"),
        ("input,output,to do\n10,1.5,read\n20,109,48,read\n", "row 3, column D: .*wider than its header"),
        ("input,output,note\n10,109,48,\n", "row 2: has 4 cells, and the header has 3"),
        ("input,output,,\n10,109,48,\n", "row 2, column C: .*wider than its header"),
        ("input;output\n10;109;48\n", "row 2, column C: .*wider than its header"),
        ("input\toutput\n10\t\t109\n", "row 2, column C: .*wider than its header"),
        (workbook([["input", "output"], [10, 109, 48]]), "row 2, column C: .*wider than its header"),
        ("input,output\n3O,1\n", r"row 2, column A \(input\): '3O' ends in the letter O"),
        ("input,output\n30,1.5o\n", r"row 2, column B \(output\): '1.5o' ends in the letter O"),
        ("input,output\n3l,1\n", r"row 2, column A \(input\)"),
        ("input,output\n1O5,1\n", r"row 2, column A \(input\)"),
        ("input,output\n10,1.5\n20;2.5\n", r"row 3, column A \(input\): must be a number or a blank, not '20;2.5'"),
        ("input,output\n10,1.2.3\n", r"row 2, column B \(output\)"),
        ("input,output\n10,nan\n", r"row 2, column B \(output\)"),
        ("input,output\nten,1\n", r"row 2, column A \(input\)"),
        ("input,output\n10,1e999\n", r"row 2, column B \(output\)"),
        ('input,output\n10.5,"1,250"\n', "row 2, column B .*could be 1.25 or 1250"),
        ("input;output\n10,5;1.250\n", "row 2, column B .*could be 1.25 or 1250"),
        ("input (mm),output\n10,1\n", "row 2, column A .*'mm' is not a unit of angle"),
        ("input,output (V)\n10,1\n", "row 2, column B .*'v' cannot be converted to mm"),
        ("input,crank,output\n1,2,3\n", "row 1, column B: 'input' and 'crank' could each be the input"),
        ('input,output,note\n1,2,"open\n3,4,\n5,6,\n', "line 2: a quotation mark is opened here"),
        ("input output\n1 0 109.5\n", "row 2: has 3 cells, and the header has 2; .*begins with its name or number"),
        ("input\toutput\n1\t0\t109.5\n", "row 2, column C: .*begins with its name or number"),
        ('"no","input","output"\n"1",0,109,48\n', "row 2, column D: .*with decimal commas"),
        ('"input","output"\n"0","109","48"\n', "row 2, column C: .*wider than its header"),
        ('"input","output"\n"1",0,109.5\n15,105.5\n', "row 3: does not begin with a row name"),
        ('"input" "output"\n"1" 0 109.5\n"2" 15 NA\n', r"row 3, column C \(output\): .*not 'NA'"),
        ("# input output\n0 109.5\n15 105.5 7\n", "row 3: has 3 cells, and the header has 2"),
        ("# input output\n0.0e+00 1.1e+02 7.0e+00\n", "row 2: has 3 cells, and the header has 2"),
        ("input output\n10\n", "row 2: has 1 cells, and the header has 2"),
        (bytes(range(256)) * 4, "neither text nor a workbook"),
        (b"PK\x03\x04 broken", "the workbook cannot be read"),
        (workbook([["input", "output"], [1, "=1+1"]]), r"row 2, column B \(output\).*=1\+1"),
        (workbook([["input", "output"], [1, "#DIV/0!"]]), r"row 2, column B \(output\).*#DIV/0!"),
        (workbook(*[[["input", "output"], [1, 2]]] * 2), "both have these columns"),
        (workbook([["input", "output"], [1, datetime.date(2026, 5, 1)]]), r"row 2, column B \(output\)"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_what_is_ambiguous_is_refused_with_its_place(read, content, words):
    with pytest.raises(StudyError, match=words):
        read(content)


def test_past_a_limit_it_refuses(read, monkeypatch):
    monkeypatch.setattr(records, "MOST_ROWS", 3)
    with pytest.raises(StudyError, match="more than 3 rows"):
        read(f"input,output\n{ROWS}7,7\n")
    with pytest.raises(StudyError, match="larger than"):
        read(b"1" * (grids.MOST_BYTES + 1))


def test_mangled_tables_give_records_or_a_message():
    chance, outcomes = random.Random(0), set()
    for _ in range(1500):
        text = list(f"input (deg),output\n{ROWS}")
        for _ in range(chance.randint(1, 4)):
            text.insert(chance.randrange(len(text)), chance.choice([*",;.\"'\t\n\r eE-°′²٣\0(", "1e400", "  "]))
        try:
            found = Sheet("".join(text)).records(COLUMNS)
            outcomes.add(
                all(math.isfinite(cell) for row in found.rows for cell in row.cells.values() if isinstance(cell, float))
            )
        except StudyError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_damaged_workbook_gives_its_records_or_a_message(read):
    chance, outcomes, clean = random.Random(0), set(), workbook([["input", "output"], [30, 2]])
    for _ in range(400):
        data, at = bytearray(clean), chance.randrange(4, len(clean))
        data[at : at + chance.randint(0, 40)] = chance.randbytes(chance.randint(0, 3))
        try:
            outcomes.add(tuple(values(read(bytes(data)))))
        except StudyError:
            outcomes.add("refused")
    assert outcomes == {((30, 2),), "refused"}


def test_lengths_in_two_units_need_one_to_be_converted_to():
    with pytest.raises(StudyError, match=r"row 3, column A .*is in in, and others are in mm"):
        Sheet("x\n25.4 mm\n1 in\n").records([Column(("x",))])
