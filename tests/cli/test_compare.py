from pathlib import Path

import pandas as pd
import pytest

from tests.selection.tables import cohort
from tests.study.tables import RULE

QUICK = "--runs 2 --max-evals 20"


def test_a_study_with_a_users_rule_is_written_and_resumes(swarmsift):
    Path("mine.py").write_text(RULE)
    Path("other").mkdir()
    pd.read_csv("data.csv").drop(columns="c0").to_csv("other/data.csv", index=False)
    line = f"compare data.csv other/data.csv --search bpso mine.py:Rule {QUICK} --out study"
    first = swarmsift(line)
    assert first.status == 0 and "Too few data sets" in " ".join(first.out.split())
    runs = pd.read_csv("study/runs.csv")
    assert runs.groupby(["dataset", "method"])["n_evals"].sum().to_dict() == {
        (dataset, method): 40 for dataset in ("data", "data (2)") for method in ("bpso", "Rule")
    }
    wanted = {
        "results.csv",
        "results.md",
        "results.tex",
        "convergence.svg",
        "critical_difference.pdf",
        "report.html",
    }
    assert wanted <= {path.name for path in Path("study").iterdir()}
    again = swarmsift(line)
    assert again.out == first.out and "8 of 8 runs are already saved" in again.err
    refused = swarmsift(f"{line} --seed 1")
    assert refused.status == 1 and refused.err.count("\n") == 1


@pytest.mark.parametrize(
    "line",
    [
        "data.csv --search bpso bat(swarm_size=3,init=tent) random",
        "--search bpso bat(swarm_size=3,init=tent) random data.csv",
        "--search=bpso,bat(swarm_size=3,init=tent) random -- data.csv",
        "data.csv --search bpso --model NB --search bat(swarm_size=3,init=tent) --search random --cv 3",
    ],
)
def test_ways_to_list_searches(swarmsift, line):
    run = swarmsift(f"compare {QUICK} --quiet {line}")
    assert run.out.startswith("3 methods on 1 data set") and "bat(init=tent, swarm_size=3)" in run.out
    assert run.err == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--search bpso absent.csv", "absent.csv"),
        ("data.csv --search psoko1", "did you mean"),
        ("data.csv --search absent.py:Rule", "absent.py"),
        ("data.csv --search mine.py:Other", "it has Rule"),
        ("data.csv --search broken.py:Rule", "SyntaxError"),
        ("data.csv --search bpso --target lable", "'data.csv': There is no column"),
        ("data.csv --search bpso --groups label", "names the target"),
        ("data.csv --search bpso --out data.csv", "is a file"),
        ("runs.csv --search bpso --out .", "is an input"),
        ("data.csv --search bpso --n-jobs 0", "number of cores"),
    ],
)
def test_bad_input_gets_one_line(swarmsift, line, message):
    Path("mine.py").write_text(RULE)
    Path("broken.py").write_text("class Rule(")
    run = swarmsift(f"compare {line}")
    assert run.status and not run.out and message in run.err and run.err.count("\n") == 1


def test_landscape(swarmsift):
    summary = swarmsift("landscape data.csv --samples 20 --climbs 4 --json").json
    assert summary["n_climbs"] == 4 and summary["best_score"] > 0.85
    assert (
        f"Ruggedness {summary['ruggedness']:.2f}"
        in swarmsift("landscape data.csv --samples 20 --climbs 4").out
    )


def test_a_published_protocol_with_a_control_as_typed(swarmsift):
    Path("mine.py").write_text(RULE)
    run = swarmsift(
        "compare data.csv --search mine.py:Rule nsga2 sklearn.feature_selection:SelectKBest(k=2) "
        "--control mine.py:Rule --runs 2 --test-size 0.3 --iterations 3 --population 5 --param k=1 "
        "--second-scoring mcc --out study"
    )
    assert run.status == 0 and "against Rule" in run.out and "30% of the rows" in " ".join(run.out.split())
    runs = pd.read_csv("study/runs.csv")
    assert runs["n_evals"][0] == 20 and runs["second_score"].between(0.3, 1).all()
    wanted = {"box_plots.pdf", "pareto_fronts.csv", "pareto_fronts.svg", "paper_held_out_hypervolume.tex"}
    assert wanted <= {path.name for path in Path("study").iterdir()}


def test_survival(swarmsift):
    pd.concat(cohort(), axis=1).to_csv("cohort.csv", index=False)
    outcome = "cohort.csv --target months --event died"
    run = swarmsift(f"compare {outcome} --search mrmr bpso {QUICK}")
    assert "Model: cox; metric: concordance" in " ".join(run.out.split())
    assert swarmsift(f"landscape {outcome} --samples 5 --climbs 1 --json").json["best_score"] > 0.75


def test_a_sample_sheets_subjects_stay_together(swarmsift):
    table = pd.read_csv("data.csv").rename(index="s{}".format).rename_axis("sample")
    table[["label"]].assign(patient=[f"p{row // 4}" for row in range(len(table))]).to_csv("sheet.csv")
    table.drop(columns="label").to_csv("matrix.csv")
    line = "landscape matrix.csv --labels sheet.csv --target label --samples 10 --climbs 1 --json"
    assert swarmsift(line).json == swarmsift(f"{line} --groups patient").json
