import numpy as np
import pandas as pd
import pytest

from tests.data.helpers import cells, load_text


def read_column(folder, spelled, sep=";", **options):
    rows = "".join(f'"{cell}"{sep}{"pq"[i % 2]}\n' for i, cell in enumerate(spelled))
    loaded = load_text(folder, f"a{sep}y\n{rows}", **options)
    return cells(loaded.X["a"]), " ".join(loaded.notes)


@pytest.mark.parametrize(
    ("spelled", "values"),
    [
        (["1,5", "2", "1.234"], [1.5, 2, 1234]),
        (["0.123", "1.234"], [0.123, 1.234]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234,567", "1,234", "12"], [1234567, 1234, 12]),
        (["12,34,567.5", "1"], [1234567.5, 1]),
        (["$1,200.50", "-$3.25", "($4.00)"], [1200.5, -3.25, -4]),
        (["12,5 %", "3 %"], [12.5, 3]),
        (["3 kg", "4.5 kg"], [3, 4.5]),
        (["1,5e-3", "2E2", "3-"], [0.0015, 200, -3]),
        (["１２", "'13", " 14\u00a0"], [12, 13, 14]),
        (["1", "NA", "n/a", "?", "-", "#DIV/0!", "None", "nULL", ".", "2"], [1, *[None] * 8, 2]),
    ],
)
def test_numbers_however_spelled(tmp_path, spelled, values):
    assert read_column(tmp_path, spelled)[0] == values


@pytest.mark.parametrize(
    ("cell", "with_point", "with_comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_an_ambiguous_number_needs_the_decimal_option(tmp_path, cell, with_point, with_comma):
    with pytest.raises(ValueError, match=f"'{cell}' in line 3.*decimal option"):
        read_column(tmp_path, ["7", cell])
    assert read_column(tmp_path, ["7", cell], decimal=".")[0] == [7, with_point]
    assert read_column(tmp_path, ["7", cell], decimal=",")[0] == [7, with_comma]


@pytest.mark.parametrize("stray", ["about 5", "<0.1", "1O", "5 approx", "1_000", "inf", "True"])
def test_a_stray_word_never_turns_numbers_into_categories(tmp_path, stray):
    spelled = [*map(str, range(10)), stray]
    with pytest.raises(ValueError, match=f"'a' has '{stray}' in line 12.*missing option"):
        read_column(tmp_path, spelled)
    assert read_column(tmp_path, spelled, missing=[stray])[0] == [*range(10), None]
    assert read_column(tmp_path, spelled, nominal="A")[0] == spelled


@pytest.mark.parametrize("marks", [",.", ".,"])
@pytest.mark.parametrize(
    "odd",
    ["", "NA", "n.a.", "-999", "0,125", "1,5", "1.5", "$3", "1 234", "1,23,456", "1,234,", "12.34.5", "1e3"],
)
@pytest.mark.parametrize("threshold", ["columns.LONG_COLUMN", "delimited.LONG_COLUMN"])
def test_the_short_cuts_for_long_columns_change_nothing(tmp_path, monkeypatch, marks, odd, threshold):
    def outcome():
        try:
            return read_column(tmp_path, spelled, missing=["-999"])[0]
        except ValueError as error:
            return str(error)

    amounts = np.random.default_rng(0).normal(size=40) * 10.0 ** (np.arange(40) % 8)
    spelled = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts] + [odd]
    plain = outcome()
    monkeypatch.setattr(f"swarmsift.data.{threshold}", 1)
    assert outcome() == plain
    if odd in ("1,234,", "12.34.5"):
        assert f"{odd!r} in line 42 among numbers" in plain
    else:
        assert plain[:40] == [float(f"{amount:.2f}") for amount in amounts]


def test_a_long_table_with_separators_keeps_each_column_apart(tmp_path):
    rows = [f'"{1000 + 7 * i:,}","{i % 9},5",{i / 8},"{i % 3 + 1},000",{i % 2}' for i in range(1200)]
    loaded = load_text(tmp_path, "\n".join(["a,b,c,d,y", *rows]), nominal="d")
    assert loaded.X.iloc[1199].tolist() == [9393, 2.5, 149.875, "3,000"]
    assert loaded.notes == ["'a': read ',' as a thousands separator."]


def test_points_in_a_long_table_of_decimal_commas(tmp_path):
    rows = [f"{1 + i % 9}.{i % 1000:03};{i % 9}.5;{i},25;{i % 2}" for i in range(1200)]
    assert load_text(tmp_path, "\n".join(["a;b;c;y", *rows])).X.iloc[1199].tolist() == [3199, 2.5, 1199.25]


def test_mostly_unmeasured_numbers_are_still_numbers(tmp_path):
    with pytest.raises(ValueError, match="'not done' in line 10"):
        read_column(tmp_path, [f"{i}.5" for i in range(8)] + ["not done"] * 30)


def test_units_are_not_mixed(tmp_path):
    with pytest.raises(ValueError, match="'5 lb'"):
        read_column(tmp_path, ["3 kg", "4 kg", "5 lb", "6 kg"])


@pytest.mark.parametrize(
    "spelled", [["2", "3", "4", "5more"] * 3, [*map(str, range(30)), *map("PC{}".format, range(12))]]
)
def test_scales_and_serial_numbers_are_categories_with_a_note(tmp_path, spelled):
    values, notes = read_column(tmp_path, spelled)
    assert values == spelled
    assert "read as categories" in notes


def test_missing_option_takes_numbers(tmp_path):
    assert read_column(tmp_path, ["1", "-999", "-999.0", "2"], missing=[-999])[0] == [1, None, None, 2]


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "Mild"],
        ["EU", "NA", "AS"],
        ["+", "-"],
        ["AA", "Aa", "aa"],
        ["unknown", "known"],
        ["None", "-"],
    ],
)
def test_labels_that_look_like_gaps_or_each_other_are_kept(tmp_path, labels):
    assert read_column(tmp_path, labels * 3)[0] == labels * 3


