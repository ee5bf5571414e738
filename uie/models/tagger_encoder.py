"""The tagger's encoder in Paddle. `uie.engine.tagger` has the same steps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from uie.checkpoints.config import Weights
from uie.checkpoints.tagger_config import KERNEL, TaggerConfig
from uie.core.packing import Arrays, Packing
from uie.models.ops import dropout, linear, recur, take_rows
from uie.models.runtime import paddle

functional = paddle.nn.functional

_INPUT_DROPOUT, _INNER_DROPOUT, _OUTPUT_DROPOUT = 0.3, 0.2, 0.3


class TaggerEncoder(paddle.nn.Layer):
    def __init__(self, config: TaggerConfig, weights: Weights) -> None:
        super().__init__()
        shapes = config.tensor_shapes()
        for name in ("words", "pairs", "cases", "characters"):
            self.add_sublayer(name, paddle.nn.Embedding(*shapes[f"encoder.{name}.weight"]))
        for name in ("character_cnn", "token", "word_cnn"):
            self.add_sublayer(name, paddle.nn.Linear(*shapes[f"encoder.{name}.weight"]))
        self.lstm = paddle.nn.LSTM(config.width, config.width, direction="bidirect")
        parameters = dict(self.named_parameters(prefix="encoder"))
        self._stored = {name: parameters[name] for name in shapes}
        for name, parameter in self._stored.items():
            parameter.set_value(np.array(weights[name]))

    def forward(self, packing: Packing, inputs: Arrays) -> paddle.Tensor:
        """[tokens, hidden]."""
        tables = {"ids": self.words.weight, "pairs": self.pairs.weight, "spelt": self._spell(inputs)}
        parts = paddle.concat([take_rows(table, inputs[name]) for name, table in tables.items()], axis=1)
        tokens = linear(dropout(parts, _INPUT_DROPOUT, self.training), self.token)
        tokens = tokens + take_rows(self.cases.weight, inputs["cases"])
        around = take_rows(tokens, np.stack([inputs["before"], np.arange(len(tokens)), inputs["after"]], axis=1))
        states = tokens + functional.relu(linear(around.flatten(1), self.word_cnn))
        states = recur(dropout(states, _INNER_DROPOUT, self.training), self.lstm, packing)
        return dropout(states, _OUTPUT_DROPOUT, self.training)

    def weights(self) -> Weights:
        return {name: parameter.numpy() for name, parameter in self._stored.items()}

    def _spell(self, inputs: Arrays) -> paddle.Tensor:
        """[words, spelling_width]."""
        windows = sliding_window_view(inputs["spellings"], KERNEL, axis=1)
        found = linear(take_rows(self.characters.weight, windows.reshape(-1, KERNEL)).flatten(1), self.character_cnn)
        return found.reshape([*windows.shape[:2], -1]).amax(axis=1)
