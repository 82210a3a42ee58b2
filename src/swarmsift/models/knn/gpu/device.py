"""Whether the device that a user names is there, with what Triton needs to compile for it."""

import os
import re
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

# Triton supports no older GPU, and the kernels need these matrix units.
_LEAST_CAPABILITY = 8, 0


def check_device(device: object) -> None:
    if device == "cpu":
        return
    named = re.fullmatch(r"cuda(?::(0|[1-9][0-9]*))?", device) if isinstance(device, str) else None
    if not named:
        raise ValueError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {device!r}")
    if lack := _lack_of_gpu(int(named[1] or 0)) or _lack_of_compiler():
        raise ValueError(f"device {device!r} is not available: {lack}; or use 'cpu'")


def _lack_of_gpu(index: int) -> str | None:
    if not (find_spec("torch") and find_spec("triton")):
        return 'it needs the GPU extra, so in the swarmsift folder run pip install ".[gpu]"'
    import torch

    n_gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if index >= n_gpus:
        return f"CUDA finds {n_gpus or 'no'} GPU(s)"
    if (capability := torch.cuda.get_device_capability(index)) < _LEAST_CAPABILITY:
        return "Triton needs compute capability {}.{} or later, and {} has {}.{}".format(
            *_LEAST_CAPABILITY, torch.cuda.get_device_name(index), *capability
        )
    return None


def _lack_of_compiler() -> str | None:
    """Triton builds its launchers as extensions of Python, with $CC, or else gcc or clang."""
    named = os.environ.get("CC")
    if named is not None and not shutil.which(named):
        return f"Triton needs a C compiler, and CC names {named!r}, which is not a program"
    if named is None and not (shutil.which("gcc") or shutil.which("clang")):
        return "Triton needs a C compiler, so install gcc or clang, or name one in CC"
    if not Path(sysconfig.get_path("include", "posix_prefix"), "Python.h").is_file():
        return "Triton needs Python.h, so install Python's headers (python3-dev on Debian)"
    return None
