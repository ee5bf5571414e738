import numpy as np
import pytest

from uie.models.ops import dropout, layer_norm, linear
from uie.models.runtime import paddle, seed_everything


@pytest.mark.parametrize("frozen", [None, "states", "weight", "bias"])
@pytest.mark.parametrize("shape", [(7, 6), (1, 6)])
@pytest.mark.parametrize("operation", [linear, layer_norm])
def test_values_and_gradients_equal_the_layers_own(operation, shape, frozen):
    outcomes = []
    for apply in (operation, lambda states, layer: layer(states)):
        seed_everything(0)
        layer = paddle.nn.Linear(6, 1) if operation is linear else paddle.nn.LayerNorm(6)
        tensors = {"states": paddle.zeros(shape), "weight": layer.weight, "bias": layer.bias}
        for name, tensor in tensors.items():
            tensor.set_value(paddle.randn(tensor.shape) + 1)
            # Paddle's own CPU layer norm gives a wrong gradient when its weight is frozen.
            tensor.stop_gradient = name == frozen and apply is operation
        result = apply(tensors["states"], layer)
        (result * paddle.randn(result.shape)).sum().backward()
        outcomes.append([result] + [tensor.grad for name, tensor in tensors.items() if name != frozen])
    for ours, theirs in zip(*outcomes, strict=True):
        np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=1e-5)


def test_dropout_keeps_its_rate_and_draws_unrelated_masks():
    seed_everything(0)
    values = paddle.ones([300, 200])
    values.stop_gradient = False
    first, second = dropout(values, 0.25, True), dropout(values, 0.25, True)
    first.sum().backward()
    assert np.unique(first.numpy()) == pytest.approx([0, 4 / 3])
    assert np.mean(first.numpy() == 0) == pytest.approx(0.25, abs=0.01)
    assert np.mean((first + second).numpy() == 0) == pytest.approx(0.25**2, abs=0.01)
    np.testing.assert_array_equal(values.grad.numpy(), first.numpy())
    assert dropout(values, 0.25, False) is values
