"""Every Python and shell example in the manual is run, unless it is excused here."""

import argparse
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.docs import scratch
from tests.docs.pages import PAGES, blocks, commands, tokens
from tests.docs.running import Shell, check_shown, own_command, parser_of, run_python
from tests.tiny import ROOT

SHELLS = ("bash", "sh")
INSTALLS, DOCCANO, MEASURES = "installs packages", "needs doccano itself", "takes many minutes, on outside data"
RAY = "needs Ray, which tests/bulk/test_cluster.py starts"
LAUNCHER = "needs Paddle's launcher, which tests/training/test_hardware.py starts"
# By page, the first words of each command that cannot run in a test. A translation shares its original's.
EXCUSED = {
    "README.md": {"scripts/quickstart.sh": INSTALLS, "scripts/test.sh": "runs these tests"},
    "docs/architectures.md": {"python scripts/accuracy.py": MEASURES, "python scripts/tradeoff.py": "draws its output"},
    "docs/cluster.md": {"pip install": INSTALLS, "uie extract texts/": RAY},
    "docs/decoding.md": {"python scripts/bench.py": MEASURES},
    "docs/distill.md": {"python scripts/accuracy.py": MEASURES},
    "docs/doccano.md": {
        "python3.10 -m venv": INSTALLS,
        "pip install": INSTALLS,
        "doccano ": DOCCANO,
        'python -c "import backend.cli': DOCCANO,
    },
    "docs/graph.md": {"neo4j-admin": "needs Neo4j"},
    "docs/install.md": {"pip install": INSTALLS, "pip uninstall": INSTALLS},
    "docs/serving.md": {"pip install": INSTALLS},
    "docs/speed.md": {"python scripts/bench.py": MEASURES},
    "docs/training.md": {"python -m paddle.distributed.launch --gpus": "needs GPUs", "OMP_NUM_THREADS=4": LAUNCHER},
}


def is_excused(page, line):
    return line.startswith(tuple(EXCUSED.get(page.replace(".zh", ""), ())))


def shell_lines(page):
    return [line for _, block in blocks(page, *SHELLS) for line in commands(block)]


def run_examples(page, examples, folder):
    names = {}
    with Shell(folder / "bin") as shell:
        for language, block in examples:
            if language == "python":
                run_python(block, names)
            elif language == "yaml":  # the page's later examples call it so
                Path("schema.yaml").write_text(block, encoding="utf-8")
            else:
                answers = [shell.run(line) for line in commands(block) if not is_excused(page, line)]
                check_shown(block, answers)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", *SHELLS)])
def test_a_pages_examples_run_in_order(page, at_work, tmp_path):
    if any(re.match("python finetune.py|uie finetune", line) for line in shell_lines(page)):
        shutil.rmtree("checkpoint")  # the page makes its own
    if page == "docs/decoding.md":
        scratch.use_graph_model(Path("checkpoint/model_best"))
    run_examples(page, blocks(page, "python", "yaml", *SHELLS), tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("--aliases", "--alias_file", SystemExit),
        ("news.jsonl", "articles.jsonl", AssertionError),
        ("graph.neighbours(", "graph.neighbors(", AttributeError),
        ('"total"', '"count_of_all"', AssertionError),
    ],
)
def test_a_wrong_flag_file_function_or_key_fails(old, new, error, at_work, tmp_path):
    page = "docs/graph.md"
    examples = [(language, block.replace(old, new)) for language, block in blocks(page, "python", *SHELLS)]
    examples = [(language, re.sub("(uie serve|curl).*", "", block)) for language, block in examples]  # slow to start
    with pytest.raises(error):
        run_examples(page, examples, tmp_path)


class Parsed(Exception):
    pass


@pytest.mark.parametrize("page", EXCUSED)
def test_what_is_ours_in_an_excused_command_exists_and_parses(page, monkeypatch):
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, *arguments):
        parse(parser, *arguments)
        raise Parsed

    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    monkeypatch.syspath_prepend(ROOT / "scripts")
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    lines = [line for line in shell_lines(page) if is_excused(page, line)]
    assert [start for start in EXCUSED[page] if not any(line.startswith(start) for line in lines)] == []
    for line in lines:
        words = shlex.split(line)
        if arguments := own_command(words):
            parse(parser_of(arguments[0]), arguments[1:])
        elif line.startswith("python scripts/"):
            monkeypatch.setattr(sys, "argv", words[1:])
            with pytest.raises(Parsed):
                runpy.run_path(str(ROOT / words[1]), run_name="__main__")
        elif line.startswith("scripts/"):
            assert (ROOT / words[0]).is_file()
        for named in re.findall(r"\.\[(.*?)\]", line):
            assert set(named.split(",")) <= set(extras)


@pytest.mark.parametrize("page", PAGES)
def test_every_block_is_in_a_language_that_is_tested(page):
    languages = {it.info for it in tokens(page) if it.type in ("fence", "code_block")}
    assert languages <= {"python", "json", "yaml", "text", *SHELLS}
