"""What every request passes through: it is let in or turned away, counted, and kept out of the log."""

import logging
import time
import traceback

from fastapi import FastAPI, Request
from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope, Send

from uie.serving.access import OPEN_PATHS, Access
from uie.serving.limits import too_busy
from uie.serving.metrics import Metrics
from uie.serving.problems import EXPECTED, response_to

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
_NEVER_BUSY = (*OPEN_PATHS, "/info", "/metrics")

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: FastAPI, access: Access, seats: int, metrics: Metrics) -> None:
        self._app = app
        routes = [route for route in app.routes if isinstance(route, APIRoute)]
        self._paths = {*OPEN_PATHS, *(route.path for route in routes)}
        self._posts = {route.path: route.endpoint for route in routes if route.methods == {"POST"}}
        self._access = access
        self._seats = seats
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 0
        route = scope["path"] if scope["path"] in self._paths else "other"

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            self._access.check(route, Headers(scope=scope))
            await (self._app if route in _NEVER_BUSY else self._seated)(scope, receive, watched)
        except Exception as error:
            if not isinstance(error, EXPECTED):  # its message is left out, as it may quote a text
                where = "".join(traceback.format_tb(error.__traceback__))
                log.error("%s in %s\n%s", type(error).__name__, route, where)
            if not status:
                await response_to(error)(scope, receive, watched)
        self._metrics.count_request(route, status, time.perf_counter() - started)

    async def _seated(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._seats:
            raise too_busy()
        self._seats -= 1
        try:
            # These need nothing of FastAPI's layers, which would show in a fast model's throughput.
            endpoint = self._posts.get(scope["path"]) if scope["method"] == "POST" else None
            responder = await endpoint(Request(scope, receive)) if endpoint else self._app
            await responder(scope, receive, send)
        finally:
            self._seats += 1
