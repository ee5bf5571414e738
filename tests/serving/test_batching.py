"""The queues, with a real model that the test lets through one batch at a time."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.serving.servers import begin_post, metric, threaded, wait_until
from uie import UIE, UIEError
from uie.serving.batching import TURN


class Held(UIE):
    """Records its batches, stops at one with a text that begins with "hold", and fails on two other texts."""

    def extractions(self, texts, schema):
        self.batches.append(texts)
        if any(text.startswith("hold") for text in texts):
            self.holding.set()
            assert self.released.wait(60)
        if "refused" in texts:
            raise UIEError("A rule ran out of time.")
        if "private" in texts:
            raise KeyError(texts)
        return super().extractions(texts, schema)


@pytest.fixture
def model(planted):
    model = Held("a", task_path=planted, num_threads=1)
    model.batches, model.holding, model.released = [], threading.Event(), threading.Event()
    return model


@contextmanager
def held_up(model, first, **limits):
    """A server that is busy with `first`, and a function that returns once a further request waits behind it."""
    with threaded(model, **limits) as client, ThreadPoolExecutor(16) as clients:

        def send(*texts, schema=None):
            before = metric(client, "uie_waiting_texts")
            response = clients.submit(client.post, "/extract", json={"texts": texts, "schema": schema})
            wait_until(lambda: metric(client, "uie_waiting_texts") == before + len(texts))
            return response

        try:
            send(*first)
            assert model.holding.wait(60)
            yield client, send
        finally:
            model.released.set()


def test_waiting_requests_share_a_batch_with_those_of_the_same_schema(model):
    with held_up(model, ["hold"]) as (_, send):
        responses = [send("<1>"), send("<2>", schema="b"), send("<3>", "<4>", schema=["a"]), send("<5>", schema="b")]
    assert model.batches == [["hold"], ["<1>", "<3>", "<4>"], ["<2>", "<5>"]]
    results = [result for response in responses for result in response.result().json()["results"]]
    assert [label + found[0]["text"] for result in results for label, found in result.items()] == [
        *["a<1>", "b<2>", "a<3>", "a<4>", "b<5>"]
    ]


def test_smaller_requests_are_answered_while_a_long_text_is_read(model):
    with held_up(model, ["hold " * TURN]) as (client, _):
        for texts in (["<1>"], [f"<{number}>" + " " * 100 for number in range(200)]):
            results = client.post("/extract", json={"texts": texts}).json()["results"]
            assert [result["a"][0]["text"] for result in results] == [text.strip() for text in texts]


def test_large_requests_take_turns(model):
    def texts(name, count):
        return [name.ljust(TURN - 100)] * count

    with held_up(model, texts("hold", 3)) as (_, send):
        send(*texts("next", 2))
    assert [text.strip() for (text,) in model.batches] == ["hold", "next", "hold", "next", "hold"]


def test_a_failure_stays_with_its_own_request_and_its_text_out_of_the_log(model, caplog):
    with held_up(model, ["hold"]) as (_, send):
        responses = [send("<1>"), send("refused"), send("private"), send("<2>")]
    assert [response.result().status_code for response in responses] == [200, 422, 500, 200]
    assert responses[3].result().json()["results"][0]["a"][0]["text"] == "<2>"
    assert "KeyError in /extract" in caplog.text and "['private']" not in caplog.text + responses[2].result().text


@pytest.mark.parametrize("limits", [{"requests": 8}, {"work": 5}])
def test_a_full_queue_turns_requests_away_until_it_empties(model, limits):
    with held_up(model, ["hold"], **limits) as (client, send):
        responses = [send("four") for _ in range(7)]
        refused = client.post("/extract", json={"texts": ["four"]})
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert client.get("/health").status_code == 200
        model.released.set()
        assert {response.result().status_code for response in responses} == {200}
        assert client.post("/extract", json={"texts": ["four"]}).status_code == 200


def test_a_client_that_waits_for_the_model_keeps_its_connection(model, monkeypatch):
    monkeypatch.setattr("uie.serving.connections.IDLE_SECONDS", 1)
    with threaded(model) as client, ThreadPoolExecutor(1) as clients:
        response = clients.submit(client.post, "/extract", json={"texts": ["hold"]})
        assert model.holding.wait(60)
        time.sleep(2.2)  # two looks at the connection
        model.released.set()
        assert response.result().status_code == 200


def test_the_work_of_a_client_that_has_gone_is_dropped(model):
    body = json.dumps({"texts": ["gone"]}).encode()
    with held_up(model, ["hold"]) as (client, send):
        with begin_post(client, len(body)) as connection:
            connection.sendall(body)
            wait_until(lambda: metric(client, "uie_waiting_texts") == 2)
        wait_until(lambda: metric(client, "uie_requests_total", status="499") == 1)
        send("stays")
    assert model.batches == [["hold"], ["stays"]]
