"""Running an engine on ONNX Runtime."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from uie.core.cores import usable_cores
from uie.core.errors import ModelError, UIEError, shorten
from uie.core.packing import Arrays, Packing

_CUDA = "CUDAExecutionProvider"
_NO_GPU = (
    "The device is 'gpu', but ONNX Runtime has no working CUDA provider. Use the device 'cpu' or, on a machine with "
    "a GPU, install onnxruntime-gpu in place of onnxruntime (docs/install.md)."
)


@dataclass(frozen=True)
class Hardware:
    """A `device` of None takes a GPU when there is one."""

    device: str | None = None
    gpu_id: int = 0
    threads: int | None = None

    @classmethod
    def parse(cls, device: str | None, threads: int | None) -> "Hardware":
        """Also refuses a GPU that this install cannot use."""
        if device is not None and not re.fullmatch(r"cpu|gpu(:\d+)?", str(device)):
            raise UIEError(f"device is {shorten(device)}, but must be 'cpu', 'gpu' or 'gpu:N'.")
        kind, _, number = (device or "").partition(":")
        hardware = cls(kind or None, int(number or 0), threads)
        hardware.providers()
        return hardware

    def providers(self) -> list[str | tuple[str, dict[str, int]]]:
        if self.device != "cpu" and _CUDA in onnxruntime.get_available_providers():
            # TF32 would make float32 answers differ from the CPU's in the third digit.
            return [(_CUDA, {"device_id": self.gpu_id, "use_tf32": 0}), "CPUExecutionProvider"]
        if self.device == "gpu":
            raise ModelError(_NO_GPU)
        return ["CPUExecutionProvider"]


class Engine:
    """The graphs in one folder. Any number of threads may run them at once."""

    def __init__(self, folder: Path, hardware: Hardware) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = hardware.threads or usable_cores()
        options.log_severity_level = 4  # errors are raised as well
        options.enable_mem_pattern = False  # it would keep a plan for every batch shape that it has seen
        # Idle workers of one graph must not spin on the cores that the next graph needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._folder, providers = folder, hardware.providers()
        try:
            self._sessions = {
                path.stem: onnxruntime.InferenceSession(path, options, providers) for path in folder.glob("*.onnx")
            }
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"Cannot load the engine in {folder}: {error} Delete it, or export it again.") from None
        self._names = {
            graph: ([value.name for value in session.get_inputs()], [value.name for value in session.get_outputs()])
            for graph, session in self._sessions.items()
        }
        self.on_gpu = any(_CUDA in session.get_providers() for session in self._sessions.values())
        if hardware.device == "gpu" and not self.on_gpu:
            raise ModelError(_NO_GPU)

    def run(self, graph: str, packing: Packing | None, inputs: Arrays) -> Arrays:
        """The graph's outputs, each with one row per token. Inputs that it does not take are left out."""
        try:
            taken, given = self._names[graph]
            feeds = {
                name: inputs[name] if name in inputs or not packing else _layout_input(packing, name) for name in taken
            }
            values = self._sessions[graph].run(given, feeds)
        except Exception as error:
            raise ModelError(
                f"The engine in {self._folder} failed: {error!r}. If memory ran out, lower the batch size or "
                "max_seq_len. Otherwise the model's files do not fit each other: copy or export it again."
            ) from error
        return dict(zip(given, values, strict=True))


def _layout_input(packing: Packing, name: str) -> np.ndarray:
    return packing.lengths.astype(np.int32) if name == "lengths" else getattr(packing, name)
