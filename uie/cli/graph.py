"""`uie graph`."""

import argparse
import logging
from collections import Counter
from pathlib import Path

from uie.core.errors import UIEError, suggestion

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULTS", help="JSONL from `uie extract`: files, folders, or -")
    add("--output", required=True, type=Path, help="a .graphml file; .csv, .tsv or .jsonl for triples; or a folder")
    add("--format", choices=("graphml", "neo4j", "triples"), help="default: by the output's ending")
    add("--overwrite", action="store_true", help="replace the output")
    add("--text_column", default="text", help="as `uie extract` was given (default: %(default)s)")
    add("--aliases", type=Path, metavar="FILE", help="CSV with the columns name and alias, or a JSON or YAML mapping")
    add("--min_probability", type=float, default=0, metavar="P", help="leave out less likely answers (default: 0)")
    add(
        "--event",
        action="append",
        metavar="LABEL",
        help="a label whose answers are events, which are never merged; may be repeated, and '' means none "
        "(default: labels that end in 'trigger' or '触发词')",
    )


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from uie.knowledge.aliases import Aliases
    from uie.knowledge.building import UNLIKELY, GraphBuilder
    from uie.knowledge.names import tidy
    from uie.knowledge.neo4j import import_command
    from uie.knowledge.output import plan_output, write_output
    from uie.knowledge.results import read_results, result_files

    if not 0 <= arguments.min_probability <= 1:
        raise UIEError(f"--min_probability is {arguments.min_probability}, but must be from 0 to 1.")
    sources = result_files(arguments.results)
    inputs = [source.path for source in sources] + [arguments.aliases] * bool(arguments.aliases)
    writers = plan_output(arguments.output, arguments.format, inputs, arguments.overwrite)
    aliases = arguments.aliases and Aliases.load(arguments.aliases)
    builder = GraphBuilder(aliases, arguments.event, arguments.min_probability)
    results = read_results(sources, arguments.text_column, builder.left_out)
    graph = builder.build(tqdm(results, "Merging", unit="text", leave=False, disable=None))
    for what, count in builder.left_out.items():
        log.warning("Left out %s: %s.", what, f"{count:,}")
    if not graph.nodes and builder.left_out[UNLIKELY]:
        raise UIEError("No span reaches --min_probability, so there is no graph. Lower it.")
    if not graph.nodes:
        raise UIEError("The results hold no spans, so there is no graph. Extract with a schema that asks for some.")
    labels = {label for node in graph.nodes.values() for label in node.labels}
    if unknown := [label for label in arguments.event or () if label and tidy(label) not in labels]:
        raise UIEError(f"No answer has the label {unknown[0]!r} of --event.{suggestion(unknown[0], labels)}")
    write_output(graph, writers)
    kinds = Counter(node.kind for node in graph.nodes.values())
    counts = f"{kinds['entity']:,} entities, {kinds['event']:,} events, {kinds['class']:,} classes"
    print(f"Merged {counts} and {len(graph.edges):,} edges into {arguments.output}")
    if arguments.format == "neo4j":
        print(f"To import them into an empty database:\n  {import_command(arguments.output)}")
