"""PaddleNLP's ERNIE encoder, run on packed tokens so that only attention sees padding."""

import numpy as np

from uie.checkpoints.config import EncoderConfig, Weights
from uie.core.packing import Packing
from uie.models.ops import dropout, layer_norm, linear, take_rows
from uie.models.runtime import paddle, paddlenlp

_HIDDEN_SCORE = -1e4  # ERNIE's value, which also fits half precision


class _HeadPacking:
    """A packing by attention head. One look-up both pads and transposes, far faster than a CPU transpose alone."""

    def __init__(self, packing: Packing, heads: int) -> None:
        longest = packing.mask.shape[1]
        head = np.arange(heads)
        self.heads = heads
        self.split_indices = paddle.to_tensor(packing.pad_indices[:, None, :] * heads + head[:, None])
        self.join_indices = paddle.to_tensor(
            (packing.rows[:, None] * heads + head) * longest + packing.positions[:, None]
        )
        bias = np.where(packing.mask, 0, _HIDDEN_SCORE).astype(np.float32)[:, None, None, :]
        if paddle.get_device() == "cpu":  # where adding equal shapes is much faster than broadcasting
            bias = np.tile(bias, (1, heads, longest, 1))
        self.score_bias = paddle.to_tensor(bias)

    def split(self, states: paddle.Tensor) -> paddle.Tensor:
        """[tokens, hidden] to [rows, heads, longest, hidden / heads]."""
        return take_rows(states.reshape([-1, states.shape[1] // self.heads]), self.split_indices)

    def join(self, by_head: paddle.Tensor) -> paddle.Tensor:
        """[rows, heads, longest, hidden / heads] to [tokens, hidden]."""
        return take_rows(by_head.flatten(0, 2), self.join_indices).flatten(1)


class Encoder(paddle.nn.Layer):
    """ERNIE or ERNIE-M with frozen word embeddings. `ernie` holds the parameters and the dropout rates."""

    def __init__(self, config: EncoderConfig, weights: Weights) -> None:
        super().__init__()
        self.config = config
        self.ernie = _load_ernie(config, weights)

    def forward(self, ids: np.ndarray, types: np.ndarray | None, packing: Packing) -> paddle.Tensor:
        """Token ids and types, each [tokens], to the top layer's states, [tokens, hidden]."""
        return self.run(self.embed(ids, types, packing), packing)

    def embed(self, ids: np.ndarray, types: np.ndarray | None, packing: Packing) -> paddle.Tensor:
        """Token ids and types, each [tokens], to the first layer's input, [tokens, hidden]."""
        config, tables = self.config, self.ernie.embeddings
        states = tables.word_embeddings(paddle.to_tensor(ids))
        states = states + take_rows(tables.position_embeddings.weight, packing.positions + config.first_position)
        if config.token_types:  # ERNIE-M has none
            states = states + take_rows(tables.token_type_embeddings.weight, types)
        if config.task_types:
            states = states + take_rows(tables.task_type_embeddings.weight, np.full_like(ids, config.task_id))
        return dropout(layer_norm(states, tables.layer_norm), tables.dropout.p, self.training)

    def run(self, states: paddle.Tensor, packing: Packing, layers: range | None = None) -> paddle.Tensor:
        """Passes [tokens, hidden] through the given layers, or all of them."""
        heads = _HeadPacking(packing, self.config.heads)
        for index in range(self.config.layers) if layers is None else layers:
            layer = self.ernie.encoder.layers[index]
            update = self._attend(states, layer.self_attn, heads)
            states = layer_norm(states + dropout(update, layer.dropout1.p, self.training), layer.norm1)
            update = linear(layer.activation(linear(states, layer.linear1)), layer.linear2)
            states = layer_norm(states + dropout(update, layer.dropout2.p, self.training), layer.norm2)
        return states

    def weights(self) -> Weights:
        """Copies of the tensors that `config.tensor_shapes()` names."""
        parameters = dict(self.ernie.named_parameters())
        return {name: parameters[name].numpy() for name in self.config.tensor_shapes()}

    def _attend(self, states: paddle.Tensor, attention: paddle.nn.Layer, heads: _HeadPacking) -> paddle.Tensor:
        queries = heads.split(linear(states, attention.q_proj) * attention.head_dim**-0.5)
        keys = heads.split(linear(states, attention.k_proj))
        values = heads.split(linear(states, attention.v_proj))
        scores = paddle.matmul(queries, keys, transpose_y=True) + heads.score_bias
        shares = dropout(paddle.nn.functional.softmax(scores), attention.dropout, self.training)
        return linear(heads.join(paddle.matmul(shares, values)), attention.out_proj)


def _load_ernie(config: EncoderConfig, weights: Weights) -> paddle.nn.Layer:
    library = paddlenlp.transformers
    network = library.ErnieMModel if config.multilingual else library.ErnieModel
    with paddle.LazyGuard(), library.model_utils.no_init_weights():  # random values would take seconds to draw
        ernie = network(network.config_class(**config.to_json()))
    for name, parameter in ernie.named_parameters():
        unused = name.startswith("pooler.")
        values = np.zeros(parameter.shape) if unused else weights[name]
        parameter.get_tensor().set(np.ascontiguousarray(values, np.float32), paddle.framework._current_expected_place())
        parameter.stop_gradient = unused or name == "embeddings.word_embeddings.weight"
    for layer in ernie.sublayers():
        if isinstance(layer, paddle.nn.LayerNorm):
            layer._epsilon = config.norm_epsilon  # the skipped initialisation would have set it
    return ernie
