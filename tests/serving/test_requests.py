"""The routes, through the real command."""

import codecs
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.serving.servers import begin_post, command, metric, threaded, wait_until
from tests.tiny import ROOT, approximately
from uie import UIE
from uie.serving.limits import MAX_BODY_BYTES, MAX_HEAD_BYTES

JSON = {"Content-Type": "application/json"}
TEXTS = ["😀 <ann> met <张三>", "", "nothing", "<bob>"]
NESTED = {"person": ["city"]}


@pytest.fixture(scope="module")
def client(planted):
    with command("--model", planted, "--allowed_host", "Proxy.example:8080") as (client, _):
        yield client


@pytest.fixture(scope="module")
def model(planted):
    return UIE(task_path=planted)


def test_each_protocol_gives_what_the_api_gives(client, model):
    expected = approximately(model(TEXTS, NESTED), 1e-4)
    assert client.post("/extract", json={"texts": TEXTS, "schema": NESTED}).json() == {"results": expected}
    parameters = {"schema": NESTED, "max_seq_len": 512, "batch_size": 1, "prob_limit": 0.5}
    for text, results in [(TEXTS, expected), (TEXTS[0], expected[:1]), ([{"text": TEXTS[0]}], expected[:1]), ([], [])]:
        answered = client.post("/taskflow/uie", json={"data": {"text": text}, "parameters": parameters})
        assert answered.json() == {"result": results}
    labels = client.post("/doccano", json={"text": "😀 <ann>", "schema": "person"}).json()
    assert [(one["label"], one["start_offset"], one["end_offset"]) for one in labels] == [("person", 3, 8)]


def test_a_schema_belongs_to_its_request(client):
    client.post("/taskflow/uie", json={"data": {"text": "<a>"}, "parameters": {"schema": "person"}}).raise_for_status()
    refused = client.post("/taskflow/uie", json={"data": {"text": "<a>"}, "parameters": None})
    assert refused.status_code == 422 and "no default schema" in refused.text


def test_a_schema_names_no_file_and_holds_no_pattern(client, tmp_path):
    (path := tmp_path / "schema.json").write_text('["secret"]')
    for label in (str(path), "person,city"):
        assert list(client.post("/extract", json={"texts": "<a>", "schema": label}).json()["results"][0]) == [label]
    for rule in ({"$patterns": "a+"}, {"$words_file": str(path)}):
        assert client.post("/extract", json={"texts": "<a>", "schema": {"x": rule}}).status_code == 422


