import numpy as np
import pytest

from tests import tiny
from uie import UIE
from uie.engine.graph import GraphOps
from uie.engine.session import Engine, Hardware
from uie.engine.tensor_file import TensorFile


def int8_product(folder, states, weight):
    weights = {"encoder.a.weight": weight, "encoder.a.bias": np.zeros(weight.shape[1], np.float32)}
    with (folder / "tensors.bin").open("wb") as file:
        graph = GraphOps(None, weights, "int8", TensorFile(file))
        graph.output("product", graph.linear(graph.state_input("states", len(weight)), "encoder.a"))
    (folder / "linear.onnx").write_bytes(graph.serialize())
    return Engine(folder, Hardware("cpu", threads=1)).run("linear", None, {"states": states})["product"]


def test_a_token_with_huge_values_does_not_blur_the_others(tmp_path):
    random = np.random.default_rng(0)
    states, weight = random.standard_normal((4, 64), np.float32), random.standard_normal((64, 16), np.float32)
    states *= np.float32([[1], [1000], [0.001], [0]])
    expected = states @ weight
    errors = np.linalg.norm(int8_product(tmp_path, states, weight) - expected, axis=1)
    assert (errors <= 0.03 * np.linalg.norm(expected, axis=1)).all()


@pytest.mark.parametrize("tokens", [1, 9])
@pytest.mark.parametrize("width", [7, 768])
def test_the_largest_inputs_and_weights_do_not_overflow(tmp_path, tokens, width):
    weight = np.random.default_rng(0).choice(np.float32([-1, 1]), (width, 32))
    weight[:, :16] = np.resize(np.float32([1, 0]), (width, 1))  # at full range, if only neighbours are added
    states = np.ones((tokens, width), np.float32)
    assert int8_product(tmp_path, states, weight) == pytest.approx(states @ weight, rel=0.02, abs=0.01)


def test_an_answer_does_not_depend_on_its_batch(noisy):
    model = UIE("a", task_path=noisy, precision="int8", num_threads=1)
    texts = ["met <ann> in <oslo>", "the good company", "bob works for zeta"]
    alone = [model(text)[0] for text in texts]
    assert any(alone)
    assert model(texts) == tiny.approximately(alone, 1e-5)
