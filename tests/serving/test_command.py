"""Starting and stopping, and who may connect."""

import json
import signal
import socket

import httpx
import pytest

from tests.serving.servers import begin_post, command, wait_until
from uie.cli.main import run_command

BODY = {"texts": ["<private>"], "schema": "a"}


@pytest.fixture
def refusal(planted, capsys, monkeypatch):
    monkeypatch.delenv("UIE_API_KEY", raising=False)

    def refusal(*arguments):
        assert run_command("serve", ["--model", str(planted), "--port", "0", *map(str, arguments)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refusal


def test_another_address_needs_a_key_or_a_flag(refusal, monkeypatch, tmp_path):
    def never_bind(*_, **__):
        raise OSError("it would have listened")

    monkeypatch.setattr(socket, "create_server", never_bind)
    for host in ("0.0.0.0", "::", "0"):
        assert "Set an API key" in refusal("--host", host)
    assert "would have listened" in refusal("--host", "0.0.0.0", "--allow_anyone")
    (path := tmp_path / "key").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    assert "would have listened" in refusal("--host", "0.0.0.0", "--api_key_file", path)
    assert "must hold one API key" in refusal("--api_key_file", "/dev/zero")
    monkeypatch.setenv("UIE_API_KEY", " ")
    assert "UIE_API_KEY must hold one API key" in refusal("--host", "0.0.0.0")


def test_what_stops_a_start_is_said_in_one_line(refusal, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Give another --port" in refusal("--port", taken.getsockname()[1])
    assert str(tmp_path) in refusal("--model", tmp_path)
    assert "--port is 70000" in refusal("--port", 70000)
    assert "absent" in refusal("--api_key_file", tmp_path / "absent")
    assert "absent" in refusal("--graph", tmp_path / "absent.graphml")


def test_a_key_guards_the_model_and_nothing_private_is_logged(planted):
    with command("--model", planted, UIE_API_KEY="sesame") as (client, process):
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"X-API-Key": "é".encode()}):
            assert client.post("/extract", json=BODY, headers=headers).status_code == 401
        for headers in ({"Authorization": "bearer sesame"}, {"X-API-Key": "sesame", "Host": "proxy.example"}):
            assert client.post("/extract?private", json=BODY, headers=headers).status_code == 200
        statuses = {path: client.get(path).status_code for path in ("/", "/health", "/info", "/metrics")}
        assert statuses == {"/": 200, "/health": 200, "/info": 401, "/metrics": 401}
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("", 0)


def test_shutdown_finishes_an_accepted_request(planted):
    body = json.dumps(BODY).encode()

    def closed():
        try:
            client.get("/health")
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    with (
        command("--model", planted) as (client, process),
        begin_post(client, len(body), "Expect: 100-continue") as connection,
    ):
        assert b"100 Continue" in connection.recv(100)
        process.terminate()
        wait_until(closed)
        connection.sendall(body)
        response = connection.makefile("rb").read()
        assert response.startswith(b"HTTP/1.1 200") and b'"text":"<private>"' in response
        assert process.wait(60) == 0
