"""Sample sheets, second names, row names and .h5ad files."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from swarmsift.data import as_table, load_file

SAMPLES = [f"s-{i}" for i in range(8)]
OUTCOME = dict(
    zip(SAMPLES, ["case", "control", "control", "case", "case", "case", "control", "case"], strict=True)
)


@pytest.fixture
def write(tmp_path):
    def write(name, columns):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


@pytest.fixture
def matrix(write):
    return write("matrix.csv", {"name": SAMPLES, "a": np.arange(8) / 7, "b": np.arange(8) ** 2 / 3})


def sheet_of(samples, key="sample", **others):
    return {key: samples, "dx": [OUTCOME.get(name, "case") for name in samples], **others}


def test_rows_are_joined_by_name_and_other_columns_stay_out(write, matrix):
    sheet = write("sheet.csv", sheet_of(SAMPLES[::-1], stage=range(8), age=range(30, 38)))
    loaded = load_file(matrix, "DX", labels=sheet, from_labels=["Age"])
    assert loaded.y.tolist() == list(OUTCOME.values())
    assert loaded.X.columns.tolist() == ["a", "b", "age"]
    assert loaded.X["age"].tolist() == list(range(37, 29, -1))


def test_the_only_column_of_a_sheet_is_the_target_and_otherwise_it_must_be_named(write, matrix):
    assert load_file(matrix, labels=write("one.csv", sheet_of(SAMPLES))).y.name == "dx"
    with pytest.raises(ValueError, match=r"Name the target.*'dx', 'stage'"):
        load_file(matrix, labels=write("two.csv", sheet_of(SAMPLES, stage=[1, 2] * 4)))


def test_unmatched_and_repeated_names_are_reported(write, matrix):
    loaded = load_file(matrix, labels=write("sheet.csv", sheet_of([*SAMPLES[1:], "s-2", "other"])))
    assert loaded.y.isna().tolist() == [True] + [False] * 7
    for said in ("not in 'sheet.csv': 's-0'", "not in the table: 'other'", "repeated in 'sheet.csv': 's-2'"):
        assert said in " ".join(loaded.notes)


def test_a_name_with_two_outcomes_is_refused(write, matrix):
    sheet = write("sheet.csv", {"sample": [*SAMPLES, "s-0"], "dx": [*OUTCOME.values(), "control"]})
    with pytest.raises(ValueError, match="'s-0' has several rows that differ in 'dx'"):
        load_file(matrix, labels=sheet)


@pytest.mark.parametrize("keys", [list("abcdefgh"), list(range(1, 9))])
def test_rows_are_never_paired_by_position(write, keys):
    matrix = write("matrix.csv", {"n": range(1, 9), "a": np.arange(8) / 7})
    with pytest.raises(ValueError, match="id option"):
        load_file(matrix, labels=write("sheet.csv", {"line": keys, "dx": OUTCOME.values()}))


def test_keys_that_are_not_evident_can_be_named(write):
    matrix = write("matrix.csv", {"n": range(1, 9), "a": np.arange(8) / 7})
    sheet = write("sheet.csv", {"line": range(8, 0, -1), "dx": OUTCOME.values()})
    assert load_file(matrix, labels=sheet, id=["n", "line"]).y.tolist() == list(OUTCOME.values())[::-1]


def test_two_keys_that_pair_the_rows_differently_are_refused(write, matrix):
    sheet = write("sheet.csv", sheet_of(SAMPLES, partner=SAMPLES[::-1]))
    with pytest.raises(ValueError, match="could be matched by"):
        load_file(matrix, "dx", labels=sheet)
    assert load_file(matrix, "dx", labels=sheet, id="sample").y.tolist() == list(OUTCOME.values())


def test_sheets_add_rows_and_subjects(write, matrix):
    sheets = [write("first.csv", sheet_of(SAMPLES[:5])), write("second.csv", sheet_of(SAMPLES[5:]))]
    sheets.append(write("who.csv", {"sample": SAMPLES, "patient": [1, 1, 2, 2, 3, 4, 5, 6]}))
    loaded = load_file(matrix, labels=sheets)
    assert loaded.y.tolist() == list(OUTCOME.values())
    assert loaded.groups.tolist() == [1, 1, 2, 2, 3, 4, 5, 6]
    assert loaded.X.columns.tolist() == ["a", "b"]


@pytest.mark.parametrize("transpose", [False, True])
def test_a_matrix_of_genes_keeps_its_symbols_and_matches_names_as_r_writes_them(write, tmp_path, transpose):
    genes = {"gene": [f"ENSG{i:05}" for i in range(4)], "symbol": ["TP53", "BRCA1", "", "MYC"]}
    genes |= {name.replace("-", "."): np.arange(4) + i / 8 for i, name in enumerate(SAMPLES)}
    sheet = write("sheet.csv", sheet_of(SAMPLES[::-1]))
    loaded = load_file(write("genes.csv", genes), labels=sheet, transpose=transpose)
    assert loaded.y.tolist() == list(OUTCOME.values())
    assert loaded.X["ENSG00001"].tolist() == [1 + i / 8 for i in range(8)]
    assert loaded.display_names == {"ENSG00000": "TP53", "ENSG00001": "BRCA1", "ENSG00003": "MYC"}
    loaded.write(tmp_path / "out.csv", ["ENSG00003"], row_names=True)
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "s.0,3.0,case"


@pytest.mark.parametrize(
    ("name", "names"), [("who", SAMPLES), ("customer_id", ["007", *map(str, range(100, 800, 100))])]
)
def test_row_names_are_written_as_they_were_spelled(write, tmp_path, name, names):
    loaded = load_file(write("t.csv", {"a": np.arange(8) / 7, name: names, "y": OUTCOME.values()}))
    loaded.write(tmp_path / "chosen.csv", ["a"], row_names=True)
    loaded.write_beside_names(tmp_path / "scored.csv", pd.DataFrame({"p": [0.5] * 8}))
    assert pd.read_csv(tmp_path / "chosen.csv", dtype=str)[name].tolist() == names
    assert (tmp_path / "scored.csv").read_text().split() == [f"{name},p", *(f"{one},0.5" for one in names)]


def test_an_h5ad_file_stays_sparse_and_its_obs_is_a_sample_sheet(tmp_path):
    anndata = pytest.importorskip("anndata")
    counts = sparse.random_array((30, 4), density=0.3, rng=0, format="csr", dtype=np.float32)
    obs = pd.DataFrame({"dx": ["a", "b"] * 15, "donor": list("uvwxyz") * 5, "age": range(30)})
    var = pd.DataFrame({"symbol": ["TP53", "MYC", "EGFR", "KRAS"]}, index=list("ABCD"))
    anndata.AnnData(counts, obs.rename(index="cell{}".format), var).write_h5ad(tmp_path / "cells.h5ad")
    loaded = load_file(tmp_path / "cells.h5ad", "dx")
    table = as_table(loaded.X)
    assert table.is_sparse
    assert table.names == tuple("ABCD")
    np.testing.assert_array_equal(table.values, counts.toarray())
    assert loaded.groups.tolist() == obs["donor"].tolist()
    assert loaded.display_names["B"] == "MYC"
    assert loaded.row_names.iloc[2, 0] == "cell2"
    assert load_file(tmp_path / "cells.h5ad", "dx", from_labels="age").X.columns[-1] == "age"
    with pytest.raises(ValueError, match="obs has 'dx', 'donor', 'age'"):
        load_file(tmp_path / "cells.h5ad")


@pytest.mark.parametrize("times", [1, 2])
def test_joined_names_keep_their_zeros(write, tmp_path, times):
    names = [f"{i:03}" for i in range(8)]
    table = write("t.csv", {"id": names * times, "a": np.arange(8 * times) / 7, "dx": "old"})
    loaded = load_file(table, "dx", labels=write("sheet.csv", {"id": names, "dx": OUTCOME.values()}))
    loaded.write(tmp_path / "out.csv", ["a"], row_names=True)
    written = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert written["id"].tolist() == names * times and written["dx"].tolist() == [*OUTCOME.values()] * times
