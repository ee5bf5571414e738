"""Training steps, beside PaddleNLP's own network in a plain loop."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.setting import BASE, MINI, Setting, planted_model
from doccano_tools.sampling import build_samples
from uie.checkpoints.config import EncoderConfig
from uie.checkpoints.settings import Settings
from uie.training.batches import shuffled_batches

_BATCH_SIZE = 16
Step = Callable[[list[int]], None]


def steps(setting: Setting) -> Iterator[str]:
    """Prompt-model steps on conll04's samples. The plain loop has our MKL and allocator settings too."""
    from uie.models.optimizer import Optimizer
    from uie.training.prompt import PromptLearner

    samples = build_samples(setting.documents("conll04", "train"), setting.schema("conll04"), "en")
    random = np.random.default_rng(0)
    for config, count in ((MINI, 12), (BASE, 4)):
        config = replace(config, vocab=30522, positions=512)
        model = planted_model(config, Settings(), words="sentence-transformers/all-MiniLM-L6-v2")
        learner = PromptLearner(model, Settings(), samples)
        optimizer = Optimizer([(learner.network.parameters(), 1e-5)])
        batches = shuffled_batches(learner.lengths, _BATCH_SIZE, random)[: count + 1]

        def our_step(batch: list[int], learner: PromptLearner = learner, optimizer: Optimizer = optimizer) -> None:
            learner.loss(batch, random).backward()
            optimizer.step(1)

        tokens = sum(learner.lengths[number] for batch in batches[1:] for number in batch)
        ours = _seconds(our_step, batches)
        plain = _seconds(_plain_step(config, learner.lengths, pad_to=0), batches)
        size = f"{config.layers} x {config.hidden}"
        yield f"{size}: plain {tokens / plain:.0f}, ours {tokens / ours:.0f} tokens/s: {plain / ours:.2f}x"
        if config.layers == MINI.layers:
            padded = _seconds(_plain_step(config, learner.lengths, pad_to=512), batches[:2])
            yield f"padded to 512, one step takes {padded:.1f} s, so our epoch is {padded * count / ours:.0f}x faster"


def _seconds(step: Step, batches: Sequence[list[int]]) -> float:
    """The first batch only warms up."""
    step(batches[0])
    started = time.perf_counter()
    for batch in batches[1:]:
        step(batch)
    return time.perf_counter() - started


def _plain_step(config: EncoderConfig, lengths: Sequence[int], pad_to: int) -> Step:
    from uie.models.runtime import paddle, paddlenlp

    network = paddlenlp.transformers.UIE(paddlenlp.transformers.ErnieConfig(**config.to_json()))
    network.ernie.embeddings.word_embeddings.weight.stop_gradient = True  # as in ours
    optimizer = paddle.optimizer.AdamW(
        1e-5, parameters=network.parameters(), grad_clip=paddle.nn.ClipGradByGlobalNorm(1)
    )

    def step(batch: list[int]) -> None:
        own = np.array([lengths[number] for number in batch])
        is_token = np.arange(max(own.max(), pad_to)) < own[:, None]
        pointers = network(
            paddle.to_tensor(is_token * np.random.default_rng(0).integers(1, config.vocab, is_token.shape))
        )
        paddle.add_n(
            [paddle.nn.functional.binary_cross_entropy(it, paddle.zeros_like(it)) for it in pointers]
        ).backward()
        optimizer.step()
        optimizer.clear_grad()

    return step
