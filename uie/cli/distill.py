"""`uie distill`."""

import argparse
from pathlib import Path

from uie.cli.reading import add_reading_arguments
from uie.cli.training import add_training_arguments, training_options
from uie.core.names import PRECISIONS
from uie.core.prompts import LANGUAGES

_STUDENTS = ("tagger", "joint")  # the default first


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the teacher").add_argument
    add("--teacher", required=True, help="a model's name or folder")
    add("--schema", help="inline JSON, a JSON or YAML file, or labels with commas between (default: the teacher's)")
    add("--schema_lang", choices=LANGUAGES, help="the language of its prompts (default: its own)")
    add("--position_prob", type=float, help="one threshold for every label (default: its own, or 0.5)")
    add("--precision", choices=PRECISIONS, help="default: fp32, or an export's own")

    add = parser.add_argument_group("data").add_argument
    add("--unlabelled", required=True, nargs="+", type=Path, metavar="FILE", help="files and folders of texts")
    add("--text_column", default="text", help="in JSON, CSV and Parquet (default: %(default)s)")
    add("--lines", action=argparse.BooleanOptionalAction, default=True, help="a text file has a text on each line")
    add("--max_texts", type=int, default=200_000, help="of more, label a random sample (default: %(default)s)")
    add("--train_path", type=Path, help="labelled texts to learn from as well")
    add("--dev_path", type=Path, help="labelled texts to score on (default: agreement with the teacher)")
    add_training_arguments(parser, _STUDENTS, Path("student"))
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from uie.training.distill import Distillation

    options = training_options(arguments)
    keywords = {name: getattr(arguments, name) for name in ("schema_lang", "position_prob", "precision", "source")}
    keywords |= {"model": arguments.teacher, "schema": options.schema, "device": options.prediction_device}
    given = ("unlabelled", "text_column", "lines", "max_texts")
    folder, table = Distillation(keywords, options=options, **{name: getattr(arguments, name) for name in given}).run()
    print(f"{table}\nThe student is in {folder}")
