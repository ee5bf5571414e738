"""The shape of the tagger's encoder: a character CNN under a word CNN and a BiLSTM."""

from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

from uie.checkpoints.fields import one_of, whole
from uie.checkpoints.shapes import Shapes, lstm_shapes, with_biases
from uie.core.names import TAGGER_HEADS
from uie.core.stretches import CASES, CHARACTERS, count_pair_rows

MODEL_TYPE = "uie_tagger"
KERNEL = 3  # the characters, or the words, that a convolution sees at once
WORD_TABLE = "encoder.words.weight"


@dataclass(frozen=True)
class TaggerConfig:
    vocab: int
    head: str  # one of TAGGER_HEADS
    word_width: int = 128
    pair_width: int = 32
    character_width: int = 16
    spelling_width: int = 32
    width: int = 128  # of the word CNN, of each direction of the BiLSTM, and of the pointer heads

    layers: ClassVar[int] = 0  # of a transformer
    multilingual: ClassVar[bool] = False
    max_tokens: ClassVar[int] = 4096  # it has no positions, so this only bounds a row's memory

    @property
    def hidden(self) -> int:
        return 2 * self.width

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> "TaggerConfig":
        sizes = {field.name: whole(stored, field.name) for field in fields(cls) if field.name != "head"}
        return cls(head=one_of(stored, "head", TAGGER_HEADS), **sizes)

    def to_json(self) -> dict[str, Any]:
        return {"model_type": MODEL_TYPE, **asdict(self)}

    def tensor_shapes(self) -> Shapes:
        tables = {
            WORD_TABLE: (self.vocab, self.word_width),
            "encoder.pairs.weight": (count_pair_rows(self.vocab), self.pair_width),
            "encoder.cases.weight": (CASES, self.width),
            "encoder.characters.weight": (CHARACTERS, self.character_width),
        }
        layers = {
            "encoder.character_cnn": (KERNEL * self.character_width, self.spelling_width),
            "encoder.token": (self.word_width + self.pair_width + self.spelling_width, self.width),
            "encoder.word_cnn": (KERNEL * self.width, self.width),
        }
        return tables | with_biases(layers) | lstm_shapes("encoder.lstm", self.width)
