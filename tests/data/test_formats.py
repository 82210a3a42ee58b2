import gzip
import pickle
import sys
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from scipy import io, sparse

from swarmsift.data import limits, load_file
from tests.data.helpers import assert_holds, cells, load_text, needs_arrow, sample_frame

FRAME = sample_frame()
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_sheet_with_cover_title_and_margin(tmp_path):
    data = [["Study"], [], *([None, *row] for row in ROWS)]
    loaded = load_file(workbook(tmp_path, Cover=[["Read me"]], Empty=[], Data=data))
    assert_holds(loaded, FRAME)
    assert "sheet 'Data'" in loaded.summary


def test_two_tables_need_the_sheet_option(tmp_path):
    path = workbook(tmp_path, Old=ROWS[:12], New=ROWS)
    with pytest.raises(ValueError, match="sheet option to one of 'Old', 'New'"):
        load_file(path)
    with pytest.raises(ValueError, match="no sheet 'Newest'"):
        load_file(path, sheet="Newest")
    for sheet in ("new", 2, "2"):
        assert_holds(load_file(path, sheet=sheet), FRAME)


def test_stored_numbers_beside_numbers_typed_as_text(tmp_path):
    day = datetime(2024, 1, 2, 3, 4)
    rows = [
        ["stored", "typed", "count", "day", "y"],
        [1.234, "1,5", "1.234", day, 1],
        [2.345, 2.5, "12", None, 2],
    ]
    X = load_file(workbook(tmp_path, Data=rows)).X
    assert X.iloc[:, :3].to_numpy().tolist() == [[1.234, 1.5, 1234], [2.345, 2.5, 12]]
    assert cells(X["day"]) == [day, None]


def test_times_and_durations_in_a_sheet(tmp_path):
    rows = [
        ["at", "took", "y"],
        [time(6), timedelta(hours=36), "p"],
        [time(0), None, "q"],
        [1.5, timedelta(0), "p"],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=rows))
    book["Data"]["A4"].number_format = "h:mm"
    book.save(path)
    np.testing.assert_array_equal(load_file(path).X, [[0.25, 1.5], [0, np.nan], [1.5, 0]])


@pytest.mark.parametrize(
    "footnotes",
    [
        [["Source:", "clinic register"]],
        [[], ["Note", "ages as of", 2020], ["*", "provisional"]],
        [["Exported:", datetime(2024, 1, 2)], [None, "by the records office"]],
        [["Total", "=SUM(B2:B25)"]],
    ],
)
def test_footnotes_in_a_sheet(tmp_path, footnotes):
    assert_holds(load_file(workbook(tmp_path, Data=ROWS + footnotes)), FRAME)


def test_a_transposed_sheet(tmp_path):
    rows = [["gene", "s1", "s2"], ["TP53", 1.234, 2], ["y", "p", "q"]]
    assert load_file(workbook(tmp_path, Data=rows), transpose=True).X["TP53"].tolist() == [1.234, 2]


def test_zip_headers_may_differ_in_their_times(tmp_path):
    raw = bytearray(workbook(tmp_path, Data=ROWS).read_bytes())
    raw[raw.find(b"PK\x03\x04", 1) + 10] ^= 1
    assert_holds(load_text(tmp_path, bytes(raw)), FRAME)


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize("rows", [[3], list(range(24))])
def test_formulas_without_stored_values(tmp_path, engine, rows):
    frame = FRAME.astype({"balance": object})
    frame.loc[rows, "balance"] = "=A2*2"
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine=engine) as book:
        FRAME.to_excel(book, sheet_name="Values", index=False)
        frame.to_excel(book, sheet_name="Formulas", index=False)
    with pytest.raises(ValueError, match=f"B{rows[0] + 2} holds a formula with no stored value"):
        load_file(tmp_path / "t.xlsx", sheet="Formulas")
    assert_holds(load_file(tmp_path / "t.xlsx", sheet="Values"), FRAME)


def test_formulas_with_stored_values(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "y"])
        for i in range(3):
            sheet.write(i + 1, 0, i)
            sheet.write_formula(i + 1, 1, f"=A{i + 2}*2", None, 2 * i)
    assert load_file(tmp_path / "t.xlsx").y.tolist() == [0, 2, 4]


