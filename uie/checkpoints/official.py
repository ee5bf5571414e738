"""Where the official models are published, with their checksums."""

from typing import NamedTuple

from uie.checkpoints.vocabulary import PIECES, TOKENIZER_CONFIG, VOCABULARY
from uie.checkpoints.weights import PADDLE_WEIGHTS
from uie.core.prompts import Language

BAIDU = "https://bj.bcebos.com/paddlenlp/taskflow/information_extraction"
ALIASES = {"uie-tiny": "uie-medium"}


def is_official(name: str) -> bool:
    return ALIASES.get(name, name) in MODELS


def language_of(model: object) -> Language:
    """The language of a model's prompts, where neither the user nor the model says."""
    return "en" if model in ("uie-base-en", "PaddlePaddle/uie-base-en") else "ch"


class Pin(NamedTuple):
    """A commit of PaddlePaddle/<name> on Hugging Face, and the SHA-256 of its weights."""

    revision: str
    sha256: str


class BaiduFile(NamedTuple):
    folder: str
    md5: str


HUB = {
    "uie-base": Pin(
        "0f5f2ccea4b0b9041dbfb75ff147346eb51e2356", "ee959089c38c0fdd9c48ccd6109b61bafd7c76e08184a9713750abaac926714f"
    ),
    "uie-medium": Pin(
        "5684724b9bc670da8cb825c7bfec3c962b07c173", "0b90ae86450363dcb685ff21159a01fc43bdc49bf9c7589a79cbac0dd72bee04"
    ),
    "uie-nano": Pin(
        "723e7ba77f4ca2ca6cfd82bb3754b84648100fb0", "8823e0c0615208ba3f01e85dd36185ed0d8b33d17d85972811a26042a7aaab23"
    ),
    "uie-base-en": Pin(
        "fe488696d5af9d6cf404be2f25547c48c3a4157a", "5e29fa19e56f251e57ae3acf51c1d73d4664ff0a9a4b4bf582e925b61cfcf38e"
    ),
    "uie-m-base": Pin("38a404f", "496a4ba1f3141af196f2e1ae9e5d8b92cfc70dd18aac35d0793e728a89b19646"),
}

_WORDPIECE_MD5 = {"uie_base": "1c1c1f4fd93c5bed3b4eebec4de976a8", "uie_base_en": "64800d5d8528ce344256daf115d4965e"}


def _files(weights: str, weights_md5: str, config: str, config_md5: str) -> dict[str, BaiduFile]:
    files = {PADDLE_WEIGHTS: BaiduFile(weights, weights_md5), "config.json": BaiduFile(config, config_md5)}
    if config.startswith("uie_m_"):
        return files | {
            VOCABULARY: BaiduFile(config, "e6e1091c984592e72c4460e8eb25045e"),
            PIECES: BaiduFile(config, "bf25eb5120ad92ef5c7d8596b5dc4046"),
            TOKENIZER_CONFIG: BaiduFile(config, "f144bd065ea90cc26eaa91197124bdcc"),
        }
    tokenizer = config if config in _WORDPIECE_MD5 else "uie_base"  # the Chinese models share one
    return files | {
        VOCABULARY: BaiduFile(tokenizer, _WORDPIECE_MD5[tokenizer]),
        TOKENIZER_CONFIG: BaiduFile(tokenizer, "59acb0ce78e79180a2491dfd8382b28c"),
    }


_BASE_CONFIG = ("uie_base", "ad8b5442c758fb2dc18ea53b61e867f7")
MODELS = {
    "uie-base": _files("uie_base_v1.1", "47b93cf6a85688791699548210048085", *_BASE_CONFIG),
    "uie-medium": _files(
        "uie_medium_v1.1", "c34475665eb05e25f3c9cd9b020b331a", "uie_medium", "7fb22b3e07c5af76371c25ab814f06b8"
    ),
    "uie-mini": _files(
        "uie_mini_v1.1", "9a0805762c41b104d590c15fbe9b19fd", "uie_mini", "8ddebbf64c3f32a49e6f9e1c220e7322"
    ),
    "uie-micro": _files(
        "uie_micro_v1.1", "da67287bca2906864929e16493f748e4", "uie_micro", "544ddc65c758536cd3ba122f55b8709c"
    ),
    "uie-nano": _files(
        "uie_nano_v1.1", "48db5206232e89ef16b66467562d90e5", "uie_nano", "e0e0a2c0d9651ed1a8492be5507590a9"
    ),
    "uie-medical-base": _files("uie_medical_base_v0.2", "7582d3b01f6faf00b7000111ea853796", *_BASE_CONFIG),
    "uie-base-en": _files(
        "uie_base_en_v1.2", "8c5d5c8faa76681a0aad58f982cd6141", "uie_base_en", "257b80ea8b7889fd8b83a9ace7a8a220"
    ),
    "uie-m-base": _files(
        "uie_m_base_v1.1", "eb00c06bd7144e76343d750f5bf36ff6", "uie_m_base", "f03de3ce1b83c13e7bee18e6f323d33f"
    ),
    "uie-m-large": _files(
        "uie_m_large_v1.1", "9db83a67f34a9c2483dbe57d2510b4c2", "uie_m_large", "8f540de05de57ecc66336b41f3a7ffdb"
    ),
}
