"""The joint model's losses. Each is summed over a batch."""

import numpy as np

from uie.core.cascade import Proposals
from uie.models.joint import JointNetwork
from uie.models.network import Tensors, summed_bce
from uie.models.ops import take_rows
from uie.models.runtime import paddle

_SIDE_WEIGHTS = np.array([1, 1, 0.5], dtype=np.float32)  # a span has one start and one end, but covers many tokens


def pointer_loss(outputs: Tensors, targets: np.ndarray, asked: np.ndarray) -> paddle.Tensor:
    """`targets` is [tokens, labels, 3], and `asked` is [tokens, labels]."""
    weights = asked[:, :, None] * _SIDE_WEIGHTS
    return summed_bce(outputs["pointers"], targets.reshape(len(targets), -1), weights.reshape(len(targets), -1))


def span_logits(
    network: JointNetwork, head: str, outputs: Tensors, spans: Proposals, pointers: np.ndarray
) -> paddle.Tensor:
    """[spans, 1]. `pointers` holds the values of `outputs["pointers"]`, as [tokens, labels, 3]."""
    edges = take_rows(outputs["first"], spans.firsts) + take_rows(outputs["last"], spans.lasts)
    verdicts = network.pairs(head, None, {"edges": edges, "widths": spans.widths()})["verdict"]
    own = np.arange(len(spans.labels)) * pointers.shape[1] + spans.labels
    weakest = take_rows(outputs["pointers"].reshape([-1, 1]), spans.weakest(pointers))
    return weakest + take_rows(verdicts.reshape([-1, 1]), own)


def class_loss(
    options: paddle.Tensor, pooling: np.ndarray, columns: list[int], targets: np.ndarray, single: bool
) -> paddle.Tensor:
    """One class question. `pooling` is [rows, tokens], and `targets` is [rows, options]."""
    pooled = paddle.matmul(paddle.to_tensor(pooling), options.astype("float32"))
    logits = paddle.index_select(pooled.astype("float32"), paddle.to_tensor(columns), axis=1)
    if not single:
        return summed_bce(logits, targets)
    # "None of them" is one more option, whose logit is 0.
    logits = paddle.concat([logits, paddle.zeros([len(targets), 1])], axis=1)
    targets = targets / np.maximum(targets.sum(axis=1, keepdims=True), 1)  # a teacher's may add up to more
    targets = np.hstack([targets, 1 - targets.sum(axis=1, keepdims=True)])
    return -(paddle.nn.functional.log_softmax(logits) * paddle.to_tensor(targets, "float32")).sum()
