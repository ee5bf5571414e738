import pytest
from hypothesis import given
from hypothesis import strategies as st

from uie.core import schema_parsing as limits
from uie.core.document import Document, Span
from uie.core.errors import DataError, SchemaError
from uie.core.prompts import build_prompt
from uie.core.schema import Node, Schema, class_question, escape

names = st.text("ab [],，、［］\\字", min_size=1, max_size=6).filter(lambda name: name == name.strip())


def test_every_spelling_of_a_schema_gives_the_same_tree():
    tree = [{"a": [{"b": ["c"]}]}, "d"]
    for spelling in ({"a": {"b": "c"}, "d": None}, ({"a": {"b": ("c",)}}, "d"), ["a", "d", {"a": {"b": "c"}}, "d"]):
        assert Schema.parse(spelling).to_json() == tree


@given(names, st.lists(names, min_size=1, max_size=4, unique=True), names, st.sampled_from(["ch", "en"]))
def test_any_label_and_options_survive_a_schema_and_a_prompt(label, options, parent, language):
    assert Node.parse(escape(label)).label == label
    assert not Node.parse(escape(label)).options
    node = Schema.parse(class_question(label, options, language)).roots[0]
    assert (node.label, list(node.option_names)) == (label, options)
    for about in (None, parent):
        prompt = build_prompt(node, about, language)
        assert [prompt.text[start:end] for _, start, end in prompt.options] == options


@pytest.mark.parametrize(
    ("label", "language", "expected"),
    [
        ("关系", "ch", "food的关系"),
        ("情感倾向[正向，负向]", "ch", "food的情感倾向[正向，负向]"),
        ("price", "en", "price of food"),
        ("Sentiment[negative, positive]", "en", "Sentiment of food [negative, positive]"),
    ],
)
def test_prompts_are_worded_as_the_official_models_expect(label, language, expected):
    assert build_prompt(Node.parse(label), "food", language).text == expected


def endless():
    schema = {}
    schema["a"] = schema
    return schema


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ([], "empty"),
        ([" "], "non-empty string"),
        (["a", 7], "holds 7"),
        ({"a": [["b"]]}, "list inside a list"),
        ("a[]", "no options"),
        ("tone[good,bad", "no options"),
        ("size[S [eu],M [eu]]", "backslash"),
        ("a[x,x]", "twice"),
        ({"a[x,y]": "b"}, "is a class"),
        (endless(), f"limit of {limits.MAX_DEPTH}"),
        ([str(number) for number in range(limits.MAX_LABELS + 1)], "limit of 2,000 labels"),
        (f"a[{','.join(map(str, range(limits.MAX_OPTIONS + 1)))}]", "limit of 10,000 options"),
        ("a\udcff", "broken character"),
        ("a" * 201, "limit of 200 characters"),
    ],
    ids=lambda value: ascii(value[:20]) if isinstance(value, str) else None,
)
def test_a_bad_schema_is_refused_with_its_cause(schema, cause):
    with pytest.raises(SchemaError, match=cause):
        Schema.parse(schema)


def test_a_schema_argument_is_inline_json_or_a_file(tmp_path):
    path = tmp_path / "schema.json"
    path.write_text('["时间"]\r\n', encoding="utf-8-sig")
    assert Schema.load(str(path)) == Schema.load(' ["时间"]') == Schema.parse("时间")
    with pytest.raises(SchemaError, match="Cannot read the schema file"):
        Schema.load(str(tmp_path / "absent.json"))
    with pytest.raises(SchemaError, match="not JSON"):
        Schema.load("['时间']")


def test_no_label_is_lost_to_the_way_it_was_typed():
    assert Schema.load('{"a": "b", "c": null, "a": ["d"]}').to_json() == [{"a": ["b", "d"]}, "c"]
    node = Node.parse("cafe\u0301[正向、e\u0301]")
    assert (node.wording, node.label, node.option_names) == (node.source, "caf\xe9", ("正向", "\xe9"))


def test_a_span_must_be_where_it_says():
    with pytest.raises(DataError):
        Span.of("abc", 1, 9)
    with pytest.raises(DataError):
        Document("abc", (Span(0, 1, "b"),))


def test_a_lone_option_may_hold_an_enumeration_comma():
    assert Schema.parse(class_question("类", ["甲、乙"], "ch")).roots[0].option_names == ("甲、乙",)
