"""`uie finetune`."""

import argparse
from pathlib import Path

from uie.cli import evaluate
from uie.cli.paddlenlp_flags import add_paddlenlp_flags
from uie.cli.reading import add_reading_arguments
from uie.cli.training import add_training_arguments, training_options
from uie.core.errors import UIEError
from uie.core.names import ARCHITECTURES
from uie.core.prompts import LANGUAGES
from uie.training.launch import Launch
from uie.training.options import TrainingOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The flags of PaddleNLP's guides work too: see docs/training.md."
    add = parser.add_argument_group("data").add_argument
    add("--train_path", required=True, type=Path, help="an annotation export, or a file that `uie convert` wrote")
    add("--dev_path", required=True, type=Path, help="the same, to choose the best model with")
    add(
        "--schema",
        help="what to learn: inline JSON, a JSON or YAML file, or labels with commas (default: all that the data has)",
    )
    add("--keep_schema", help="labels that the starting model answers and must not forget, written likewise")
    add("--schema_lang", choices=LANGUAGES, help="the language of prompts (default: from the data)")

    add_training_arguments(parser, ARCHITECTURES, TrainingOptions.save_dir)
    add_reading_arguments(parser)
    add_paddlenlp_flags(parser, "finetune")


def run(arguments: argparse.Namespace) -> None:
    options = training_options(arguments)
    # As in PaddleNLP, --do_eval or --do_export without --do_train acts on the starting model.
    trains = not (arguments.do_eval or arguments.do_export) if arguments.do_train is None else arguments.do_train
    export_folder = _export_folder(arguments, options, trains)
    model: str | Path = options.model_name
    if trains:
        from uie.training.finetune import finetune

        model = finetune(options)
    if not Launch.find().leads:
        return
    print(f"The best model is in {model}" if trains else f"--do_train is not given, so {model} is not trained.")
    if arguments.do_eval and not trains:  # a run prints its own scores
        _evaluate(arguments, options)
    if export_folder:
        from uie.engine.export import export

        export(model, export_folder, source=options.source)
        print(f"Exported it to {export_folder}")


def _export_folder(arguments: argparse.Namespace, options: TrainingOptions, trains: bool) -> Path | None:
    """None if no export is needed: a trained model's own folder holds its engine already."""
    if not arguments.do_export:
        return None
    from uie.engine.export import require_replaceable
    from uie.training.run_folder import RunFolder

    folder = Path(arguments.export_model_dir or (options.output_dir or options.save_dir) / "export")
    run_folder = RunFolder.of(options)
    model = (run_folder.model.path if trains else Path(options.model_name)).resolve()
    if folder.resolve() == model:
        return None
    if trains and any(path.is_relative_to(folder.resolve()) for path in (model, run_folder.path.resolve())):
        raise UIEError(f"--export_model_dir {folder} will hold the run's files. Give a new folder, or the model's own.")
    require_replaceable(folder)
    return folder


def _evaluate(arguments: argparse.Namespace, options: TrainingOptions) -> None:
    parser = argparse.ArgumentParser()
    evaluate.add_arguments(parser)
    scoring = parser.parse_args([f"--model_path={options.model_name}", f"--test_path={options.dev_path}"])
    shared = {name: value for name, value in vars(arguments).items() if name in vars(scoring) and name != "empty"}
    vars(scoring).update(shared, batch_size=options.eval_batch_size, device=options.prediction_device)
    evaluate.run(scoring)
