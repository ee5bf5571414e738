"""The manual's links lead somewhere, and its reference agrees with the code."""

import inspect
import re
from importlib import import_module
from urllib.parse import unquote, urlparse

import pytest

from tests.docs.pages import PAGES, code_spans, follow, links, rows, section, tokens
from tests.docs.running import parser_of
from tests.tiny import ROOT
from uie import UIE
from uie.cli.main import COMMANDS

REFERENCE = "docs/reference.md"
OTHERS_FLAGS = {"--no-deps", "--read-buffer-size", "--data-urlencode", "--split"}  # pip, Neo4j, curl, accuracy.py
VERSIONED = {
    "Documents": "doccano_tools.formats.document_file",
    "A converted folder": "doccano_tools.converted",
    "A checkpoint": "uie.checkpoints.settings",
    "A learnt graph": "uie.checkpoints.learnt_graph",
    "An engine, and an export": "uie.engine.manifest",
    "A training run": "uie.training.run_folder",
    "Scores": "uie.evaluation.evaluate",
    "A knowledge graph": "uie.knowledge.graphml",
}


def flags_in(part):
    return set(re.findall(r"(?<![\w-])--\w[\w-]*", " ".join(code_spans(part))))


def flags_of(command):
    return {flag for action in parser_of(command)._actions for flag in action.option_strings} - {"-h"}


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_and_their_anchors_resolve(page):
    for address in links(tokens(page)):
        if not urlparse(address).scheme:
            follow(page, unquote(address))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_sections_that_a_command_links_to_have_all_its_flags(command):
    (row,) = [row for row in rows(section(REFERENCE, "commands")) if f"uie {command}" in code_spans(row[:1])]
    described = [token for address in links(row) for token in follow(REFERENCE, address)]
    assert flags_of(command) - flags_in(described) == {"--help"}


@pytest.mark.parametrize("page", PAGES)
def test_flags_in_the_prose_exist(page):
    assert flags_in(tokens(page)) - OTHERS_FLAGS - {"--version"} - set().union(*map(flags_of, COMMANDS)) == set()


def test_the_keywords_are_those_of_the_class():
    listed = [name for row in rows(section("docs/prediction.md", "keywords")) for name in code_spans(row[:1])]
    assert sorted(listed) == sorted(inspect.signature(UIE).parameters)


def test_the_api_has_the_listed_names_and_parameters():
    _, *listed = rows(section(REFERENCE, "python"))
    assert listed
    for calls, home, _ in listed:
        module, _, name = code_spans([home])[0].partition(":")
        owner = getattr(import_module(module), name) if name else import_module(module)
        for call in code_spans([calls]):
            name, _, parameters = call.rstrip(")").partition("(")
            found = getattr(owner, name)
            for parameter in re.findall(r"\w+", parameters):
                assert parameter in inspect.signature(found).parameters, call


def test_stored_formats_have_the_codes_versions():
    _, *listed = rows(section(REFERENCE, "stored-formats"))
    versions = {row[0].content: int(row[2].content) for row in listed if row[2].content.isdigit()}
    assert versions == {name: import_module(module).FORMAT for name, module in VERSIONED.items()}


def test_the_files_that_the_guide_to_the_code_names_exist():
    paths = [span for span in code_spans(tokens("docs/code.md")) if re.fullmatch(r"[\w/]+/(\w+\.\w+)?", span)]
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
