"""Imports Paddle and PaddleNLP, after the settings that they read only once. Other modules import them from here."""

import ctypes
import importlib
import io
import logging
import os
import platform
import warnings
from contextlib import redirect_stderr, suppress
from pathlib import Path

import numpy as np

from uie.core.cores import usable_cores
from uie.core.errors import UIEError, missing_extra, shorten

__all__ = ["dropout_random", "paddle", "paddlenlp", "seed_everything", "select_device"]


def _is_amd_with_avx2() -> bool:
    with suppress(OSError):
        return {"AuthenticAMD", "avx2"} <= set(Path("/proc/cpuinfo").read_text().split())
    return False


def _keep_freed_memory() -> None:
    """By default glibc returns large blocks to the kernel, so every large tensor starts with page faults."""
    if platform.libc_ver()[0] != "glibc":
        return
    for option, variable in ((-1, "MALLOC_TRIM_THRESHOLD_"), (-3, "MALLOC_MMAP_THRESHOLD_")):  # from malloc.h
        if variable not in os.environ:
            ctypes.CDLL(None).mallopt(option, 2**31 - 1)


os.environ.setdefault("OMP_NUM_THREADS", str(usable_cores()))
if _is_amd_with_avx2():
    os.environ.setdefault("MKL_DEBUG_CPU_TYPE", "5")  # Paddle's MKL otherwise takes its slowest path on AMD
# With TF32, a GPU's float32 products would be too coarse to check an engine against.
os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
_keep_freed_memory()

try:
    # Recorded, not ignored, because their dependencies reset the filters.
    with warnings.catch_warnings(record=True):
        with redirect_stderr(io.StringIO()):  # Paddle prints a warning about any use of threads
            import paddle
        import paddlenlp
except ModuleNotFoundError as error:
    _more = f"It needs Python 3.11 or 3.12; for a GPU, see docs/install.md. ({error.name} is not installed.)"
    raise missing_extra("Training", "cpu", _more) from error

logging.getLogger("PaddleNLP").setLevel(logging.ERROR)
# Marks PaddleNLP's usage request, which carries a hash of the MAC address, as already sent.
for _module in ("paddlenlp.taskflow.utils", "paddlenlp.utils.downloader"):
    vars(importlib.import_module(_module))["DOWNLOAD_CHECK"] = True

dropout_random = np.random.default_rng()


def seed_everything(seed: int) -> None:
    """Makes all later initialisation and dropout depend on `seed` alone."""
    paddle.seed(seed)
    dropout_random.bit_generator.state = np.random.default_rng(seed).bit_generator.state


def select_device(device: str | None) -> str:
    """Puts new tensors on "cpu" or "gpu", and says which. None takes a GPU when there is one."""
    if device not in (None, "cpu", "gpu"):
        raise UIEError(f"The device must be 'cpu' or 'gpu', not {shorten(device)}.")
    has_gpu = paddle.is_compiled_with_cuda() and paddle.device.cuda.device_count() > 0
    if device == "gpu" and not has_gpu:
        cause = "Paddle finds no GPU" if paddle.is_compiled_with_cuda() else "This build of Paddle has no GPU support"
        raise UIEError(f"{cause}. Use the device 'cpu', or see docs/install.md.")
    device = device or ("gpu" if has_gpu else "cpu")
    paddle.set_device(device)
    return device
