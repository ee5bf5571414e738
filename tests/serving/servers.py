"""Real servers on 127.0.0.1."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.tiny import ROOT
from uie.serving.access import Access
from uie.serving.app import create_app
from uie.serving.limits import Limits
from uie.serving.listening import server_of

COMMAND = [sys.executable, "-c", "import sys; from uie.cli.main import main; sys.exit(main())", "serve"]


def connect(address):
    return httpx.Client(base_url=address, timeout=60, trust_env=False)


@contextmanager
def command(*arguments, **variables):
    """A client of `uie serve`, and its process, whose log is in `stdout`."""
    environment = {name: value for name, value in os.environ.items() if name != "UIE_API_KEY"} | variables
    line = [*COMMAND, "--port", "0", "--num_threads", "1", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(line, cwd=ROOT, env=environment, **pipes) as process:
        try:
            said = ""
            while "Serving at" not in said:
                said += (more := process.stdout.readline())
                assert more, said
            with connect(said.split()[-1]) as client:
                yield client, process
        finally:
            process.kill()


@contextmanager
def threaded(model=None, graph=None, work=1_000_000, requests=256):
    """A client of a server in this process, where a test can hold the model up."""
    app = create_app(model, graph, Access(None, frozenset()), Limits(work, requests))
    server = server_of(app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            with connect(address) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(30)


def begin_post(client, length, *headers):
    """A connection that has sent the head of a request to /extract."""
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    lines = ["POST /extract HTTP/1.1", "Host: localhost", "Content-Type: application/json", f"Content-Length: {length}"]
    connection.sendall("\r\n".join([*lines, *headers, "", ""]).encode())
    return connection


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