@pytest.mark.parametrize("label", ["NA", "None", "null", "none"])
def test_a_class_is_not_a_gap(tmp_path, label):
    loaded = load_text(tmp_path, "a,y\n" + f"1,{label}\n,other\n" * 3)
    assert loaded.y.tolist() == [label, "other"] * 3
    assert f"kept '{label}' as a label" in loaded.notes[0]


def test_none_stays_a_class_beside_na_among_numbers(tmp_path):
    assert load_text(tmp_path, "a,y\n" + "1,None\nNA,Mild\n" * 3).y.notna().all()


def test_a_word_that_becomes_a_gap_is_reported_and_can_be_kept(tmp_path):
    values, notes = read_column(tmp_path, ["red", "NA", "blue"] * 2)
    assert values == ["red", None, "blue"] * 2
    assert "read 'NA' as a gap" in notes
    assert read_column(tmp_path, ["red", "NA"] * 2, nominal=["a"])[0] == ["red", "NA"] * 2


@pytest.mark.parametrize("text", ["a,y\n1,0\n2,NA\n3,1\n", "a,y\n1,p\nNA,NA\n3,q\n4,q\n"])
def test_a_gap_in_the_target_is_reported(tmp_path, text):
    loaded = load_text(tmp_path, text)
    assert loaded.y.isna().sum() == 1
    assert "read 'NA' as a gap" in loaded.notes[0]


def test_float_spelled_classes_are_integers(tmp_path):
    y = load_text(tmp_path, "0.5, 0.1, 1.\n0.25, 0.2, 2.\n0.75, 0.3, 1.\n").y
    assert y.tolist() == [1, 2, 1]
    assert y.dtype == "int64"


@pytest.mark.parametrize(
    "spelled",
    [
        ["2024-02-01", "2024-03-25"],
        ["2024/2/1", "2024/3/25"],
        ["01/02/2024", "25/03/2024"],
        ["2/1/24", "3/25/24"],
        ["01.02.2024", "25.03.2024"],
        ["1 Feb 2024", "25-Mar-24"],
        ["February 1, 2024", "March 25, 2024"],
        ["2024-02-01T01:00:00+01:00", "2024-03-25T00:00:00Z"],
        ["2024-02-01", "25/03/2024"],
    ],
)
def test_dates(tmp_path, spelled):
    values, notes = read_column(tmp_path, [*spelled, "NA"])
    assert values == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-03-25"), None]
    assert "days since 1970" in notes


def test_ambiguous_dates_need_the_order(tmp_path):
    spelled = ["01/02/2024", "03/04/2024"]
    with pytest.raises(ValueError, match="date order option"):
        read_column(tmp_path, spelled)
    assert [date.month for date in read_column(tmp_path, spelled, date_order="dmy")[0]] == [2, 4]
    assert [date.month for date in read_column(tmp_path, spelled, date_order="mdy")[0]] == [1, 3]