def test_many_clients_each_get_their_own_answers(client):
    def ask(number):
        texts = [f"<{number} {part}>" for part in range(1 + number % 3)]
        results = client.post("/extract", json={"texts": texts, "schema": f"label{number % 4}"}).json()["results"]
        assert [result[f"label{number % 4}"][0]["text"] for result in results] == texts

    with ThreadPoolExecutor(32) as clients:
        list(clients.map(ask, range(160)))


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"", 422, "not JSON"),
        (b'{"texts": ["private', 422, "not JSON"),
        ('{"texts": ["private 时间"]}'.encode("gbk"), 422, "UTF-8"),
        (rb'{"texts": ["private \ud83d"], "schema": "a"}', 422, "whole characters"),
        (b'{"texts": ["private"], "schema": NaN}', 422, "not JSON"),
        (b'{"texts": [], "schema": ' + b'{"a":' * 100_000, 422, "recursion limit"),
        (["private"], 422, "The body: Input should be an object"),
        ({"text": "private"}, 422, "'texts': Field required"),
        ({"texts": [], "shema": "private"}, 422, "'shema'"),
        (dict.fromkeys(range(101), "private"), 422, "101 fields"),
        ({"texts": ["a", ["private"]]}, 422, "'texts.1': Input should be a valid string"),
        ({"texts": ["private"], "schema": []}, 422, "The schema is empty"),
        ({"texts": ["private"], "schema": [1e300]}, 422, "where a label belongs"),
        ({"texts": ["private"] * 1001, "schema": "a"}, 413, "1,000"),
        ({"texts": ["private" * 150_000], "schema": "a"}, 413, "A text's length"),
        ({"texts": ["private" * 1000], "schema": [f"a{number}" for number in range(200)]}, 413, "fewer labels"),
        ({"texts": ["private"], "schema": "a," * 300_000}, 413, "The schema's size"),
        ({"texts": ["<a> <b> <c>"], "schema": json.loads('{"a":' * 15 + '"a"' + "}" * 15)}, 413, "shallower"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_requests_are_told_why_without_their_texts(client, body, status, said):
    refused = client.post("/extract", content=body if isinstance(body, bytes) else json.dumps(body), headers=JSON)
    assert refused.status_code == status
    assert said in refused.json()["detail"] and "private" not in refused.text


def test_a_byte_order_mark_and_a_charset_change_nothing(client):
    body = codecs.BOM_UTF8 + '{"texts": ["<张三>"],\r\n"schema": "人名"}'.encode()
    answered = client.post("/extract", content=body, headers={"Content-Type": "Application/JSON; charset=utf-8"})
    assert answered.json()["results"][0]["人名"][0]["text"] == "<张三>"


def test_a_large_body_is_refused_unread_or_as_it_arrives(client):
    with begin_post(client, MAX_BODY_BYTES + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    chunks = (b" " * (MAX_BODY_BYTES // 8) for _ in range(9))
    assert client.post("/extract", content=chunks, headers=JSON).status_code == 413


def test_the_answers_of_a_whole_request_are_limited(model, monkeypatch):
    monkeypatch.setattr("uie.serving.jobs.MAX_REQUEST_ANSWERS", 12)
    with threaded(model) as client:
        for count, status in ((2, 200), (3, 413), (2, 200)):
            assert client.post("/extract", json={"texts": ["<a> <b>"] * count, "schema": NESTED}).status_code == status


def open_to(client):
    return socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)


@pytest.mark.parametrize(("size", "status"), [(MAX_HEAD_BYTES, b"200"), (MAX_HEAD_BYTES + 1, b"400")])
def test_headers_are_taken_up_to_their_limit(client, size, status):
    with open_to(client) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\nLong: ".ljust(size - 4, b"a") + b"\r\n\r\n")
        assert connection.recv(12).endswith(status)


@pytest.mark.parametrize("before", [b"", b"Transfer-Encoding: chunked\r\n\r\n0\r\n"])
def test_endless_headers_are_cut_off_also_after_a_body(client, before):
    with open_to(client) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n" + before + b"Long: " + b"a" * 50_000_000)
    assert client.get("/health").status_code == 200


def test_a_client_that_stalls_loses_its_connection(monkeypatch):
    monkeypatch.setattr("uie.serving.connections.IDLE_SECONDS", 0.05)
    with threaded() as client:
        for sent in (b"", b"GET /hea"):
            with open_to(client) as connection, suppress(ConnectionError):
                connection.sendall(sent)
                assert connection.recv(1) == b""
        with open_to(client) as connection, pytest.raises(ConnectionError):  # it asks, and never reads
            wait_until(lambda: connection.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" * 50))


def test_a_body_that_never_comes_is_not_waited_for(model, monkeypatch):
    monkeypatch.setattr("uie.serving.bodies.BODY_SECONDS", 0.01)
    with threaded(model) as client, begin_post(client, 10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


def test_a_page_from_elsewhere_can_neither_use_nor_read_the_server(client):
    body = json.dumps({"texts": ["a"], "schema": "a"})
    for host, status in {"localhost:1": 200, "[::1]:1": 200, "proxy.example": 200, "127.0.0.1.example": 403}.items():
        assert client.get("/info", headers={"Host": host}).status_code == status
    assert client.post("/extract", content=body, headers={"Content-Type": "text/plain"}).status_code == 415
    assert client.post("/extract", content=body).status_code == 415
    assert client.get("/info", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    asking = {"Origin": "https://elsewhere.example", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in client.options("/extract", headers=asking).headers
    assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]


def test_openapi_describes_the_routes_and_its_references_resolve(client):
    described = client.get("/openapi.json")
    assert client.get("/docs").status_code == 404 and client.get("/health").json() == {"status": "ok"}
    body = described.json()["paths"]["/taskflow/uie"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["properties"]["data"]["required"] == ["text"]
    for reference in described.text.split('"$ref":"')[1:]:
        name = reference.split('"')[0].removeprefix("#/components/schemas/")
        assert name in described.json()["components"]["schemas"]


def test_metrics_count_requests_under_a_few_fixed_names(client):
    def counts():
        routes = [("/extract", "200"), ("other", "404")]
        requests = [metric(client, "uie_requests_total", route=route, status=status) for route, status in routes]
        return [*requests, metric(client, "uie_batch_texts_sum")]

    before = counts()
    client.post("/extract", json={"texts": TEXTS, "schema": "private"})
    client.get("/private")
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [1, 1, len(TEXTS)]
    assert "private" not in client.get("/metrics").text


def test_a_joint_model_uses_its_own_schema_and_refuses_other_labels():
    model = UIE(task_path=ROOT / "tests/fixtures/joint_v1")
    with threaded(model) as client:
        results = client.post("/extract", json={"texts": TEXTS}).json()["results"]
        assert results == approximately(model(TEXTS), 1e-4)
        refused = client.post("/extract", json={"texts": TEXTS, "schema": "planet"})
        assert refused.status_code == 422 and "planet" in refused.text
