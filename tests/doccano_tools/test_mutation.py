"""Files with a few bytes changed are refused with one error, or give documents that convert without loss."""

import random
from pathlib import Path

import pytest

from doccano_tools.formats.document_file import document_lines
from doccano_tools.inference import infer_schema
from doccano_tools.labelled import load_labelled
from doccano_tools.sampling import ALL_NEGATIVES, build_samples
from uie.core.errors import DataError

FIXTURES = Path(__file__).parents[1] / "fixtures"
DOCUMENTS = (FIXTURES / "converted_v1" / "train.jsonl").read_bytes()
FILES = {
    "documents": DOCUMENTS,
    "predictions": (FIXTURES / "doccano_predicted_v1" / "relations.jsonl").read_bytes(),
    "zip": {"a.jsonl": DOCUMENTS, "b.csv": "text,label\nTea,a\n"},
    "csv": 'id,text,label\n1,"Cold, wet",a#b\n2,Tea,a\n',
    "span csv": "text,label,start_offset,end_offset\nIda left,p,0,3\n",
    "conll": "Ida B-PER\nleft O\nOslo S-LOC\n\nBo B-PER\n",
    "fasttext": "__label__a Cold, wet\n__label__b Dry\n",
    "class lines": "Cold, wet\ta\nDry\tb\n",
}
PIECES = [*(piece.encode() for piece in '"\\,\t\n\r[]{}#- 019\0、😀\ufeff\u2028'), b"\xff", b""]


@pytest.mark.parametrize("name", FILES)
def test_a_changed_file_is_refused_or_converts_whole(save, read, name):
    chance, sound, outcomes = random.Random(name), save(FILES[name]).read_bytes(), set()
    for _ in range(120):
        at = chance.randrange(len(sound))
        try:
            documents = load_labelled(save(sound[:at] + chance.choice(PIECES) + sound[at + 1 :])).documents
        except DataError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert read("".join(document_lines(documents))).documents == documents
        samples = build_samples(documents, infer_schema(documents, "en"), "en", ALL_NEGATIVES)
        answers = {answer for one in samples for answer in (*one.options, *(span.text for span in one.spans))}
        assert answers == {
            answer
            for one in documents
            for answer in (*(choice.option for choice in one.choices), *(span.text for span in one.distinct_spans()))
        }
    assert outcomes == {"read", "refused"}
