"""Limits on a connection itself. Uvicorn has none of these, and they apply before any key is checked."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from uie.serving.limits import IDLE_SECONDS, MAX_HEAD_BYTES


class BoundedHttp(HttpToolsProtocol):
    _room = MAX_HEAD_BYTES  # for the headers now arriving, which may also follow a chunked body
    _next_look: asyncio.TimerHandle

    def data_received(self, data: bytes | memoryview) -> None:
        while data and not self.transport.is_closing():
            if not self._room:
                self.send_400_response(f"The headers are over the limit of {MAX_HEAD_BYTES:,} bytes.")
                return
            part, data = data[: self._room], data[self._room :]
            self._room -= len(part)
            super().data_received(part)

    def on_headers_complete(self) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_body(body)

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._close_if_stalled(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        super().connection_lost(exc)

    def _close_if_stalled(self, last_look: object) -> None:
        """It is the client's turn, to send a request or to read an answer, and has been since the last look."""
        unread = self.transport.get_write_buffer_size()
        is_its_turn = unread or not self.cycle or self.cycle.response_complete
        look = (self.cycle, unread) if is_its_turn else None
        if look and look == last_look:
            self.transport.abort()
        else:
            self._next_look = self.loop.call_later(IDLE_SECONDS, self._close_if_stalled, look)
