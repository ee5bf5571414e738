from hypothesis import given
from hypothesis import strategies as st

from tests.tiny import TOKENS
from uie.core.prompts import build_prompt
from uie.core.rows import Row, RowLayout
from uie.core.schema import Node
from uie.core.tokens import WordPieceTokenizer
from uie.core.windows import OVERLAP, Windowing, cut

TOKENIZER = WordPieceTokenizer({token: number for number, token in enumerate(TOKENS)}, lowercase=True)


@given(st.integers(0, 9), st.integers(1, 3000), st.integers(4, 520))
def test_every_token_is_owned_once_and_away_from_inner_edges(start, length, room):
    tokens = range(start, start + length)
    windows = cut(tokens, room)
    assert [token for window in windows for token in window.own] == list(tokens)
    margin = min(OVERLAP, room // 4) // 2
    for read, own in windows:
        assert len(read) <= room
        assert own.start - read.start >= margin or read.start == own.start == tokens.start
        assert read.stop - own.stop >= margin or read.stop == own.stop == tokens.stop
    assert sum(len(window.read) for window in windows) <= 1.5 * length + 4


def test_sentences_end_where_a_reader_would_end_them():
    sentences = ["他说：“好。”", "去吗？！", "Dr. Ann met Lt. J. Bob, i.e. Cy, at 3.5 km.", "Yes", "Cy (who?) left"]
    tokens = TOKENIZER.encode("{}{}{} {}\n\n{}".format(*sentences))
    passages = Windowing(512, split_sentence=True).passages(tokens, 500)
    assert [tokens.span(window.own[0], window.own[-1], "", 1).text for (window,) in passages] == sentences


@given(st.integers(1, 80), st.integers(0, 90), st.integers(1, 90), st.integers(24, 64), st.sampled_from(["ch", "en"]))
def test_rows_fit_and_hold_every_option_however_long_the_prompt(count, parent, length, max_seq_len, language):
    options = [f"o{number}" for number in range(count)]
    layout, tokens = RowLayout(TOKENIZER, Windowing(max_seq_len)), TOKENIZER.encode("ann " * length)
    for label, wanted in ((f"city[{','.join(options)}]", options), ("city", [])):
        plan = layout.plan(build_prompt(Node.parse(label), "bob " * parent, language), tokens, None)
        assert all(Row(head, window.of(tokens.ids)).length <= max_seq_len for head, window in plan.rows())
        assert all(TOKENS.index("city") in head.ids for head in plan.heads)
        spelt = [
            (name, "".join(TOKENS[number].removeprefix("##") for number in head.ids[first : last + 1]))
            for head in plan.heads
            for name, (first, last) in head.options.items()
        ]
        assert spelt == [(name, name) for name in wanted]
