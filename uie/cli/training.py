"""The flags of the commands that train a model."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from uie.cli.paddlenlp_flags import SWITCH
from uie.cli.reading import read_options
from uie.core.names import DEFAULT_MODEL, SOURCES, TAGGER_HEADS
from uie.core.prompts import LANGUAGES
from uie.core.schema import Schema
from uie.training.options import TrainingOptions


def add_training_arguments(parser: argparse.ArgumentParser, architectures: Sequence[str], save_dir: Path) -> None:
    """The first architecture is the default."""
    add = parser.add_argument_group("the model to train").add_argument
    add("--model", help=f"an official name, a folder, or a BERT or ERNIE on Hugging Face (default: {DEFAULT_MODEL})")
    add("--init_from_ckpt", type=Path, help="start from this .pdparams file or folder instead")
    add("--source", choices=SOURCES, help="where to download an official model from")
    add("--layers", type=int, help="keep only the first N layers")
    add("--arch", choices=architectures, default=architectures[0], help="default: %(default)s")
    add("--parent_layers", type=int, help="joint: the top layers that run again for each parent (default: 2)")
    add("--tagger_head", choices=TAGGER_HEADS, help=f"tagger: pointers, or a CRF (default: {TAGGER_HEADS[0]})")
    add("--word_vectors", type=Path, help="tagger: a word2vec file (default: vectors trained on the training texts)")
    add("--max_seq_len", type=int, help="the tokens in a window (default: the starting model's, or 512)")

    add = parser.add_argument_group(
        "learning", "Those with no default here follow the model and the data."
    ).add_argument
    add("--num_epochs", type=int)
    add("--batch_size", type=int, help="the examples in a batch, for each process")
    add("--gradient_accumulation_steps", type=int, metavar="N", help="the batches in a step (default: 1)")
    add("--learning_rate", type=float, help="the encoder's peak rate")
    add("--warmup_ratio", type=float, help="the share of the steps over which the rate rises (default: 0.08)")
    add("--weight_decay", type=float, help="default: 0.01")
    add("--max_grad_norm", type=float, help="default: 1")
    add("--valid_steps", type=int, help="the steps between two scorings of the dev set")
    add("--early_stopping_patience", type=int, metavar="N", help="stop after N scorings with no gain; 0 never stops")
    add("--seed", type=int, help="default: 1000")

    group = parser.add_argument_group("the run")
    add = group.add_mutually_exclusive_group().add_argument
    add("--save_dir", type=Path, default=save_dir, help="gets model_best and the run's files (default: %(default)s)")
    add("--output_dir", type=Path, help="instead, the model's folder itself")
    add = group.add_argument
    add("--resume", action="store_true", help="go on from the last save")
    add("--overwrite", action="store_true", help="replace an earlier run")
    add("--save_steps", type=int, help="save the state this often, as well as every epoch")
    add("--logging_steps", type=int, help="print the loss this often")
    add("--disable_tqdm", **SWITCH, help="print the loss in place of a bar")
    add("--device", choices=("cpu", "gpu"), help="default: a GPU when there is one")
    add("--mixed_precision", **SWITCH, help="False keeps a GPU in float32 (default: bfloat16 where it has that)")


def training_options(arguments: argparse.Namespace) -> TrainingOptions:
    """The defaults are those of `TrainingOptions`."""
    fields = TrainingOptions.__dataclass_fields__
    given = {name: value for name, value in vars(arguments).items() if name in fields and value is not None}
    given |= {name: Schema.load(given[name]) for name in ("schema", "keep_schema") if name in given}
    return TrainingOptions(**given, language=LANGUAGES.get(arguments.schema_lang), reading=read_options(arguments))
