"""`uie serve`."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from uie.cli.predicting import add_model_arguments, model_keywords
from uie.core.errors import UIEError, missing_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="any but a loopback address needs an API key (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
    add("--graph", type=Path, help="GraphML from `uie graph`. With no --model or --schema, no model is loaded")
    add("--api_key_file", type=Path, help="holds the key that clients must send (default: the variable UIE_API_KEY)")
    add("--allow_anyone", action="store_true", help="serve other machines with no API key")
    add("--allowed_host", action="append", default=[], metavar="NAME", help="answer to this name too, as for a proxy")
    add("--max_work", type=int, default=1_000_000, help="characters to read for one request (default: %(default)s)")
    add("--max_requests", type=int, default=256, help="requests in progress at once (default: %(default)s)")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if not all(map(find_spec, ("fastapi", "httptools", "prometheus_client", "uvicorn"))):
        raise missing_extra("Serving", "serve")
    if not 0 <= arguments.port <= 65535:
        raise UIEError(f"--port is {arguments.port}, but must be from 0 to 65535.")
    if min(arguments.max_work, arguments.max_requests) < 1:
        raise UIEError("--max_work and --max_requests must be at least 1.")

    from uie.knowledge.queries import GraphIndex
    from uie.prediction.api import UIE
    from uie.serving.access import Access, host_name, is_loopback, read_key
    from uie.serving.app import create_app
    from uie.serving.limits import Limits
    from uie.serving.listening import listen, serve

    key, keywords = read_key(arguments.api_key_file), model_keywords(arguments)
    # The port is taken first, so that a busy one is reported before a long download.
    with listen(arguments.host, arguments.port, bool(key or arguments.allow_anyone)) as listener:
        private = not key and is_loopback(listener.getsockname()[0])
        names = frozenset(map(host_name, [arguments.host, *arguments.allowed_host]))
        access = Access(key, names if private or arguments.allowed_host else None)
        graph = GraphIndex.load(arguments.graph) if arguments.graph else None
        graph_only = arguments.graph and arguments.model is None and arguments.schema is None
        model = None if graph_only else UIE(**keywords)
        serve(create_app(model, graph, access, Limits(arguments.max_work, arguments.max_requests)), listener)
