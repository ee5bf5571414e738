"""The socket, and the server's life from start to shutdown."""

import logging
import os
import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from uie.core.errors import UIEError, shorten
from uie.serving.access import KEY_VARIABLE, is_loopback
from uie.serving.connections import BoundedHttp

log = logging.getLogger(__name__)


def listen(host: str, port: int, may_be_public: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UIEError(f"--host {shorten(host)} is not an address, or a name that this machine knows.") from None
    family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
    if not may_be_public and not is_loopback(str(address[0])):
        raise UIEError(
            f"Other machines could reach {host}. Set an API key in {KEY_VARIABLE} or --api_key_file, "
            "or give --allow_anyone."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise UIEError(f"Cannot listen on {host}, port {port}: {reason}. Give another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio leaves this to a socket's maker
    return listener


def server_of(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=BoundedHttp,
        access_log=False,  # a query string holds what the user searched for
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    return uvicorn.Server(config)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until SIGTERM or Ctrl+C, and then until the accepted requests are answered."""
    server = server_of(app)

    def stop(*_: object) -> None:
        server.should_exit = True

    # Uvicorn passes a signal on once it has shut down, which would otherwise end a clean stop as a failure.
    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    host, port = listener.getsockname()[:2]
    log.info("Serving at http://%s:%d/", f"[{host}]" if ":" in host else host, port)
    try:
        server.run([listener])
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
