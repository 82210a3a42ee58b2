import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from swarmsift.search import Checkpoint, optimize
from tests.search.problems import Recorded, outcome, rugged, run


def with_failures(masks):
    return np.where(masks[:, 0] & masks[:, 3], np.nan, rugged(8)(masks))


def resume(name, path):
    objective = Recorded(with_failures, batch_size=16)
    result = run(name, objective, 8, 100, engine={"checkpoint": Checkpoint(path, "data")})
    return outcome(result), len(objective.seen)


@pytest.mark.parametrize("name", ["psoco1", "exhaustive"])
def test_a_file_cut_at_any_byte_resumes_to_the_same_result(name, tmp_path):
    path = tmp_path / "run.checkpoint"
    expected, _ = resume(name, path)
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 37), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert resume(name, path)[0] == expected
        assert resume(name, path) == (expected, 0)


@pytest.mark.parametrize("name", ["bpso", "exhaustive"])
def test_a_damaged_line_is_scored_again(name, tmp_path):
    path = tmp_path / "run.checkpoint"
    expected, _ = resume(name, path)
    lines = path.read_bytes().split(b"\n")
    lines[3] = lines[3].replace(b"0.", b"9.")
    path.write_bytes(b"\n".join(lines))
    found, n_scored = resume(name, path)
    assert found == expected
    assert n_scored > 0


def test_a_killed_process_resumes(tmp_path):
    code = """if True:
        import itertools, sys, numpy as np, swarmsift
        calls = itertools.count()
        def function(mask):
            if next(calls) == 300:
                print(flush=True)
                sys.stdin.read()
            return np.sin(mask @ np.arange(30))
        swarmsift.optimize(function, 30, "genetic", 500, 1, checkpoint=sys.argv[1])
    """
    path, pipe = tmp_path / "run.checkpoint", subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=pipe, stdout=pipe) as process:
        process.stdout.readline()
        process.kill()
    objective = Recorded(lambda masks: [np.sin(mask @ np.arange(30)) for mask in masks])
    resumed = optimize(objective, 30, "genetic", 500, 1, checkpoint=path)
    assert 200 <= len(objective.seen) <= 230
    assert outcome(resumed) == outcome(optimize(objective, 30, "genetic", 500, 1))


@pytest.mark.parametrize("name", ["psoco1", "exhaustive"])
def test_ctrl_c_within_a_batch_loses_nothing(name, tmp_path):
    calls = []

    def function(mask):
        calls.append(mask)
        if len(calls) == 60:
            raise KeyboardInterrupt
        return np.sin(mask @ np.arange(12))

    stopped, resumed = (optimize(function, 12, name, 150, checkpoint=tmp_path / "c") for _ in range(2))
    assert (stopped.stop_reason, resumed.stop_reason) == ("interrupted", "max_evals")
    n_calls = len(calls)
    assert outcome(resumed) == outcome(optimize(function, 12, name, 150, 0))
    assert n_calls == len(calls) - n_calls + 1 + 2 * 4  # the interrupted call, and two fingerprints


def test_exhaustive_keeps_only_improvements_and_a_counter(tmp_path):
    run("exhaustive", Recorded(rugged(16), 5000), 16, engine={"checkpoint": Checkpoint(tmp_path / "c", "")})
    assert (tmp_path / "c").stat().st_size < 10_000


def test_parts_are_separate_and_travel_to_other_processes(tmp_path):
    root = Checkpoint(tmp_path / "c", "data")
    parts = [root, root.part("a"), root.part("a").part("b"), root.part("a\tb\n")]
    for number, part in enumerate(parts):
        pickle.loads(pickle.dumps(part)).append({"n": number})
    assert [list(part.records()) for part in parts] == [[{"n": number}] for number in range(4)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps({"format": "swarmsift-checkpoint", "version": 1, "fingerprint": "old"}), "other data"),
        (json.dumps({"format": "swarmsift-checkpoint", "version": 3}), "version 3"),
        ("a,b\n1,2\n", "not a swarmsift checkpoint"),
        ("[1]", "not a swarmsift checkpoint"),
        ("\x80\x04", "not a swarmsift checkpoint"),
    ],
)
def test_other_files_are_refused_and_left_alone(content, cause, tmp_path):
    path = tmp_path / "c"
    path.write_text(content, encoding="latin-1")
    with pytest.raises(ValueError, match=cause):
        Checkpoint(path, "new")
    assert path.read_text(encoding="latin-1") == content


def test_optimize_refuses_the_checkpoint_of_another_function(tmp_path):
    optimize(np.sum, 10, "bpso", 30, checkpoint=tmp_path / "c")
    with pytest.raises(ValueError, match="other data or settings"):
        optimize(np.mean, 10, "bpso", 30, checkpoint=tmp_path / "c")


@pytest.mark.parametrize("name", ["missing/c", "."])
def test_an_unwritable_path_fails_at_once(name, tmp_path):
    with pytest.raises(OSError, match="Cannot write the checkpoint"):
        Checkpoint(tmp_path / name, "data")


def test_a_path_may_start_at_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    optimize(np.sum, 4, "forward", checkpoint="~/run.checkpoint")
    assert (tmp_path / "run.checkpoint").exists()
