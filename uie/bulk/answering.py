"""From a parcel of records to their lines of output. This is all that a worker does."""

from collections.abc import Iterator
from typing import NamedTuple

import xxhash

from uie.bulk.formats import FORMATS
from uie.bulk.parcels import Parcel
from uie.bulk.records import BadRecord, GoodRecord
from uie.bulk.selection import ranked
from uie.bulk.uncertainty import FLOOR, uncertainty
from uie.core.errors import ModelError, UIEError
from uie.prediction.api import UIE
from uie.prediction.walk import Extraction


class Answer(NamedTuple):
    line: bytes  # empty where the output has no place for the record
    problem: str | None = None


class Answerer:
    def __init__(self, model: UIE, format_name: str, text_column: str, ranks: bool) -> None:
        model.extractions([])  # refuses a model with no schema
        self._model, self._format, self._text_column, self._ranks = model, FORMATS[format_name], text_column, ranks

    def answer(self, parcel: Parcel) -> Iterator[Answer]:
        """Records that are done are read again, so that the others are in the same batches as before."""
        found = self._extractions([record.text for record in parcel.records if isinstance(record, GoodRecord)])
        for number, record in enumerate(parcel.records):
            outcome = next(found) if isinstance(record, GoodRecord) else record.reason
            if number < parcel.done:
                continue
            if isinstance(outcome, str):
                bad = BadRecord(record.place, outcome, record.fields)
                yield Answer(b"" if self._ranks else self._format.bad_line(bad), f"{record.place}: {outcome}")
            else:
                line = self._format.line(record, outcome, self._text_column)
                if self._ranks:
                    score = uncertainty(outcome, self._model.threshold)
                    line = ranked(score, xxhash.xxh3_128_hexdigest(outcome.text.encode(errors="surrogatepass")), line)
                yield Answer(line)

    def _extractions(self, texts: list[str]) -> Iterator[Extraction | str]:
        """A string says why the model refused a text, as it does when a rule runs out of time."""
        given = 0
        try:
            for extraction in self._model.extractions(texts, floor=FLOOR if self._ranks else 1.0):
                given += 1
                yield extraction
        except ModelError:
            raise
        except UIEError as error:
            if len(texts) == 1:
                yield str(error)
            else:
                for text in texts[given:]:
                    yield from self._extractions([text])
