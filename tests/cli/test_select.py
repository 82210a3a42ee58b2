import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from swarmsift import FeatureSelector, assess, read_table


def test_the_held_out_score_comes_first(swarmsift):
    run = swarmsift("select data.csv --max-features 2")
    lines = run.out.splitlines()
    assert run.status == 0
    assert lines[0].startswith("Held-out accuracy") and "all columns (6)" in lines[1]
    assert "optimistic" in run.out and "Target 'label' (classification)" in run.out
    assert "  c0 " in run.out and "  c1 " in run.out
    assert run.err.startswith("Read 'data.csv'") and "the last column" in run.err


def test_json_is_the_librarys_result(swarmsift):
    printed = swarmsift("select data.csv --json --search bat --model nb --seed 3").json
    result = assess(FeatureSelector("nb", "bat", random_state=3), *read_table("data.csv"))
    assert {**printed, "settings": None} == {**result.to_dict(), "settings": None}
    assert (printed["held_out_score"], printed["rows"], printed["seed"]) == (result.score, 120, 3)


@pytest.mark.parametrize(
    ("options", "selected"),
    [
        ("--include C4,c5 --include c3 --max-features 3", ["c3", "c4", "c5"]),
        ("--exclude c0 --max-features 1", ["c1"]),
        ("--min-features 6 --max-features 99", ["c0", "c1", "c2", "c3", "c4", "c5"]),
        ("--feature-group c0,c5 --max-features 3", ["c0", "c1", "c5"]),
        ("--cost c0=5,c1=1 --cost c2=9,c3=9,c4=9,c5=9 --max-cost 4", ["c1"]),
        ("--prefilter 2", ["c0", "c1"]),
        ("--prefilter 0.34 --cv 3 --scoring roc_auc --model logistic --n-jobs 1", ["c0", "c1"]),
        ("--target C0 --max-features 1", ["label"]),
        ("--size-penalty 0.9 --exclude c1", ["c0"]),
    ],
)
def test_options_shape_the_choice(swarmsift, options, selected):
    result = swarmsift(f"select data.csv --json --no-assess --search exhaustive {options}").json
    assert result["selected"] == selected
    assert result["held_out_score"] is None


def test_model_and_search_parameters(swarmsift):
    result = swarmsift(
        "select data.csv --json --param k=3,9 --search bpso --search-param swarm_size=4 --max-evals 9"
    ).json
    assert result["best_params"]["k"] in (3, 9)
    assert "swarm_size=4" in result["settings"]["search"] and result["n_evals"] == 9


def test_groups_and_weights_are_not_candidates(swarmsift):
    frame = pd.read_csv("data.csv")
    frame.assign(patient=np.arange(120) // 40, w=np.where(frame.label == "yes", 3, 1)).to_csv(
        "more.csv", index=False
    )
    result = swarmsift("select more.csv --json --target label --groups Patient --weights w").json
    assert (result["candidates"], len(result["folds"])) == (6, 3)
    assert result["chance_score"] == pytest.approx(0.75, abs=0.02)


def test_identifiers_are_named(swarmsift):
    pd.read_csv("data.csv").to_csv("numbered.csv", index_label="row")
    assert "Left out 'row': row counter" in swarmsift("select numbered.csv --no-assess").out
    assert swarmsift("select numbered.csv --no-assess --json --identifiers keep").json["excluded"] == {}


def test_out_holds_the_chosen_columns_and_the_target(swarmsift):
    assert swarmsift("select data.csv --max-features 2 --no-assess --quiet --out small.csv").err == ""
    assert pd.read_csv("small.csv").equals(pd.read_csv("data.csv")[["c0", "c1", "label"]])


def test_standard_input_and_reading_options(swarmsift, monkeypatch):
    text = pd.read_csv("data.csv").T.to_csv(sep=";", decimal=",").encode()
    expected = swarmsift("select data.csv --json").json
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    result = swarmsift("select - --json --transpose --delimiter ; --header 1").json
    assert (result["selected"], result["held_out_score"]) == (
        expected["selected"],
        expected["held_out_score"],
    )


