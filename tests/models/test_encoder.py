from dataclasses import replace

import numpy as np
import pytest

from uie.checkpoints.config import EncoderConfig
from uie.core.packing import Packing
from uie.models.encoder import Encoder
from uie.models.runtime import paddle, paddlenlp, seed_everything

ERNIE = EncoderConfig(2, 24, 3, 96, vocab=30, positions=16, token_types=2, task_types=3, task_id=1)
BERT = replace(ERNIE, task_types=0, task_id=0, activation="relu")
ERNIE_M = replace(ERNIE, token_types=0, task_types=0, task_id=0, pad_id=1, multilingual=True)
PACKING = Packing([5, 9, 1, 7])
IDS = np.random.default_rng(0).integers(0, 30, 22)
TYPES = np.random.default_rng(1).integers(0, 2, 22)


def random_weights(config):
    """The tables are small, so that a wrong epsilon shows."""
    random = np.random.default_rng(2)
    return {
        name: random.normal(0, 0.01 if "_embeddings" in name else 0.3, shape).astype(np.float32)
        for name, shape in config.tensor_shapes().items()
    }


@pytest.mark.parametrize("config", [ERNIE, BERT, ERNIE_M])
def test_states_and_gradients_equal_paddlenlps(config):
    weights = random_weights(config)
    network = paddlenlp.transformers.ErnieMModel if config.multilingual else paddlenlp.transformers.ErnieModel
    reference = network(network.config_class(**config.to_json()))
    parameters = dict(reference.named_parameters())
    for name, values in weights.items():
        parameters[name].set_value(values)
    encoder = Encoder(config, weights)
    reference.eval()
    encoder.eval()
    inputs = {"input_ids": IDS[PACKING.pad_indices], "attention_mask": PACKING.mask.astype(np.int64)}
    if config.token_types:
        inputs["token_type_ids"] = TYPES[PACKING.pad_indices]

    expected = reference(**{name: paddle.to_tensor(value) for name, value in inputs.items()})[0]
    expected = expected[paddle.to_tensor(PACKING.mask)]
    states = encoder(IDS, TYPES, PACKING)
    np.testing.assert_allclose(states.numpy(), expected.numpy(), atol=1e-5)

    direction = paddle.to_tensor(np.random.default_rng(3).normal(size=states.shape).astype(np.float32))
    ((states + expected) * direction).sum().backward()
    for name, parameter in encoder.ernie.named_parameters():
        if name.startswith(("pooler", "embeddings.word")):
            assert parameter.grad is None
        else:
            wanted = parameters[name].grad.numpy()
            np.testing.assert_allclose(parameter.grad.numpy(), wanted, atol=1e-5 * max(1, abs(wanted).max()))


def test_the_top_layers_run_again_on_a_row_alone():
    encoder = Encoder(ERNIE, random_weights(ERNIE))
    encoder.eval()
    below = encoder.run(encoder.embed(IDS, TYPES, PACKING), PACKING, range(1))
    alone = encoder.run(below[15:], Packing([7]), range(1, 2))
    np.testing.assert_allclose(alone.numpy(), encoder(IDS, TYPES, PACKING).numpy()[15:], atol=1e-5)
    np.testing.assert_array_equal(encoder.run(below, PACKING, range(0)).numpy(), below.numpy())


def test_training_draws_new_dropout_until_the_seed_is_set_again():
    encoder = Encoder(ERNIE, random_weights(ERNIE))
    seed_everything(1)
    first, second = (encoder(IDS, TYPES, PACKING).numpy() for _ in range(2))
    seed_everything(1)
    np.testing.assert_array_equal(encoder(IDS, TYPES, PACKING).numpy(), first)
    assert not np.allclose(first, second)


def test_weights_go_in_and_come_out_as_copies():
    given = random_weights(ERNIE)
    for values in given.values():
        values.flags.writeable = False
    encoder = Encoder(ERNIE, given | {"linear_start.bias": np.zeros(1)})
    returned = encoder.weights()
    with paddle.no_grad():
        for parameter in encoder.parameters():
            parameter.scale_(0.0)
    np.testing.assert_equal(given, random_weights(ERNIE))
    np.testing.assert_equal(returned, given)
