"""Paddle's and PyTorch's pickled weights, read without either framework and without running what they name.

A pickle never gets hold of NumPy itself, which would follow a damaged or forged state out of its memory.
"""

import io
import pickle
import struct
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, ClassVar

import numpy as np

from uie.checkpoints.config import Weights


class _Dtype:
    def __init__(self, code: str, *_: Any) -> None:
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = state[1] + self.code  # the byte order


class _Array:
    def __init__(self, *parts: Any) -> None:
        """Protocol 5 gives all the parts here, and the earlier ones give them as the state."""
        self.parts = parts

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, is_fortran, content = state
        self.parts = content, kind, shape, "F" if is_fortran else "C"

    def build(self) -> np.ndarray:
        content, kind, shape, order = self.parts
        return np.frombuffer(content, kind.code).reshape(shape, order=order)


class _ArrayUnpickler(pickle._Unpickler):  # the one written in C would allocate as far as any memo index reaches
    allowed: ClassVar[dict[str, Any]] = {
        "collections.OrderedDict": OrderedDict,
        "_codecs.encode": lambda text, _: text.encode("latin-1"),  # bytes, in protocol 2
        "builtins.tuple": tuple,
        "numpy.ndarray": _Array,
        "numpy.dtype": _Dtype,
        "numpy.core.multiarray._reconstruct": _Array,
        "numpy.core.numeric._frombuffer": _Array,
    }
    # A bytearray is read as bytes, or its stated length would be filled with zeros before anything is read.
    dispatch = pickle._Unpickler.dispatch | {pickle.BYTEARRAY8[0]: pickle._Unpickler.dispatch[pickle.BINBYTES8[0]]}

    def find_class(self, module: str, name: str) -> Any:
        key = f"{module.replace('numpy._core', 'numpy.core')}.{name}"
        if key not in self.allowed:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, and only plain tensors are read")
        return self.allowed[key]


def read_paddle(path: Path) -> Weights:
    with path.open("rb") as file:
        stored = _ArrayUnpickler(file).load()
    # A tensor saved inside another object is a pair of its name and its array.
    arrays = {name: value[-1] if isinstance(value, tuple) else value for name, value in stored.items()}
    return {name: array.build() for name, array in arrays.items() if isinstance(array, _Array)}


def _describe_tensor(storage: Any, offset: int, shape: Any, strides: Any, *_: Any) -> tuple[Any, ...]:
    return storage, offset, shape, strides


class _TorchUnpickler(_ArrayUnpickler):
    """Yields a description of each tensor; the numbers lie outside the pickle, in storages."""

    allowed: ClassVar[dict[str, Any]] = {
        "collections.OrderedDict": OrderedDict,
        "torch._utils._rebuild_tensor_v2": _describe_tensor,
        "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
        "torch.FloatStorage": "<f4",
        "torch.HalfStorage": "<f2",
        "torch.LongStorage": "<i8",
    }

    def persistent_load(self, reference: Any) -> tuple[str, str]:
        """A storage's key, and its kind of number."""
        return reference[2], reference[1]


def read_torch(path: Path) -> Weights:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            stored = {name: entry for entry in archive.infolist() for name in [entry.filename.split("/", 1)[-1]]}
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in stored.values()):
                raise pickle.UnpicklingError("it is compressed, which PyTorch's files are not")
            tensors = _TorchUnpickler(io.BytesIO(archive.read(stored["data.pkl"]))).load()
            storages = {key: archive.read(stored[f"data/{key}"]) for (key, _), *_ in tensors.values()}
    else:
        with path.open("rb") as file:
            tensors, storages = _read_torch_stream(file)
    return {name: _view(storages[key], kind, *place) for name, ((key, kind), *place) in tensors.items()}


def _view(storage: bytes, kind: str, offset: int, shape: Any, strides: Any) -> np.ndarray:
    numbers, size = np.frombuffer(storage, kind), np.dtype(kind).itemsize
    # This constructor refuses a shape or strides that would leave the buffer, unless that is empty.
    view: np.ndarray = np.ndarray(shape, kind, numbers, offset * size, [step * size for step in strides])
    if view.size > numbers.size:
        raise pickle.UnpicklingError("a tensor is larger than its storage")
    return view


def _read_torch_stream(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The layout before PyTorch 1.6: five pickles, then each storage after its length."""
    *_, tensors, keys = (_TorchUnpickler(file).load() for _ in range(5))
    kinds = dict(storage for storage, *_ in tensors.values())
    sizes = {key: np.dtype(kinds[key]).itemsize for key in keys}
    return tensors, {key: file.read(struct.unpack("<q", file.read(8))[0] * size) for key, size in sizes.items()}
