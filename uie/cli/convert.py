"""`uie convert`: an annotation export in, training, dev and test files out."""

import argparse
import json
from pathlib import Path

from uie.cli.paddlenlp_flags import truth
from uie.cli.reading import add_reading_arguments, read_options
from uie.core.prompts import LANGUAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--doccano_file", type=Path, default="data/doccano.json", help="the export, in any format that is read")
    add("--save_dir", type=Path, default="data", help="the folder to write to (default: %(default)s)")
    add("--task_type", choices=("ext", "cls"), help="only spans, or only classes of texts (default: both)")
    add(
        "--negative_ratio",
        type=int,
        default=5,
        help="at most this many training negatives for each positive; -1 for all (default: %(default)s)",
    )
    add(
        "--splits",
        type=float,
        nargs="*",
        default=(0.8, 0.1, 0.1),
        metavar="SHARE",
        help="of train, dev and test (default: 0.8 0.1 0.1); with no values, everything goes to train",
    )
    add("--options", nargs="+", metavar="CLASS", help="the options of the class question (default: from the data)")
    add("--prompt_prefix", help="the name of the class question (default: 情感倾向 or 'Sentiment classification')")
    add("--schema_lang", choices=LANGUAGES, help="the language of the prompts (default: from the data)")
    add("--is_shuffle", type=truth, nargs="?", const=True, default=True, help="False splits in the file's order")
    add("--seed", type=int, default=1000, help="for the split and the choice of negatives (default: %(default)s)")
    add("--overwrite", action="store_true", help="replace files that the converter did not write, or edited ones")
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from doccano_tools.conversion import ConvertOptions, convert
    from doccano_tools.counting import label_table

    settings = ConvertOptions(
        task_type=arguments.task_type,
        negative_ratio=arguments.negative_ratio,
        splits=arguments.splits,
        options=arguments.options,
        prompt_prefix=arguments.prompt_prefix,
        language=LANGUAGES.get(arguments.schema_lang),
        shuffle=arguments.is_shuffle,
        seed=arguments.seed,
        overwrite=arguments.overwrite,
    )
    done = convert(arguments.doccano_file, arguments.save_dir, read_options(arguments), settings)
    for note in done.notes:
        print(note)
    print(f"Wrote train, dev and test as samples (.txt) and as documents (.jsonl) to {arguments.save_dir}.\n")
    samples = {
        "samples": [done.samples[split, False] + done.samples[split, True] for split in done.documents],
        "negative samples": [done.samples[split, True] for split in done.documents],
    }
    print(label_table(done.documents, samples))
    print(f"\nSchema ({done.language}): {json.dumps(done.schema.to_json(), ensure_ascii=False)}")
