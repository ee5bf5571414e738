"""A folder with the files that the examples name, as a reader of the page would have them."""

import shutil
from dataclasses import replace

from tests import tiny
from tests.training.runs import records, write_lines
from uie.checkpoints import official
from uie.checkpoints.settings import Settings
from uie.cli.main import main
from uie.core.schema import Schema

FIXTURES = tiny.ROOT / "tests" / "fixtures"
SCHEMA = Schema.parse([{"person": ["works for"]}, "company", "city"])
TEXTS = [
    f"{person} met {other} in {city}" for person in ("ann", "booth") for other in ("acme", "lincoln") for city in "xyz"
]
_ANSWERS = ("ann", "acme", "booth", "lincoln", "[UNK]")  # the last gives any Chinese text some


def write_model(folder):
    """A prompt model that answers every question with each of a few words."""
    return tiny.write_planted(folder, _ANSWERS, _ANSWERS, tokens=[*tiny.TOKENS, "booth", "lincoln"])


def cache_uie_base(cache):
    folder = write_model(cache / "models" / "uie-base")
    for path in folder.iterdir():
        if path.name not in official.MODELS["uie-base"]:
            path.unlink()


def furnish(folder):
    rows = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
    for name in ("texts.jsonl", "news.jsonl", "texts/a.jsonl", "more_texts/a.jsonl", "contracts/a.jsonl"):
        write_lines(folder / name, rows)
    for name in ("texts.txt", "messages.log", "companies.txt"):
        (folder / name).write_text("\n".join(TEXTS))
    for name in ("texts.csv", "reviews.csv", "orders.csv"):
        (folder / name).write_text("\n".join(["text", *TEXTS]))
    (folder / "aliases.csv").write_text("name,alias\nacme,Acme Inc\n")

    labelled = list(records(10))
    for record in labelled:
        record["relations"][0]["type"] = "works for"
    export = write_lines(folder / "export.jsonl", labelled)
    shutil.make_archive(folder / "export", "zip", folder, export.name)
    assert main(["convert", f"--doccano_file={export}", f"--save_dir={folder / 'data'}"]) == 0
    shutil.copy(tiny.ROOT / "data" / "companies.jsonl", folder / "data")

    model = write_model(folder / "checkpoint" / "model_best")
    replace(Settings.read(model), schema=SCHEMA, language="en").write(model)


def use_graph_model(folder):
    """In place of the prompt model, a joint one with a learnt graph."""
    shutil.rmtree(folder)
    shutil.copytree(FIXTURES / "joint_v1", folder)
    shutil.copy(FIXTURES / "learnt_graph_v1" / "uie.json", folder)