def test_a_cell_in_the_far_corner_is_refused_at_once(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(ValueError, match="more than the limit"):
        load_file(tmp_path / "far.xlsx")


def test_formatting_in_the_far_corner_is_harmless(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=ROWS))
    book["Data"]["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert_holds(load_file(path), FRAME)


def test_a_workbook_is_measured_unzipped(tmp_path, monkeypatch):
    path = workbook(tmp_path, Data=ROWS * 10)
    monkeypatch.setattr(limits, "MAX_BYTES", path.stat().st_size + 1)
    with pytest.raises(ValueError, match="Unzipped"):
        load_file(path)


@needs_arrow
def test_parquet_keeps_types_and_a_named_index(tmp_path):
    frame = pd.DataFrame(
        {"key": ["a", "b"], "n": pd.array([1, None]), "on": [True, False], "y": ["NA", None]}
    )
    frame.set_index("key").to_parquet(tmp_path / "t.parquet")
    loaded = load_file(tmp_path / "t.parquet")
    assert {name: cells(column) for name, column in loaded.X.items()} == {
        "key": ["a", "b"],
        "n": [1, None],
        "on": [True, False],
    }
    assert cells(loaded.y) == ["NA", None]


@needs_arrow
def test_parquet_without_its_extra_names_the_command(tmp_path, monkeypatch):
    FRAME.to_parquet(tmp_path / "t.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[parquet\]"'):
        load_file(tmp_path / "t.parquet")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("start", "message"),
    [
        (b"$FL2@(#) IBM SPSS", "SPSS.*Save As"),
        (b"\0" * 12 + b"\xc2\xea\x81\x60", "SAS.*PROC EXPORT"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD", "SAS"),
        (b"X\n\0\0\0\x03\0\x04", r"\.rds.*readRDS"),
        (b"RDX3\nX\n", r"\.RData.*write\.csv"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"ARROW1\0\0", "Feather"),
        (pickle.dumps([1]), "pickle"),
        (b'[\n {"a": 1},', "JSON"),
        (b"<html><table>", "HTML"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, pack, start, message):
    with pytest.raises(ValueError, match=message):
        load_text(tmp_path, pack(start + b" " * 80))


@pytest.mark.parametrize("version", [114, 118])
def test_stata_is_refused_by_name(tmp_path, version):
    FRAME[["balance"]].to_stata(tmp_path / "data", version=version)
    with pytest.raises(ValueError, match=r"Stata.*export delimited"):
        load_file(tmp_path / "data")


def test_an_extension_names_only_what_is_no_text(tmp_path):
    with pytest.raises(ValueError, match="SPSS"):
        load_text(tmp_path, bytes(range(256)), name="t.sav")
    assert load_text(tmp_path, "X\n1\n2\n", name="t.dta", target=False).X["X"].tolist() == [1, 2]


MATRIX = np.arange(12.0).reshape(4, 3)


@pytest.mark.parametrize(
    ("variables", "labels"),
    [
        ({"X": MATRIX.astype(np.uint8), "Y": [[1], [2], [1], [2]]}, [1, 2, 1, 2]),
        ({"fea": sparse.csc_array(MATRIX), "gnd": [1.0, 2, 1, 2]}, [1, 2, 1, 2]),
        ({"genes": MATRIX.T, "kind": np.array(["a", "bb", "a", "bb"], object)}, ["a", "bb", "a", "bb"]),
        ({"X": MATRIX, "Y": np.array(["a", "bb", "a", "bb"])}, ["a", "bb", "a", "bb"]),
        ({"data": np.column_stack([MATRIX, [1, 2, 1, 2]])}, [1, 2, 1, 2]),
    ],
)
def test_matlab(tmp_path, variables, labels):
    io.savemat(tmp_path / "t.mat", variables, do_compression=True)
    loaded = load_file(tmp_path / "t.mat")
    np.testing.assert_array_equal(loaded.X, MATRIX)
    assert loaded.y.tolist() == labels


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": MATRIX, "B": MATRIX}, "save the matrix as X"),
        ({"X": MATRIX, "Y": [1, 2]}, "one label for each row"),
        ({"X": sparse.csc_array((10**5, 10**5))}, "more than the limit"),
    ],
)
def test_matlab_refusals(tmp_path, variables, message):
    io.savemat(tmp_path / "t.mat", variables)
    with pytest.raises(ValueError, match=message):
        load_file(tmp_path / "t.mat")


@pytest.mark.parametrize("name", [pytest.param("t.parquet", marks=needs_arrow), "t.xlsx", "t.mat"])
def test_a_file_cut_short_gets_one_line(tmp_path, name):
    if name == "t.parquet":
        FRAME.to_parquet(tmp_path / name)
    FRAME.to_excel(tmp_path / "t.xlsx")
    io.savemat(tmp_path / "t.mat", {"X": np.ones((30, 30))})
    with pytest.raises(ValueError, match=r"^The .*cannot be .* again\.$"):
        load_text(tmp_path, (tmp_path / name).read_bytes()[:-100], name=name)


@needs_arrow
def test_parquet_keeps_an_unnamed_index_and_takes_gaps_in_any_case(tmp_path):
    frame = pd.DataFrame({"a": pd.Categorical(["x", "Unknown", "x"]), "y": [0, 1, 0]}, ["S0", "S1", "S2"])
    frame.to_parquet(tmp_path / "t.parquet")
    loaded = load_file(tmp_path / "t.parquet", missing=["unknown"])
    assert loaded.row_names.iloc[:, 0].tolist() == ["S0", "S1", "S2"]
    assert loaded.X["a"].isna().tolist() == [False, True, False]


def test_a_lone_column_keeps_the_rows_of_its_gaps(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1.5,2\n,3\n2.5,4\n")
    load_file(tmp_path / "t.csv", False).write(tmp_path / "a.csv", ["a"])
    assert len(pd.read_csv(tmp_path / "a.csv")) == 3
