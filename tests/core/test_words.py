"""The tagger's tokens and their spellings."""

from hypothesis import given
from hypothesis import strategies as st

from uie.core.stretches import SPELLING, Stretch, text_inputs
from uie.core.tokens import SPECIAL_TOKENS, WordTokenizer, split_words

WORDS = [*SPECIAL_TOKENS.values(), "café", "北", "京", "12", "kg", ","]
TOKENIZER = WordTokenizer({word: number for number, word in enumerate(WORDS)})


def test_chinese_runs_on_characters_and_other_scripts_on_words():
    text = "CAFE\u0301 北京１２kg，\u200b😀 new"
    tokens = TOKENIZER.encode(text)
    assert [WORDS[number] for number in tokens.ids] == ["café", "北", "京", "12", "kg", ",", "[UNK]", "[UNK]"]
    assert " ".join(tokens.span(it, it, "", 1).text for it in range(8)) == "CAFE\u0301 北 京 １２ kg ， 😀 new"


@given(st.text(st.characters(), max_size=40))
def test_tokens_lie_in_order_and_are_the_words_that_a_vocabulary_is_made_of(text):
    words = split_words(text)
    vocabulary = {word: number for number, word in enumerate(dict.fromkeys([*SPECIAL_TOKENS.values(), *words]))}
    tokens = WordTokenizer(vocabulary).encode(text)
    assert tokens.ids.tolist() == [vocabulary[word] for word in words]
    assert (tokens.starts < tokens.ends).all()
    assert (tokens.ends[:-1] <= tokens.starts[1:]).all()
    assert [split_words(text[start:end]) for start, end in zip(tokens.starts, tokens.ends, strict=True)] == [
        [word] for word in words
    ]


def test_a_spelling_keeps_both_ends_of_a_long_word():
    tokens = TOKENIZER.encode("x 北 Ab abcdefghijklmnopqrstuvwxyz")
    _, inputs = text_inputs([Stretch(tokens, range(1, 3)), Stretch(tokens, range(3, 4))], TOKENIZER)
    spelt = ["".join(chr(code - 1) for code in row if code) for row in inputs["spellings"][inputs["spelt"]]]
    assert spelt == ["", "", "Ab", "", "", "abcdefgtuvwxyz", ""]
    assert len(spelt[5]) == SPELLING
    assert (inputs["before"].tolist(), inputs["after"].tolist()) == ([0, 0, 1, 3, 4, 4, 6], [0, 2, 3, 3, 4, 6, 6])


def test_the_mark_that_ends_an_emoji_does_not_join_the_next_word():
    assert split_words("❤\ufe0fAnn 1\ufe0f\u20e3Bob サーバーAWS") == ["❤\ufe0f", "ann", "1", "bob", *"サーバー", "aws"]
