"""`uie export`."""

import argparse
from pathlib import Path

from uie.core.names import PRECISIONS, SOURCES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model_path", required=True, help="a checkpoint, or an official model's name")
    parser.add_argument("--output", required=True, type=Path, help="the folder to write, for UIE(task_path=...)")
    parser.add_argument("--precision", choices=PRECISIONS, default="fp32", help="default: fp32")
    parser.add_argument("--source", choices=SOURCES, help="where to download an official model from")


def run(arguments: argparse.Namespace) -> None:
    from uie.engine.export import export

    export(arguments.model_path, arguments.output, arguments.precision, arguments.source)
    print(f"Wrote {arguments.output} in {arguments.precision}, checked against {arguments.model_path}.")
