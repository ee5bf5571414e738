"""`uie finetune`."""

import argparse
from pathlib import Path

from uie.cli import evaluate
from uie.cli.paddlenlp_flags import SWITCH, add_paddlenlp_flags
from uie.cli.reading import add_reading_arguments, read_options
from uie.core.errors import UIEError
from uie.core.names import ARCHITECTURES, SOURCES
from uie.core.prompts import LANGUAGES
from uie.core.schema import Schema
from uie.training.launch import Launch
from uie.training.options import TrainingOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The flags of PaddleNLP's guides work too: see docs/training.md."
    add = parser.add_argument_group("data").add_argument
    add("--train_path", required=True, type=Path, help="an annotation export, or a file that doccano.py wrote")
    add("--dev_path", required=True, type=Path, help="the same, to choose the best model with")
    add("--schema", help="what to learn: a JSON file or inline JSON (default: all that the data has)")
    add("--keep_schema", help="labels that the starting model answers and must not forget, written likewise")
    add("--schema_lang", choices=LANGUAGES, help="the language of prompts (default: from the data)")

    add = parser.add_argument_group("model").add_argument
    add("--model", help="an official name, a folder, or a BERT or ERNIE on Hugging Face (default: uie-base)")
    add("--init_from_ckpt", type=Path, help="start from this .pdparams file or folder instead")
    add("--source", choices=SOURCES, help="where to download an official model from")
    add("--layers", type=int, help="keep only the first N layers")
    add("--arch", choices=ARCHITECTURES, help="default: prompt")
    add("--parent_layers", type=int, help="joint: the top layers that run again for each parent (default: 2)")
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
    add("--save_dir", type=Path, help="gets model_best and the run's files (default: checkpoint)")
    add("--output_dir", type=Path, help="instead, the model's folder itself")
    add = group.add_argument
    add("--resume", action="store_true", help="go on from the last save")
    add("--overwrite", action="store_true", help="replace an earlier run")
    add("--save_steps", type=int, help="save the state this often, as well as every epoch")
    add("--logging_steps", type=int, help="print the loss this often")
    add("--disable_tqdm", **SWITCH, help="print the loss in place of a bar")
    add("--device", choices=("cpu", "gpu"), help="default: a GPU when there is one")
    add("--mixed_precision", **SWITCH, help="False keeps a GPU in float32 (default: bfloat16 where it has that)")
    add_reading_arguments(parser)
    add_paddlenlp_flags(parser, "finetune")


def run(arguments: argparse.Namespace) -> None:
    options = _options(arguments)
    # As in PaddleNLP, --do_eval or --do_export without --do_train acts on the starting model.
    trains = not (arguments.do_eval or arguments.do_export) if arguments.do_train is None else arguments.do_train
    export_folder = _export_folder(arguments, options, trains)
    model: str | Path = options.model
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


def _options(arguments: argparse.Namespace) -> TrainingOptions:
    """The defaults are those of `TrainingOptions`."""
    fields = TrainingOptions.__dataclass_fields__
    given = {name: value for name, value in vars(arguments).items() if name in fields and value is not None}
    given |= {name: Schema.load(given[name]) for name in ("schema", "keep_schema") if name in given}
    return TrainingOptions(**given, language=LANGUAGES.get(arguments.schema_lang), reading=read_options(arguments))


def _export_folder(arguments: argparse.Namespace, options: TrainingOptions, trains: bool) -> Path | None:
    """None if no export is needed: a trained model's own folder holds its engine already."""
    if not arguments.do_export:
        return None
    from uie.engine.export import require_replaceable
    from uie.training.run_folder import RunFolder

    folder = Path(arguments.export_model_dir or (options.output_dir or options.save_dir) / "export")
    run_folder = RunFolder.of(options)
    model = (run_folder.model.path if trains else Path(options.model)).resolve()
    if folder.resolve() == model:
        return None
    if trains and any(path.is_relative_to(folder.resolve()) for path in (model, run_folder.path.resolve())):
        raise UIEError(f"--export_model_dir {folder} will hold the run's files. Give a new folder, or the model's own.")
    require_replaceable(folder)
    return folder


def _evaluate(arguments: argparse.Namespace, options: TrainingOptions) -> None:
    parser = argparse.ArgumentParser()
    evaluate.add_arguments(parser)
    scoring = parser.parse_args([f"--model_path={options.model}", f"--test_path={options.dev_path}"])
    shared = {name: value for name, value in vars(arguments).items() if name in vars(scoring) and name != "empty"}
    vars(scoring).update(shared, batch_size=options.eval_batch_size, device=options.prediction_device)
    evaluate.run(scoring)
