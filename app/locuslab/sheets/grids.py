"""From a file's bytes to rows of cells. What divides a text's cells is not guessed: each way gives a grid."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from locuslab.errors import StudyError

MOST_BYTES = 20_000_000

_MOST_UNPACKED = 10 * MOST_BYTES
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# With more to choose from, a lone degree sign is taken for a letter of another script.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250", "cp1251"]
_EASTERN = "cp932", "gb18030", "cp949"  # each is known by its degree sign, and nothing else in them matters
_UNREAD = re.compile(rb'<c [^>]*t="e"|</f>(?:<v ?/>|<v></v>)?</c>')  # an error, or a formula that has no value
_BETWEEN_WORDS = re.compile(r"\s+(?![(\[°])")


class Grid(NamedTuple):
    rows: Iterable[Sequence[Any]]
    sheet: str = ""
    """Its name in a workbook."""
    delimiter: str = ""


def grids_of(data: bytes) -> Iterator[Grid]:
    if data.startswith(_WORKBOOKS):
        return iter(_sheets(data))
    from charset_normalizer import from_bytes

    # What is valid UTF-8 is that, however well it reads as something else.
    decoded = from_bytes(data, cp_isolation=["utf_8"], threshold=10).best() if b"\0" not in data else None
    eastern = [encoding for encoding in _EASTERN if "°".encode(encoding) in data]
    decoded = decoded or from_bytes(data, cp_isolation=eastern or _ENCODINGS, threshold=0.5).best()
    if decoded is None or "\0" in str(decoded):
        raise StudyError("this is neither text nor a workbook; save it as CSV or XLSX")
    return text_grids(str(decoded))


def text_grids(text: str) -> Iterator[Grid]:
    text = text.lstrip("\ufeff").rstrip("\x1a")
    for delimiter in "\t;,|":
        yield Grid(_delimited(text, delimiter), delimiter=delimiter)
    yield Grid((_BETWEEN_WORDS.split(line.strip()) for line in text.splitlines()), delimiter=" ")


def _delimited(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    begins = 1
    try:
        for row in reader:
            # A quote that is never closed swallows the rows below it.
            if reader.line_num > begins and any(re.search(rf"\n[-+\d.,]+[{delimiter}]", cell) for cell in row):
                raise StudyError("a quotation mark is opened here, and takes in the rows below", f"line {begins}")
            yield row
            begins = reader.line_num + 1
    except csv.Error as error:
        raise StudyError(f"cannot be read: {error}", f"line {begins}") from None


def _sheets(data: bytes) -> list[Grid]:
    """A damaged workbook raises all kinds of exception in its readers, and a panic in Rust is not even that."""
    try:
        return _read_workbook(data)
    except (StudyError, ImportError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise StudyError(f"the workbook cannot be read: {error}") from None


def _read_workbook(data: bytes) -> list[Grid]:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED:
                raise StudyError(f"the workbook unpacks to more than {_MOST_UNPACKED:,} bytes, which is the limit")
            if any(_UNREAD.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name):
                return _sheets_with_faults(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return [Grid(book.get_sheet_by_name(name).to_python(skip_empty_area=False), name) for name in book.sheet_names]


def _sheets_with_faults(data: bytes) -> list[Grid]:
    """calamine is quick, but gives a blank for such a cell, which would pass for a refusal. This gives its text."""
    import openpyxl

    values, formulas = (
        openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=each) for each in (True, False)
    )
    grids = []
    for one, other in zip(values.worksheets, formulas.worksheets):
        pairs = (zip(*rows) for rows in zip(one.values, other.values))
        rows = [[formula if value is None else value for value, formula in row] for row in pairs]
        grids.append(Grid(rows, one.title))
    return grids