def test_a_spent_time_limit_still_gives_a_selection(swarmsift):
    run = swarmsift("select data.csv --json --time-limit 0")
    assert run.json["selected"] and run.json["stop_reason"] == "time_limit"
    assert "0 of the 15 outer folds" in run.err


def test_a_checkpoint_resumes(swarmsift):
    first = swarmsift("select data.csv --checkpoint run --search bpso")
    size = Path("run").stat().st_size
    assert swarmsift("select data.csv --checkpoint run --search bpso --n-jobs 1").out == first.out
    assert Path("run").stat().st_size == size
    assert "other data or settings" in swarmsift("select data.csv --checkpoint run --model nb").err


def test_ctrl_c_writes_the_best_so_far(swarmsift, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("swarmsift.search.Budget.spend", interrupt)
    run = swarmsift("select data.csv --search bpso --out small.csv")
    assert run.status == 130 and "interrupted" in run.err
    assert pd.read_csv("small.csv").columns[-1] == "label"


@pytest.mark.parametrize("as_json", ["", "--json"])
def test_names_stay_text(swarmsift, as_json):
    names = {"c0": "\x1b[31m[red]a", "c1": "b, \u202e日本", "label": "\x1b[2Jy"}
    pd.read_csv("data.csv").rename(columns=names).to_csv("odd.csv", index=False)
    run = swarmsift(f"select odd.csv {as_json} --include", names["c1"])
    assert "[red]a" in run.out
    assert not set(run.out + run.err) & set("\x1b\u202e")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nowhere.csv", "nowhere.csv"),
        ("data.csv --target lable", "did you mean 'label'"),
        ("data.csv --include c9", "--include: There is no column 'c9'"),
        ("data.csv --exclude label", "names the target"),
        ("data.csv --exclude c0,c1,c2,c3,c4,c5", "No usable columns"),
        ("data.csv --min-features 7", "only 6 columns"),
        ("data.csv --min-features 3 --max-features 2", "--min-features=3 is above --max-features=2"),
        ("data.csv --model tree", "unknown model"),
        ("data.csv --scoring acuracy", "accuracy"),
        ("data.csv --search pso1", "Unknown search"),
        ("data.csv --search bat --search-param wings=2", "no parameter 'wings'"),
        ("data.csv --param depth=2", "no single parameter 'depth'"),
        ("data.csv --param k", "NAME=VALUE"),
        ("data.csv --cost c0=dear --max-cost 1", "costs must be"),
        ("data.csv --weights c0", "not negative"),
        ("data.csv --cv many", "unknown cv"),
        ("data.csv --n-jobs 0", "--n-jobs"),
        ("data.csv --device cuda:99", "not available"),
        ("data.csv --save data.csv", "is the input"),
        ("data.csv --checkpoint data.csv", "is the input"),
        ("data.csv --save small.csv", "name the same file"),
        ("data.csv --save no/folder.json", "does not exist"),
        ("one.csv --target label", "only one class"),
        ("one.csv --target name", "another class in every row"),
        ("one.csv --target c0 --weights name", "does not hold numbers"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(swarmsift, line, cause):
    pd.read_csv("data.csv").assign(name=[f"n{i}" for i in range(120)], label="same").to_csv(
        "one.csv", index=False
    )
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run = swarmsift(f"select {line} --out small.csv")
    assert run.status in (1, 2) and run.out == ""
    assert run.err.startswith("Error: ") and run.err.count("\n") == 1 and cause in run.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_groups_may_be_a_covariate_and_row_names_may_be_excluded(swarmsift):
    table = pd.read_csv("data.csv")
    table.assign(site=np.resize(list("abcde"), len(table))).rename_axis("id").to_csv("sites.csv")
    options = "--target label --id id --exclude id --groups site --covariates site --no-assess --json"
    assert swarmsift(f"select sites.csv {options}").json["covariates"] == ["site"]
