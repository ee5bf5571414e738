"""Reproduce the accuracy figures: train on a public data set, then score and time the model on its test split.

    python scripts/accuracy.py DATA [ROW ...] [--split dev] [--trained] [-- more flags for training]

DATA holds a folder for each set, with train.jsonl, dev.jsonl and test.jsonl in doccano's format, and schema.json.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from doccano_tools.reading import read_export
from uie import UIE
from uie.core.files import write_json
from uie.evaluation.speed import texts_per_second

ENGLISH = "--model sentence-transformers/all-MiniLM-L6-v2"
CHINESE = "--model google-bert/bert-base-chinese --layers 4"
TAGS, POINTERS = (f"--arch tagger --tagger_head {head}" for head in ("tags", "pointers"))
MEASURES = (
    "entity",
    "relation",
    "relation_strict",
    "trigger_classified",
    "argument_classified",
    "triplet",
    "classification",
)


class Row(NamedTuple):
    data: str
    flags: str
    texts: int | None = None  # use the labels of only the first training texts
    teacher: str | None = None  # an earlier row, whose model labels the other training texts
    match: str = "offsets"


ROWS = {
    "conll04-prompt": Row("conll04", f"{ENGLISH} --arch prompt --num_epochs 6"),
    "conll04": Row("conll04", f"{ENGLISH} --arch joint"),
    "conll04-base": Row("conll04", "--model google-bert/bert-base-cased --arch joint"),
    "conll04-tags": Row("conll04", TAGS),
    "conll04-pointers": Row("conll04", POINTERS),
    "phee": Row("phee", f"{ENGLISH} --arch joint"),
    "aste14res": Row("aste14res", f"{ENGLISH} --arch joint"),
    "thucnews": Row("thucnews", f"{CHINESE} --arch joint"),
    "cluener": Row("cluener", f"{CHINESE} --arch joint", texts=2000),
    "cluener-tags": Row("cluener", TAGS),
    "cluener-pointers": Row("cluener", POINTERS),
    "cluener-teacher": Row("cluener", f"{CHINESE} --arch joint", texts=500),
    "cluener-undistilled": Row("cluener", "--arch tagger", texts=500),
    "cluener-student": Row("cluener", "--arch tagger", texts=500, teacher="cluener-teacher"),
    "cmeie-tags": Row("cmeie", TAGS, match="text"),
    "cmeie-pointers": Row("cmeie", POINTERS, match="text"),
}


def uie(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "uie", *map(str, arguments)], check=True)


def train(row: Row, data: Path, folder: Path, extra: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    labelled = whole = data / "train.jsonl"
    if row.texts:
        with whole.open("rb") as lines:
            labelled = folder / "train.jsonl"
            labelled.write_bytes(b"".join(islice(lines, row.texts)))
    command: list[object] = ["finetune"]
    if row.teacher:
        command = ["distill", "--teacher", folder.with_name(row.teacher) / "model_best", "--unlabelled", whole]
    paths = ["--train_path", labelled, "--dev_path", data / "dev.jsonl", "--schema", data / "schema.json"]
    started = time.perf_counter()
    uie(
        *command, *paths, "--save_dir", folder, *row.flags.split(), *extra, *["--overwrite"] * ("--resume" not in extra)
    )
    print(f"Trained in {(time.perf_counter() - started) / 60:.0f} min.")


def measure(row: Row, data: Path, folder: Path, split: str) -> str:
    """Also leaves the figures in the folder, for tradeoff.py."""
    model, path, report = folder / "model_best", data / f"{split}.jsonl", folder / f"{split}.json"
    uie("evaluate", "--model_path", model, "--test_path", path, "--match", row.match, "--json", report)
    scores = json.loads(report.read_bytes())
    figures = {name: 100 * scores[name]["f1"] for name in MEASURES if scores.get(name, {}).get("gold")}
    figures["texts/s"] = texts_per_second(UIE(model=model), [document.text for document in read_export(path).documents])
    write_json(folder / f"{split}_figures.json", figures)
    return ", ".join(f"{name} {value:,.1f}" for name, value in figures.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", metavar="row", help=f"of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="compare settings on dev only")
    parser.add_argument("--output", type=Path, default=Path("checkpoint/accuracy"))
    parser.add_argument("--trained", action="store_true", help="measure the models that are in --output already")
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, extra = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    if unknown := set(arguments.rows) - ROWS.keys():
        parser.error(f"there is no row {min(unknown)}")
    results = {}
    for name in arguments.rows or ROWS:
        places = ROWS[name], arguments.data / ROWS[name].data, arguments.output / name
        if not arguments.trained:
            train(*places, extra)
        results[name] = measure(*places, arguments.split)
    print("\n".join(f"{name} ({arguments.split}): {result}" for name, result in results.items()))


if __name__ == "__main__":
    main()
