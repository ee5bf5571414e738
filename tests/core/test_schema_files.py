import json
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uie.core.document import Span
from uie.core.errors import SchemaError
from uie.core.schema import Schema, class_question, escape

names = st.text("ab [],，、［］\\字", min_size=1, max_size=6).filter(lambda name: name == name.strip())


@pytest.fixture
def load(tmp_path):
    def load(content, name="schema.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Schema.load(str(tmp_path / name))

    return load


@pytest.mark.parametrize(
    ("argument", "labels"),
    [
        ("person", ["person"]),
        ("时间，地点, 情感[正向，负向],", ["时间", "地点", "情感[正向，负向]"]),
        ("时间、情感［好、坏］", ["时间", "情感［好、坏］"]),
        (r"a\,b, and/or, Node.js", [r"a\,b", "and/or", "Node.js"]),
        ("format[json,a/b.txt]", ["format[json,a/b.txt]"]),
        (",".join(f"label {number}" for number in range(900)), [f"label {number}" for number in range(900)]),
    ],
    ids=range(6),
)
def test_labels_may_be_listed_with_commas(argument, labels):
    assert Schema.load(argument).to_json() == labels


@given(st.lists(names, min_size=1, max_size=3, unique=True), st.lists(names, min_size=2, max_size=3, unique=True))
def test_a_comma_list_means_what_its_json_does(labels, options):
    written = [*map(escape, labels), class_question("kind", options, "en")]
    assert Schema.load(", ".join(written)) == Schema.parse(written)


@pytest.mark.parametrize(
    "name",
    [
        "shema.yaml",
        "schema.ymal",
        "schema,yaml",
        "schemayaml",
        "data",
        "schema",
        "conf/rules",
        r"conf\rules",
        "a.json,b",
    ],
)
def test_a_mistyped_file_name_is_not_a_label(load, tmp_path, monkeypatch, name):
    load("- a")
    (tmp_path / "data").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SchemaError, match="Cannot read the schema file"):
        Schema.load(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_keeps_every_label_as_it_was_typed(load, encoding):
    written = "no: &shared [on, 2024, 1.10, null]\r\n时间:\r\nno:\r\n  - tone[yes, no]\r\n010: *shared\r\nx: ~\r\n"
    shared = ["on", "2024", "1.10", "null"]
    assert load(written.encode(encoding)).to_json() == [
        {"no": [*shared, "tone[yes, no]"]},
        "时间",
        {"010": shared},
        "x",
    ]


def bomb(first, level):
    return "\n".join([f"a0: &a0 {first}", *(f"a{n}: &a{n} " + level.replace("@", f"*a{n - 1}") for n in range(1, 40))])


BAD = [
    (bomb("[x]", "{p: @, q: @, r: @}"), "limit"),
    (bomb("[x]", "[@, @, @]"), "list inside a list"),
    ("a: &a {b: *a}", "holds itself"),
    ("[" * 1000, "nested too deeply"),
    ("#" * (3 << 20), "limit of 2 MB"),
    ("", "empty"),
    ("person\ncity", "line 1.*as one value"),
    ("a: b, c", "as one value"),
    ("a: {$words: x}\nb:\n  $words: y, z", "line 3.*as one value"),
    ("a: !b", "tag"),
    ("- a\n- [b[c]]", "Line 2 is not valid YAML"),
    ("时间".encode("gbk"), "UTF-8"),
    ("a: {$pattern: x}", r"Did you mean '\$patterns'"),
    ("$words: [x]", "under a label"),
    ("a: {$patterns: '(x'}", "Under 'a'.*not a regular expression"),
    ('a: {$patterns: "\\bx"}', "control character"),
    ("a: {$patterns: '((a{999}){999}){999}'}", "repeats"),
    ("a: {$patterns: '(?x)(a{9 99}) {999}'}", "repeats"),
    (f"a: {{$patterns: '{'(?:' * 40}a{')+' * 40}'}}", "repeats"),
    ("a: {$patterns: [[0-9]]}", "in quotes"),
    ("a: {$words: []}", "no value"),
    ("a: {$words_file: absent.txt}", "Cannot read the word list"),
    ("a: {$words_file: ~no-such-user/a.txt}", "Cannot read the word list"),
    ('a: {$words_file: "a\\0"}', "no file can have that name"),
    ('"\\U99999999"', "out of range"),
    (f"a: {{$patterns: '{'[' * 50_000}'}}", "not a regular expression"),
    (f"a: {{$patterns: '{'()' * 100_001}'}}", "200,000 steps"),
    (f"a: &a [{'x,' * 400}]\nb:\n" + "- $patterns: *a\n" * 400, "100,000 entries"),
    ("a: {$threshold: 70}", "from 0 to 1"),
    ("a: {$threshold: 0.1, $threshold: 0.2}", "one value"),
    ("a: {$words: x, $threshold: 0.2}", "not asked"),
    ("a: {$model: false}", "nothing to match"),
    ("a: {$words: x, $model: maybe}", "true or false"),
    ("a: {$words: x, $reach: 3}", "no parent"),
    ("a: {$words: x}\na: {$words: y}", "different rules"),
    ("'a[x,y]': {$words: x}", "is a class"),
]


@pytest.mark.parametrize(("written", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_bad_file_is_refused_with_its_name_and_cause(load, written, cause):
    with pytest.raises(SchemaError, match=f"schema.yaml.*{cause}"):
        load(written)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("北京".encode("gbk"), "UTF-8"), ("ab".encode("utf-16-le"), "UTF-8"), (b"a\nb\t7\n", "line 2"), (b"\n", "empty")],
)
def test_a_bad_word_list_is_refused(load, tmp_path, content, cause):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(SchemaError, match=cause):
        load("a: {$words_file: words.txt}")


@pytest.mark.parametrize("rule", [{"$patterns": "x"}, {"$words_file": "words.txt"}, {"$threshold": 0.1}])
def test_only_a_file_can_hold_rules(load, tmp_path, monkeypatch, rule):
    (tmp_path / "words.txt").write_text("x")
    monkeypatch.chdir(tmp_path)
    assert load(json.dumps({"a": rule}), "schema.json").has_rules
    for read, value in [(Schema.parse, {"a": rule}), (Schema.load, json.dumps({"a": rule}))]:
        with pytest.raises(SchemaError, match="only a schema file"):
            read(value)
    assert Schema.parse("schema.json").to_json() == ["schema.json"]
    with pytest.raises(SchemaError, match="where a label belongs"):
        Schema.parse(tmp_path / "schema.json")


def test_a_schema_with_rules_is_a_value(load, tmp_path):
    (tmp_path / "words.txt").write_text("oslo\r\n\r\n new  york \r\n", encoding="utf-8-sig")
    schema = load("city:\n  $words_file: words.txt\n  mayor:")
    same = load('{"city": ["mayor", {"$words": "new york", "$words": ["oslo"]}]}', "schema.json")
    for other in (same, pickle.loads(pickle.dumps(schema))):
        assert (other, hash(other), repr(other)) == (schema, hash(schema), repr(schema))
    assert (schema.to_json(), schema.word_files()) == ([{"city": ["mayor"]}], [tmp_path / "words.txt"])
    (tmp_path / "words.txt").write_text("oslo\nrome")
    changed = Schema.load(tmp_path / "schema.yaml")
    assert changed != schema
    assert repr(changed) != repr(schema)


def test_the_repr_that_stored_runs_hash_is_unchanged():
    assert repr(Span(0, 1, "a")) == "Span(start=0, end=1, text='a', label='', probability=1.0)"


def test_a_word_list_may_come_from_a_spreadsheet_or_from_joined_files(load, tmp_path):
    (tmp_path / "words.txt").write_bytes('"Li, Wu"\r\n\ufeffoslo\r"The ""Q"""\n"ok"\n'.encode("utf-8-sig"))
    assert load("a: {$words_file: words.txt}").roots[0].rule.words.split("\n") == ['"ok"', "Li, Wu", 'The "Q"', "oslo"]


@pytest.mark.parametrize("name", ["schema.json", "schema.yaml"])
def test_a_changed_file_is_refused_or_gives_a_schema_that_can_be_stored(load, name):
    sound = json.dumps({"a": {"$words": ["x"], "b": {"$patterns": r"(\d){2}", "$reach": 3}}, "c[d,e]": None})
    pieces = [*"\"'\\[]{}(),:&*!$#\n\0、", "\\ud83d", "\\U99999999", ""]
    chance, stored = random.Random(name), []
    for _ in range(300):
        at = chance.randrange(len(sound))
        try:
            schema = load(sound[:at] + chance.choice(pieces) + sound[at + chance.randrange(2) :], name)
        except SchemaError:
            continue
        stored.append(json.dumps(schema.to_json(), ensure_ascii=False).encode())
        assert load(stored[-1], "stored.json") == schema.without_rules()
    assert 0 < len(stored) < 300
