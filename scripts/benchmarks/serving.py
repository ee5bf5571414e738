"""The HTTP server, beside the API that it wraps. The clients share its cores, so they are bare sockets."""

import json
import os
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.prediction import FOUR_LABELS, SHORT_TEXT, measure
from benchmarks.setting import BASE, MARKS, MINI, TINY, Setting

CLIENTS = 32
_LOADS = [(BASE, "fp32", 128), (MINI, "int8", 1024)]
_COMMAND = [sys.executable, "-m", "uie", "serve"]


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024

    def load(self, bodies: Sequence[Any], clients: int = CLIENTS) -> tuple[float, list[Any]]:
        """Each client sends its next request when its last is answered. Gives the seconds, and each text's result."""
        requests, responses = iter(enumerate(list(map(_request, bodies)))), [b""] * len(bodies)
        with ExitStack() as stack, selectors.DefaultSelector() as selector:

            def send(connection: Any) -> None:
                if upcoming := next(requests, None):
                    selector.modify(connection, selectors.EVENT_READ, upcoming[0])
                    connection.sendall(upcoming[1])
                else:
                    selector.unregister(connection)

            started = time.perf_counter()
            for _ in range(clients):
                connection = stack.enter_context(socket.create_connection(("127.0.0.1", self.port)))
                selector.register(connection, selectors.EVENT_READ)
                send(connection)
            while selector.get_map():
                for key, _ in selector.select():
                    if not (received := os.read(key.fd, 1 << 16)):
                        raise SystemExit("The server closed a connection.")
                    responses[key.data] += received
                    if _is_whole(responses[key.data]):
                        send(key.fileobj)
            seconds = time.perf_counter() - started
        return seconds, [result for response in responses for result in _results(response)]


def _request(body: Any) -> bytes:
    head = b"POST /extract HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    content = json.dumps(body).encode()
    return head % len(content) + content


def _is_whole(response: bytes) -> bool:
    head, ended, content = response.partition(b"\r\n\r\n")
    return bool(ended) and b"content-length: %d\r\n" % len(content) in head + ended


def _results(response: bytes) -> Any:
    if not response.startswith(b"HTTP/1.1 200"):
        raise SystemExit(f"The server answered: {response.decode()}")
    return json.loads(response.partition(b"\r\n\r\n")[2])["results"]


@contextmanager
def serving(folder: Path, *flags: str) -> Iterator[Server]:
    command = [*_COMMAND, "--model", str(folder), "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            said = next((line for line in process.stderr if line.startswith("Serving at")), None)
            if not said:
                raise SystemExit(f"The server did not start. Run it to see why: {command}")
            yield Server(int(said.strip("/\n").rpartition(":")[2]), process.pid)
        finally:
            process.terminate()


def _numbered(setting: Setting, count: int) -> list[str]:
    """Each text has an answer that no other has."""
    plain = [it.text.translate(dict.fromkeys(map(ord, MARKS))) for it in setting.documents("cluener")]
    return [f"{MARKS[0]}{number}{MARKS[1]}{plain[number % len(plain)]}" for number in range(count)]


def _check(texts: Sequence[str], results: Sequence[Any]) -> None:
    for text, result in zip(texts, results, strict=True):
        if text[: text.index(MARKS[1]) + 1] not in (answer["text"] for found in result.values() for answer in found):
            raise SystemExit(f"The answers to {text} are not its own: {result}")


def many_clients(setting: Setting) -> Iterator[str]:
    """32 clients with cluener's texts, against one call of the API on all of them. The target is 85%."""
    for config, precision, count in _LOADS:
        rates = _beside_the_api(setting.folder(config, joint_for="cluener"), precision, _numbered(setting, count), 1)
        yield f"joint, {config.layers} x {config.hidden}, {precision}, 1 text a request: {rates}"
    for size in (1, 16):
        yield f"tagger, {size} a request: {_beside_the_api(setting.tagger, 'fp32', _numbered(setting, 8192), size)}"


def _beside_the_api(folder: Path, precision: str, texts: list[str], size: int) -> str:
    direct, served = [], []
    with serving(folder, "--precision", precision) as server:
        server.load([{"texts": [SHORT_TEXT]}])
        for _ in range(3):
            measured = measure(folder, None, [texts], precision=precision)
            seconds, results = server.load([{"texts": texts[at : at + size]} for at in range(0, len(texts), size)])
            direct += measured.seconds
            served.append(seconds)
    same = sum(_places(one) == _places(other) for one, other in zip(results, measured.results[0], strict=True))
    return (
        f"the API {len(texts) / median(direct):,.0f} texts/s, HTTP {len(texts) / median(served):,.0f}: "
        f"{median(direct) / median(served):.0%}; {same:,} of {len(texts):,} results have the API's spans"
    )


def _places(result: dict[str, list[dict[str, Any]]]) -> dict[str, list[tuple[int, str]]]:
    return {label: [(answer["start"], answer["text"]) for answer in answers] for label, answers in result.items()}


def one_request(setting: Setting) -> Iterator[str]:
    """One text of 29 characters at a time, with 4 labels."""
    for config, count in ((BASE, 15), (TINY, 500)):
        direct = sum(measure(setting.folder(config), FOUR_LABELS, [[SHORT_TEXT]] * count).seconds) / count
        bodies = [{"texts": [SHORT_TEXT], "schema": FOUR_LABELS}] * count
        with serving(setting.folder(config)) as server:
            server.load(bodies[:1])
            served = server.load(bodies, clients=1)[0] / count
        yield f"prompt, {config.layers} x {config.hidden}: the API {direct * 1000:.1f} ms, HTTP {served * 1000:.1f} ms"


def many_requests(setting: Setting) -> Iterator[str]:
    """Resident memory over 20,000 requests to a 1 x 32 prompt model, no two with the same text or schema."""
    texts, sizes = _numbered(setting, 20_000), []
    with serving(setting.folder(TINY)) as server:
        for start in range(0, len(texts), 2_000):
            own = texts[start : start + 2_000]
            bodies = [{"texts": [text], "schema": f"书名{number}"} for number, text in enumerate(own, start)]
            _check(own, server.load(bodies)[1])
            sizes.append(server.megabytes())
    yield f"{sizes[0]:.0f} MB after 2,000 requests, {sizes[4]:.0f} MB after 10,000, {sizes[-1]:.0f} MB after 20,000"
