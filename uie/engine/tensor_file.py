"""An engine's `tensors.bin`."""

from pathlib import Path
from typing import IO

import numpy as np
import xxhash
from onnx import TensorProto, helper


class TensorFile:
    """The weights of all an engine's graphs, each stored once. ONNX Runtime maps the file instead of parsing it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: dict[bytes, int] = {}

    def store(self, name: str, array: np.ndarray) -> TensorProto:
        array = np.ascontiguousarray(array)
        key = xxhash.xxh3_128_digest(array.data)
        if key not in self._offsets:
            self._file.write(bytes(-self._file.tell() % 64))
            self._offsets[key] = self._file.tell()
            self._file.write(array.data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
        place = {"location": Path(self._file.name).name, "offset": self._offsets[key], "length": array.nbytes}
        for entry, value in place.items():
            tensor.external_data.add(key=entry, value=str(value))
        return tensor
