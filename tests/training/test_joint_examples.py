from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from uie.checkpoints.checkpoint import Checkpoint
from uie.core.document import Document, Span
from uie.core.schema import Schema
from uie.core.stretches import Stretch, text_inputs
from uie.core.tokens import WordPieceTokenizer
from uie.core.windows import cut
from uie.training.joint import JointLearner
from uie.training.joint_examples import Answers, Mention, windowed

TOKENIZER = WordPieceTokenizer({token: number for number, token in enumerate(tiny.TOKENS)}, lowercase=True)
mentions = st.builds(lambda first, more: Mention("a", first, first + more), st.integers(0, 49), st.integers(0, 10))


def test_case_survives_a_lower_casing_tokenizer():
    tokens = TOKENIZER.encode("ann Ann 😀 ANN A")
    packing, inputs = text_inputs([Stretch(tokens, range(2)), Stretch(tokens, range(2, 5))], TOKENIZER)
    ids, cases = (inputs[name][packing.inner].tolist() for name in ("ids", "cases"))
    assert ids[0] == ids[1] == ids[3]
    assert cases == [0, 1, 0, 3, 1]


@given(
    st.dictionaries(st.none() | mentions, st.dictionaries(mentions, st.floats(0, 1), max_size=5).map(Answers)),
    st.integers(8, 70),
)
def test_a_window_has_its_whole_parents_and_every_answer_that_touches_it(gold, room):
    tokens = TOKENIZER.encode(" ".join(tiny.WORDS * 3))
    for (read, _), example in zip(cut(range(60), room), windowed(tokens, gold, room), strict=True):
        shift = 1 - read.start
        assert example.stretch == (tokens, read)
        assert example.gold == {
            parent and parent.shifted(shift): Answers(
                {
                    span.shifted(shift): share
                    for span, share in answers.spans.items()
                    if span.first < read.stop and span.last >= read.start
                }
            )
            for parent, answers in gold.items()
            if parent is None or (parent.first in read and parent.last in read)
        }


@pytest.mark.parametrize(
    ("schema", "parent_layers", "is_new"),
    [
        (["city", {"person": "works for"}], None, False),
        (["city", "company"], None, True),
        (["city", {"person": "lives in"}], None, True),
        (["city", {"person": "mood[good,bad,other]"}], None, True),
        (["city", {"person": "works for"}], 0, True),
    ],
)
def test_heads_count_as_new_when_any_part_is_so_that_it_gets_a_rate_to_learn_at(schema, parent_layers, is_new):
    start = Checkpoint.open(tiny.ROOT / "tests" / "fixtures" / "joint_v1").load()
    settings = replace(start.settings, schema=Schema.parse(schema))
    documents = [Document("in oslo", (Span(3, 7, "oslo", "city"),))]
    assert JointLearner(start, settings, documents, parent_layers).new_heads == is_new
