"""`uie evaluate`."""

import argparse
from pathlib import Path

from uie.cli.paddlenlp_flags import add_paddlenlp_flags
from uie.cli.reading import add_reading_arguments, read_options
from uie.core.names import DECODINGS, PRECISIONS
from uie.core.prompts import LANGUAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model_path", required=True, help="a checkpoint, an export or an official model's name")
    add("--test_path", required=True, type=Path, help="documents or an export, scored end to end; or a sample file")
    add(
        "--schema",
        help="what to score: inline JSON, a file, or labels with commas (default: the model's, or else the data's)",
    )
    add("--match", choices=("offsets", "text"), help="default: offsets, where the data has them")
    add("--debug", action="store_true", help="also print the scores of each label and class")
    add("--json", type=Path, metavar="FILE", help="write all the scores here")
    add("--report", type=Path, metavar="FILE", help="write a page with the scores, curves and errors here")

    add = parser.add_argument_group("running the model").add_argument
    add("--schema_lang", choices=LANGUAGES, help="the language of prompts (default: the model's, or else the data's)")
    add("--position_prob", type=float, help="one threshold for every label (default: the model's own, or 0.5)")
    add("--decoding", choices=DECODINGS, help="default: whichever did better on the model's dev set")
    add("--precision", choices=PRECISIONS, help="default: fp32, or an export's own")
    add("--device", help="cpu, gpu or gpu:N (default: a GPU when there is one)")
    add("--batch_size", type=int, help="the most rows in a batch")
    add("--max_seq_len", type=int, help="the tokens in a window (default: as the model was trained)")
    add_reading_arguments(parser, keep_empty=True)
    add_paddlenlp_flags(parser, "evaluate")


def run(arguments: argparse.Namespace) -> None:
    from uie.core.files import write_json
    from uie.evaluation.curves import FLOOR
    from uie.evaluation.evaluate import FORMAT_KEY
    from uie.evaluation.job import Job
    from uie.evaluation.outputs import check_outputs
    from uie.evaluation.report import GENERATOR, write_report
    from uie.evaluation.tables import cause_table

    given = {name: value for name, value in vars(arguments).items() if name in Job.__dataclass_fields__}
    job = Job(**given, reading=read_options(arguments))
    outputs = {f"--{name}": path for name in ("json", "report") if (path := getattr(arguments, name))}
    check_outputs(outputs, job.inputs(), marks=[FORMAT_KEY, GENERATOR])
    evaluation = job.run(FLOOR if arguments.report else 1.0)
    print(evaluation.table(per_label=arguments.debug))
    if causes := cause_table(evaluation.causes):
        print(f"\n{causes}")
    if arguments.json:
        write_json(arguments.json, evaluation.to_json())
    if arguments.report:
        write_report(arguments.report, evaluation, f"{job.model_path} on {job.test_path}")
