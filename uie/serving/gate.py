"""What every request passes through: it is let in or turned away, counted, and kept out of the log."""

import logging
import time
import traceback
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from uie.serving.access import OPEN_PATHS, Access
from uie.serving.bodies import respond
from uie.serving.limits import Refusal, too_busy
from uie.serving.metrics import Metrics

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
_NEVER_BUSY = (*OPEN_PATHS, "/info", "/metrics")

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, routes: Collection[str], access: Access, seats: int, metrics: Metrics) -> None:
        self._app = app
        self._routes = routes
        self._access = access
        self._seats = seats
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500
        route = scope["path"] if scope["path"] in self._routes else "other"

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            self._access.check(route, Headers(scope=scope))
            await (self._app if route in _NEVER_BUSY else self._seated)(scope, receive, watched)
        except Refusal as refusal:
            await respond({"detail": refusal.detail}, refusal.status_code, refusal.headers)(scope, receive, watched)
        except Exception as error:  # the app has answered 500. The message is left out, as it may quote a text
            log.error("%s in %s\n%s", type(error).__name__, route, "".join(traceback.format_tb(error.__traceback__)))
        self._metrics.requests.labels(route, status).inc()
        self._metrics.request_seconds.labels(route).observe(time.perf_counter() - started)

    async def _seated(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._seats:
            raise too_busy()
        self._seats -= 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._seats += 1
