"""Running a page's examples in the current folder, one after another."""

import argparse
import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import pytest

from tests.serving import servers
from tests.tiny import ROOT
from uie.cli.main import COMMANDS, main

SCRIPTS = {"doccano.py": "convert", "finetune.py": "finetune", "evaluate.py": "evaluate"}
_PROGRAMS = ("uie", "curl", "openssl", "tail")  # all that the shell finds, so no example can install anything


def parser_of(command):
    parser = argparse.ArgumentParser(prog=f"uie {command}", allow_abbrev=False)
    import_module(f"uie.cli.{command}").add_arguments(parser)
    return parser


def own_command(words):
    """The command of ours among these words, as the arguments of `uie`."""
    for at, word in enumerate(words):
        if word == "uie":
            assert words[at + 1] in COMMANDS
            return words[at + 1 :]
        if word in SCRIPTS:
            assert (ROOT / word).is_file()
            return [SCRIPTS[word], *words[at + 1 :]]
    return None


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def check_shown(comment, real):
    """A comment that opens a bracket shows a result. Its strings that follow no colon are keys."""
    for shown in re.findall(r"# ([\[{].*)", comment):
        keys = {key for colon, key in re.findall(r'(: )?"([^"]*)"', shown) if not colon}
        assert keys <= keys_in(real), f"{shown} is shown, but the result is {real}"


def run_python(block, names):
    lines, statements = block.splitlines(), ast.parse(block).body
    for statement, following in zip(statements, [*statements[1:], None], strict=True):
        if isinstance(statement, ast.Expr):
            value = eval(ast.unparse(statement), names)
            check_shown("\n".join(lines[statement.end_lineno - 1 : following and following.lineno - 1]), value)
        else:
            exec(ast.unparse(statement), names)


class Shell(ExitStack):
    """Plain commands of ours run in this process, where Paddle loads only once. Bash runs the others."""

    def __init__(self, folder):
        super().__init__()
        self.address, self.variables, self.folder = None, {}, folder
        folder.mkdir()
        (folder / ".curlrc").write_text("fail\nsilent\nshow-error\n")
        for name in _PROGRAMS:
            if found := shutil.which(name, path=f"{Path(sys.executable).parent}:{os.environ['PATH']}"):
                (folder / name).symlink_to(found)

    def run(self, line):
        """Returns what curl was answered."""
        words = shlex.split(line)
        assert "--ray" not in words, "Ray runs only in a network namespace"
        if words[0] == "export":
            name = words[1].partition("=")[0]
            self.variables[name] = self._bash(f'{line}; printf %s "${name}"')
        elif words[0] == "curl":
            assert self.address, "the page has started no server"
            return json.loads(self._bash(re.sub(r"http://[\w.]+:8000/", self.address, line)))
        elif "|" in words or not (arguments := own_command(words)):
            self._bash(line)
        elif arguments[0] == "serve":
            self._serve(arguments[1:])
        else:
            brief = ["--num_epochs", "1"] if arguments[0] in ("finetune", "distill") else []
            assert main([*arguments, *brief]) == 0, line
        return None

    def _serve(self, arguments):
        """On a free port of loopback, whatever the example says."""
        arguments = [Path(word).absolute() if Path(word).exists() else word for word in arguments]
        server = servers.command(*arguments, "--host", "127.0.0.1", "--port", "0", **self.variables)
        self.address = str(self.enter_context(server)[0].base_url)

    def _bash(self, line):
        if "curl" in line:
            assert re.findall(r"\w+://[^/]*/?", line) == [self.address], "only the test's own server may be called"
        for name in _PROGRAMS:
            if re.search(rf"\b{name} ", line) and not (self.folder / name).exists():
                pytest.skip(f"needs `{name}`")
        kept = {name: os.environ[name] for name in ("UIE_CACHE", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "PPNLP_HOME")}
        variables = kept | self.variables | {"PATH": str(self.folder), "CURL_HOME": str(self.folder)}
        bash = [shutil.which("bash"), "-euo", "pipefail", "-c", line]
        return subprocess.check_output(bash, env=variables, stdin=subprocess.DEVNULL, text=True, timeout=120)
