"""The flags of the commands that run a model on new texts."""

import argparse
from typing import Any

from uie.core.names import DECODINGS, DEFAULT_MODEL, PRECISIONS, SOURCES
from uie.core.prompts import LANGUAGES
from uie.core.schema import Schema

_KEYWORDS = (
    "schema_lang",
    "position_prob",
    "decoding",
    "max_seq_len",
    "batch_size",
    "split_sentence",
    "reach",
    "precision",
    "device",
    "num_threads",
    "source",
)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add("--model", help=f"a model's name or folder (default: {DEFAULT_MODEL})")
    add("--schema", help="inline JSON, a JSON or YAML file, or labels with commas between (default: the model's)")
    add("--schema_lang", choices=LANGUAGES, help="the language of prompts (default: the model's)")
    add("--position_prob", type=float, help="one threshold for every label (default: the model's own, or 0.5)")
    add("--decoding", choices=DECODINGS, help="default: whichever did better on the model's dev set")
    add("--max_seq_len", type=int, help="the tokens in a window (default: as the model was trained)")
    add("--batch_size", type=int, help="the most rows in a batch")
    add("--split_sentence", action="store_true", help="read each sentence alone")
    add("--reach", type=int, help="in a long text, the tokens on each side of a parent that its children read")
    add("--precision", choices=PRECISIONS, help="default: fp32, or an export's own")
    add("--device", help="cpu, gpu or gpu:N (default: a GPU when there is one)")
    add("--num_threads", type=int, help="default: the cores that the process may use")
    add("--source", choices=SOURCES, help="where to download an official model from")


def model_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """For `UIE(**keywords)`, in this process or another."""
    schema = None if arguments.schema is None else Schema.load(arguments.schema)
    return {"model": arguments.model, "schema": schema} | {name: getattr(arguments, name) for name in _KEYWORDS}
