import json

import pytest
from sklearn.tree import DecisionTreeClassifier

from swarmsift import __version__, compare
from swarmsift.search import BPSO, Strategy
from swarmsift.study import store
from tests.selection.tables import planted
from tests.study.tables import RULE, timeless

DATA = {"one": planted(columns=10, shift=1)}


class Watch:
    """Counts the searches, and breaks off the one that is due."""

    def __init__(self, monkeypatch):
        self.starts, self.breaks_at = 0, None
        search = BPSO.search

        def watched(strategy, space, rng):
            self.starts += 1
            if self.starts == self.breaks_at:
                yield rng.random((3, space.n_bits)) < 0.5
                raise KeyboardInterrupt
            yield from search(strategy, space, rng)

        monkeypatch.setattr(BPSO, "search", watched)


def study(out, **changes):
    return compare(
        **{"datasets": DATA, "searches": ["bpso"], "runs": 4, "max_evals": 30, "out": out} | changes
    )


def saved(out):
    entries = map(json.loads, (out / "study.jsonl").read_text().splitlines())
    return [entry["key"] for entry in entries if "key" in entry]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupted_study_resumes_to_the_unbroken_result(tmp_path, monkeypatch, n_jobs):
    raise_if_interrupted, watch = study(None), Watch(monkeypatch)
    watch.breaks_at = 3
    with pytest.raises(KeyboardInterrupt):
        study(tmp_path, n_jobs=n_jobs)
    if n_jobs == 1:
        assert saved(tmp_path) == [["one", "bpso", 0], ["one", "bpso", 1]]
    assert timeless(study(tmp_path)) == timeless(raise_if_interrupted)
    assert len(saved(tmp_path)) == 4


def test_only_what_is_missing_is_run(tmp_path, monkeypatch):
    first, watch = study(tmp_path), Watch(monkeypatch)
    assert study(tmp_path).runs == first.runs and watch.starts == 0
    more = {"runs": 5, "searches": ["random", "bpso"], "datasets": {"two": planted(seed=1)} | DATA}
    grown = study(tmp_path, **more)
    assert watch.starts == 1 + 5
    assert timeless(grown) == timeless(study(None, **more))


def test_a_later_release_resumes(tmp_path, monkeypatch):
    first = study(tmp_path)
    monkeypatch.setattr(store, "__version__", "99.0")
    assert study(tmp_path).runs == first.runs
    assert json.loads((tmp_path / "study.jsonl").read_text().splitlines()[0])["swarmsift"] == __version__


def test_a_line_cut_short_is_run_again(tmp_path):
    whole, file = study(tmp_path), tmp_path / "study.jsonl"
    file.write_bytes(file.read_bytes()[:-40])
    resumed = study(tmp_path)
    assert timeless(resumed) == timeless(whole)
    assert study(tmp_path).runs == resumed.runs


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_evals": 31}, "another 'max_evals'"),
        ({"random_state": 1}, "another 'random_state'"),
        ({"estimator": "nb", "folds": 3}, "another 'folds', 'estimator'"),
        ({"datasets": {"one": planted(columns=10, seed=1)}}, "data set 'one' has changed"),
        ({"searches": {"bpso": BPSO(swarm_size=5)}}, "method 'bpso' has changed"),
    ],
)
def test_other_settings_are_refused(tmp_path, changes, message):
    study(tmp_path, runs=1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        study(tmp_path, **changes)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_an_edited_rule_is_refused_unless_it_never_ran(tmp_path):
    file, out = tmp_path / "mine.py", tmp_path / "out"
    searches = ["random", f"{file}:Rule"]
    file.write_text(RULE.replace("FLIPS = 2", ""))
    with pytest.raises(ValueError, match=r"'Rule' failed on 'one'.*NameError"):
        study(out, searches=searches)
    assert len(saved(out)) == 4
    file.write_text(RULE)
    assert {run.n_evals for run in study(out, searches=searches).runs} == {30}
    file.write_text(RULE.replace("FLIPS = 2", "FLIPS = 3"))
    with pytest.raises(ValueError, match="method 'Rule' has changed"):
        study(out, searches=searches)


def test_a_redefined_class_is_refused(tmp_path):
    def defined(text):
        exec(text, names := {"__name__": __name__})
        assert issubclass(names["Rule"], Strategy)
        return [names["Rule"]]

    first = study(tmp_path, searches=defined(RULE))
    assert study(tmp_path, searches=defined(RULE)).runs == first.runs
    with pytest.raises(ValueError, match="method 'Rule' has changed"):
        study(tmp_path, searches=defined(RULE.replace(">= top", "> top")))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("results.csv", "mine", "may replace"),
        ("study.jsonl", "mine", "not a swarmsift study"),
        ("study.jsonl", '{"format": "swarmsift-study", "version": 3}', "format 3, not 2"),
    ],
)
def test_other_files_are_never_replaced(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises((ValueError, OSError), match=message):
        study(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


def test_a_missing_score_survives_the_file(tmp_path):
    def scoring(model, X, y):
        return float("nan") if len(y) == 24 else model.score(X, y)

    for _ in range(2):
        result = study(tmp_path, scoring=scoring, cv=2, runs=1, searches=["bpso", "random"])
        assert result.to_frame()["held_out_score"].isna().all()
        assert "nothing to test" in result.notes[0] and "without a held-out score" in result.notes[1]
    assert "NaN" not in (tmp_path / "study.jsonl").read_text()


def test_a_study_that_never_ran_does_not_hold_its_folder(tmp_path):
    with pytest.raises(ValueError, match="failed"):
        compare(DATA, ["random"], 1, 5, estimator=DecisionTreeClassifier(max_depth=-1), out=tmp_path)
    assert len(compare(DATA, ["random"], 1, 5, out=tmp_path).runs) == 1


def test_too_few_groups_for_the_folds_are_reported():
    X, y = DATA["one"]
    assert "one allows only 3 folds." in compare({"one": (X, y, X.index % 3)}, ["random"], 1, 5).notes
