"""What `device="cuda"` says on a machine that lacks something."""

import sys
from types import SimpleNamespace

import pytest

from swarmsift.models.knn.gpu import device
from swarmsift.models.knn.gpu.device import check_device


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Has all that Triton needs, and a second GPU that is too old. The folder holds programs and headers."""
    cuda = SimpleNamespace(
        is_available=lambda: True,
        device_count=lambda: 2,
        get_device_capability=[(8, 0), (7, 5)].__getitem__,
        get_device_name=["A100", "T4"].__getitem__,
    )
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    monkeypatch.setattr(device, "find_spec", lambda name: True)
    monkeypatch.setattr(device, "sysconfig", SimpleNamespace(get_path=lambda *_: tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    (tmp_path / "gcc").touch(0o755)
    (tmp_path / "Python.h").touch()
    check_device("cuda")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "words"),
    [("cuda:1", "compute capability 8.0 or later, and T4 has 7.5"), ("cuda:2", "finds 2 GPU")],
)
def test_the_named_gpu_must_be_there_and_recent(machine, name, words):
    with pytest.raises(ValueError, match=words):
        check_device(name)


@pytest.mark.parametrize("missing", ["torch", "triton"])
def test_the_extra_is_named(machine, monkeypatch, missing):
    monkeypatch.setattr(device, "find_spec", lambda name: name != missing)
    with pytest.raises(ValueError, match=r"\.\[gpu\]"):
        check_device("cuda")


@pytest.mark.parametrize(("missing", "words"), [("gcc", "install gcc or clang"), ("Python.h", "headers")])
def test_triton_needs_to_compile_c(machine, missing, words):
    (machine / missing).unlink()
    with pytest.raises(ValueError, match=words):
        check_device("cuda")
    check_device("cpu")


def test_a_compiler_named_in_cc_is_the_only_one_that_counts(machine, monkeypatch):
    monkeypatch.setenv("CC", "icx")
    with pytest.raises(ValueError, match="CC names 'icx'"):
        check_device("cuda")
    (machine / "gcc").rename(machine / "icx")
    check_device("cuda")
