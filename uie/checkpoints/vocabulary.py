"""A checkpoint's tokenizer files."""

from dataclasses import dataclass
from pathlib import Path

from uie.checkpoints.config import Config
from uie.checkpoints.fields import blaming, typed
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.errors import ModelError
from uie.core.files import read_json_object, write_json
from uie.core.tokens import SPECIAL_TOKENS, SentencePieceTokenizer, Tokenizer, WordPieceTokenizer, WordTokenizer

VOCABULARY = "vocab.txt"
PIECES = "sentencepiece.bpe.model"
TOKENIZER_CONFIG = "tokenizer_config.json"
_MOST_EMPTY_TOKENS = 10  # a published vocabulary may have a few


@dataclass(frozen=True)
class Vocabulary:
    folder: Path
    ids: dict[str, int]
    lowercase: bool
    multilingual: bool
    whole_words: bool = False  # a tagger's

    @classmethod
    def read(cls, folder: Path, config: Config) -> "Vocabulary":
        for name in (VOCABULARY, PIECES) if config.multilingual else (VOCABULARY,):
            if not (folder / name).is_file():
                raise ModelError(f"{folder} has no {name}. Copy it from the model that this one was trained from.")
        path = folder / VOCABULARY
        try:
            lines = path.read_text(encoding="utf-8-sig").rstrip("\n ").split("\n")
        except UnicodeError as error:
            raise ModelError(f"{path} is not UTF-8: {error}. Copy or download the model again.") from None
        ids = {token: number for number, token in enumerate(lines)}
        if not lines[0] or lines.count("") > _MOST_EMPTY_TOKENS:
            raise ModelError(
                f"{path} is empty or has blank lines, which would shift the tokens' numbers. "
                "Copy or download the model again."
            )
        if missing := [token for token in ("[CLS]", "[SEP]", "[UNK]") if token not in ids]:
            raise ModelError(f"{path} lacks the token {missing[0]}, so it is not a BERT or ERNIE vocabulary.")
        if len(lines) > config.vocab:
            raise ModelError(f"{path} has {len(lines)} tokens, and the model only {config.vocab}. It is another's.")
        if isinstance(config, TaggerConfig) and len(ids) != config.vocab:
            raise ModelError(f"{path} has {len(ids)} words, and the tagger {config.vocab}. Restore it from a copy.")
        path = folder / TOKENIZER_CONFIG
        stored = {"do_lower_case": not config.multilingual} | (read_json_object(path) if path.is_file() else {})
        with blaming(path, "Copy or download the model again."):
            lowercase = typed(stored, "do_lower_case", bool)
        return cls(folder, ids, lowercase, config.multilingual, isinstance(config, TaggerConfig))

    def tokenizer(self) -> Tokenizer:
        if self.whole_words:
            return WordTokenizer(self.ids)
        if not self.multilingual:
            return WordPieceTokenizer(self.ids, self.lowercase)
        try:
            return SentencePieceTokenizer(self.ids, (self.folder / PIECES).read_bytes())
        except RuntimeError:
            raise ModelError(f"{self.folder / PIECES} is damaged. Copy or download the model again.") from None

    def write(self, folder: Path) -> None:
        """Write every file that Taskflow looks for, since it downloads any that is missing."""
        for name in (VOCABULARY, PIECES) if self.multilingual else (VOCABULARY,):
            (folder / name).write_bytes((self.folder / name).read_bytes())
        if self.whole_words:  # Taskflow cannot load a tagger
            return
        special = {f"{role}_token": token for role, token in SPECIAL_TOKENS.items()}
        kind = "ErnieMTokenizer" if self.multilingual else "ErnieTokenizer"
        write_json(folder / "special_tokens_map.json", special)
        write_json(folder / TOKENIZER_CONFIG, special | {"do_lower_case": self.lowercase, "tokenizer_class": kind})
