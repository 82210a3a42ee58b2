"""`select --test --save-model --predictions`, and `predict`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, r2_score

from swarmsift import read_table
from swarmsift.data.concordance import concordance
from swarmsift.data.readers.grid import EXACTLY
from swarmsift.selection.model_file import load_model
from tests.selection.mixed import customers, outcome

NEEDED = "spend,region,plan,joined,member,opted"
SELECT = f"select train.csv --n-jobs 1 --repeats 1 --outer-folds 3 --include {NEEDED} --exclude noise"
LINEAR = f"{SELECT} --model penalised_linear"


def write(name, kind="two", rows=150, seed=0, **more):
    X, number = customers(rows, seed)
    X.insert(0, "customer_id", [f"{seed * 1000 + row:06}" for row in range(rows)])
    table = pd.concat([X.assign(**more), outcome(kind, number)], axis=1)
    table.to_csv(name, index=False)
    return table


def read(name):
    return pd.read_csv(name, dtype={"customer_id": str}, **EXACTLY)


@pytest.fixture
def new(swarmsift):
    write("train.csv")
    assert swarmsift(f"{LINEAR} --no-assess --save-model m.json --missing -999 --date-order dmy").status == 0
    return write("new.csv", rows=40, seed=1).drop(columns="churned")


def predict(swarmsift, table, name="part.csv"):
    {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}[Path(name).suffix](
        name, index=False
    )
    run = swarmsift(f"predict m.json {name} --out scored.csv")
    assert run.status == 0, run.err
    return read("scored.csv"), run.err


@pytest.mark.parametrize(
    ("kind", "options", "columns"),
    [
        ("two", "--model boosting", ["prediction", "probability_no", "probability_yes"]),
        ("three", "--model linear --scoring accuracy", ["prediction"]),
        ("amount", "--model knn", ["prediction"]),
        ("survival", "--event died", ["risk"]),
    ],
)
def test_the_saved_model_gives_the_test_score(swarmsift, kind, options, columns):
    write("train.csv", kind)
    truth = write("new.csv", kind, 80, 1)
    run = swarmsift(f"{SELECT} {options} --test new.csv --save-model m.json --predictions p.csv --json")
    assert run.json["verdict"].startswith("On the 80 test rows")
    assert ("holds the training rows" in run.err) == ("knn" in options)
    assert swarmsift("predict m.json new.csv --out scored.csv").status == 0
    scored, y = read("scored.csv"), truth.iloc[:, -1]
    assert scored.columns.tolist() == ["customer_id", *columns]
    assert scored["customer_id"].tolist() == truth["customer_id"].tolist()
    if kind == "survival":
        score = concordance(truth[["months", "died"]].to_numpy(float), scored["risk"].to_numpy(), None)
    else:
        score = (r2_score if kind == "amount" else accuracy_score)(y, scored["prediction"])
    assert run.json["test_score"] == pytest.approx(score) and score > (0.3 if kind == "amount" else 0.5)
    held_out = read("p.csv")
    assert held_out.columns.tolist() == ["customer_id", y.name, *["died"] * (kind == "survival"), *columns]
    assert held_out["customer_id"].tolist() == read("train.csv")["customer_id"].tolist()


@pytest.mark.parametrize("name", ["part.csv", "part.xlsx", "part.parquet"])
def test_the_command_gives_the_librarys_numbers(swarmsift, new, name):
    scored = predict(swarmsift, new.iloc[:, ::-1], name)[0]
    assert np.array_equal(scored.iloc[:, -2:], load_model("m.json").predict_proba(new))


def test_a_file_of_one_row_is_read_as_the_model_knows_it(swarmsift, new):
    whole = predict(swarmsift, new)[0]
    for row in range(10):
        one = new[row : row + 1].assign(joined=new["joined"].dt.strftime("%d/%m/%Y"))
        assert predict(swarmsift, one)[0].to_numpy().tolist() == whole[row : row + 1].to_numpy().tolist()


def test_other_spellings_of_names_levels_and_gaps_are_understood(swarmsift, new):
    expected = predict(swarmsift, new)[0]
    other = new.assign(plan=new["plan"].str.upper(), region=new["region"].str.lstrip("0"))
    other = other.fillna({"spend": -999, "member": "NA"}).rename(columns={"plan": "Plan"})
    scored, said = predict(swarmsift, other)
    assert scored.equals(expected) and "'Plan': matched despite" in said and "never saw" not in said


def test_unseen_levels_and_empty_columns_are_told(swarmsift, new):
    unseen, said = predict(swarmsift, new.assign(plan="Gold", spend=np.nan, joined=np.nan))
    assert "'plan' has 'Gold' in 40 rows" in said and "'spend' has only gaps" in said
    assert unseen.equals(predict(swarmsift, new.assign(plan=np.nan, spend=np.nan, joined=np.nan))[0])


def test_every_missing_column_is_named(swarmsift, new):
    new.drop(columns=["spend", "plan"]).to_csv("part.csv", index=False)
    run = swarmsift("predict m.json part.csv --out scored.csv")
    assert run.status == 1 and run.err.count("\n") == 1 and "model needs: 'spend', 'plan'" in run.err
    assert not Path("scored.csv").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict new.csv m.json --out scored.csv", "not a saved model"),
        ("predict m.json new.csv --out new.csv", "is the input"),
        ("select absent.csv --model forest --save-model f.json", "Cannot save a random forest"),
        (
            "select absent.csv --model boosting --param class_weight=balanced --save-model f.json",
            "Cannot save",
        ),
        ("select train.csv --no-assess --predictions p.csv", "need the outer folds"),
        ("select train.csv --predictions p.txt", "Cannot tell the format"),
        ("select train.csv --test new.csv --predictions new.csv", "is the input"),
        ("select train.csv --save f.json --save-model f.json", "the same file"),
        ("select train.csv --test data.csv", "--test: There is no column 'churned'"),
    ],
)
def test_a_mistake_is_told_before_any_work(swarmsift, new, line, cause):
    run = swarmsift(line)
    assert run.status and cause in run.err and run.err.count("\n") == 1


def test_a_test_file_is_read_with_the_same_options_and_levels(swarmsift):
    train, test = write("train.csv", "amount"), write("new.csv", "amount", 80, 1)
    test = test[test["region"] != "N1"]
    for name, table in (("train.csv", train), ("new.csv", test)):
        table.to_csv(name, index=False, sep=";", decimal=",", na_rep="-999")
    printed = swarmsift(f"{LINEAR} --no-assess --missing -999 --test new.csv --save-model m.json --json").json
    assert printed["test_score"] == pytest.approx(r2_score(test["value"], load_model("m.json").predict(test)))


def test_a_test_file_has_its_own_covariates_groups_and_weights(swarmsift):
    write("train.csv", "amount", site=np.arange(150) % 15, w=1.0 + np.arange(150) % 4)
    test = write("new.csv", "amount", 60, 1, site=12 + np.arange(60) % 12, w=1.0 + np.arange(60) % 7)
    line = (
        "select train.csv --model penalised_linear --no-assess --covariates spend --groups site --weights w"
    )
    printed = swarmsift(f"{line} --test new.csv --save-model m.json --json").json
    score = r2_score(test["value"], load_model("m.json").predict(test), sample_weight=test["w"])
    assert printed["test_score"] == pytest.approx(score) and printed["test"]["rows_in_known_groups"] == 15
    assert 0 < printed["test"]["covariate_score"] < score
    test.drop(columns=["site", "w"]).to_csv("new.csv", index=False)
    run = swarmsift(f"{line} --test new.csv")
    assert run.out.startswith("Test r2") and "lacks 'w', so --weights" in run.err


def test_a_sample_sheet_serves_the_test_file_and_new_rows(swarmsift):
    tables = write("train.csv"), write("new.csv", rows=60, seed=1)
    pd.concat(tables)[["customer_id", "region", "churned"]][::-1].to_csv("sheet.csv", index=False)
    for name, table in zip(("train.csv", "new.csv"), tables, strict=True):
        table.drop(columns=["region", "churned"]).to_csv(name, index=False)
    line = "select train.csv --labels sheet.csv --target churned --covariates region --model lda --no-assess"
    score = swarmsift(f"{line} --test new.csv --save-model m.json --json").json["test_score"]
    assert swarmsift("predict m.json new.csv --labels sheet.csv --out scored.csv").status == 0
    assert score == pytest.approx(accuracy_score(tables[1]["churned"], read("scored.csv")["prediction"]))


def test_held_out_predictions_match_the_files_lines_and_the_score(swarmsift):
    table = write("train.csv")
    table.assign(churned=table["churned"].mask(table.index < 3)).to_csv("train.csv", index=False)
    score = swarmsift(f"{LINEAR} --predictions p.csv --json").json["held_out_score"]
    held_out = read("p.csv")
    assert held_out["prediction"].isna().tolist() == [True] * 3 + [False] * 147
    assert (held_out["prediction"] == held_out["churned"])[3:].mean() == pytest.approx(score)


def test_out_and_apply_keep_names_covariates_and_the_event(swarmsift):
    write("train.csv", "survival")
    line = "select train.csv --event died --covariates plan --max-features 2 --no-assess --save s.json"
    chosen = swarmsift(f"{line} --out small.csv --json").json["selected"]
    assert swarmsift("apply s.json train.csv --out again.csv").status == 0
    assert read_table("small.csv")[0].columns.tolist() == ["customer_id", "plan", *chosen, "died"]
    assert Path("again.csv").read_text() == Path("small.csv").read_text()
    assert len(json.loads(Path("s.json").read_text())["front"]["1"]) == 1


@pytest.mark.parametrize(
    "cells", [["1", "2", "3", "5", "8", "13", "21", "oops"], ["1,234", "2,345"], ["inf", "1"]]
)
def test_a_column_that_the_model_does_not_use_may_hold_anything(swarmsift, new, cells):
    expected = predict(swarmsift, new)[0]
    assert predict(swarmsift, new.assign(remark=np.resize(cells, len(new))))[0].equals(expected)


def test_new_libsvm_rows_need_not_mention_the_last_column(swarmsift):
    rows = [f"{row % 2} 1:{row / 50} 5:{row % 2 + row / 100}" for row in range(1, 41)]
    Path("train.svm").write_text("\n".join(rows))
    Path("new.svm").write_text("0 1:0.5\n0 1:0.1\n")
    assert swarmsift("select train.svm --model penalised_linear --no-assess --save-model m.json").status == 0
    assert swarmsift("predict m.json new.svm --out scored.csv").status == 0
    assert read("scored.csv")["prediction"].tolist() == [0, 0]
