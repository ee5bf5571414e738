"""`uie check`: whether labelled data is fit to train on."""

import argparse
from pathlib import Path

from uie.cli.reading import add_reading_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="an export or a document file; several are compared")
    add("--examples", type=int, default=5, help="how many to show of each finding; 0 for all (default: %(default)s)")
    add("--strict", action="store_true", help="exit with status 1 for any finding, not only for bad records")
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from doccano_tools.checking import check_files
    from doccano_tools.counting import label_table
    from doccano_tools.log import list_problems

    report = check_files(arguments.files, read_options(arguments))
    for note in report.notes:
        print(note)
    are_apart = len({path.name for path in report.exports}) == len(report.exports)
    print(label_table({path.name if are_apart else str(path): one.documents for path, one in report.exports.items()}))
    for title, advice, examples, _ in report.findings:
        shown = examples[: arguments.examples] if arguments.examples > 0 else examples
        print(f"\n{title}: {len(examples):,}. {advice}", *shown, sep="\n  ")
        if len(shown) < len(examples):
            print(f"  and {len(examples) - len(shown):,} more (--examples 0 shows all)")

    bad = [problem for export in report.exports.values() for problem in export.skipped]
    if bad:
        print(f"\nBad records: {len(bad):,}.\n{list_problems(bad)}")
    if bad and not arguments.skip_invalid:
        print("\nNot fit to train on until the bad records are corrected, or left out with --skip_invalid.")
        return 1
    print("\nFit to train on, but look at the findings above." if report.findings else "\nFit to train on.")
    return int(arguments.strict and bool(report.findings))
