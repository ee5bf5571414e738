"""The `uie` command, and the error handling that every command shares.

A command's module has `add_arguments(parser)` and `run(arguments)`, which may return an exit status. It imports
what it calls inside `run`, so that `--help` stays quick.
"""

import argparse
import io
import logging
import sys
from collections.abc import Sequence
from importlib import import_module

from uie.core.errors import UIEError

COMMANDS = {
    "convert": "Turn an annotation export into training, dev and test files.",
    "check": "Tell whether labelled data is fit to train on.",
    "finetune": "Fine-tune a model on labelled data.",
    "evaluate": "Score a model on labelled data.",
    "export": "Write a self-contained folder to predict from.",
    "extract": "Run a model over texts, files and folders.",
    "serve": "Answer over HTTP, with a page to try texts on.",
    "graph": "Merge results into a knowledge graph.",
    "distill": "Teach a small, fast model from a large one.",
}


def run_command(name: str, argv: Sequence[str] | None = None, prog: str | None = None) -> int:
    command = import_module(f"uie.cli.{name}")
    parser = argparse.ArgumentParser(prog=prog, description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a redirected Windows console cannot encode Chinese
    log, handler = logging.getLogger("uie"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.propagate = False  # Paddle gives the root logger a handler of its own
    log.addHandler(handler)
    try:
        return command.run(arguments) or 0
    except (UIEError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("error: Out of memory. Split the input, or use a smaller model or batch.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(handler)
        log.propagate = True


class _Version(argparse.Action):
    """argparse's own would look the version up on every run."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"uie {version('uie-extract')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="uie",
        description="Schema-driven information extraction.",
        epilog="commands:\n" + "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.add_argument("command", choices=COMMANDS, metavar="command", help="one of the commands below")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see `uie COMMAND --help`")
    chosen = parser.parse_args(argv)
    return run_command(chosen.command, chosen.arguments, prog=f"uie {chosen.command}")
