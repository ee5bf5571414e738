"""Who may use the server."""

import hmac
import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import Headers

from uie.core.errors import UIEError
from uie.serving.limits import MAX_HEAD_BYTES, Refusal

KEY_VARIABLE = "UIE_API_KEY"
OPEN_PATHS = ("/", "/health", "/openapi.json")  # they tell nothing of the model, the schema or the graph
_KEY = re.compile("[!-~]{1,4096}")
_PORT = re.compile(r":\d*$")


@dataclass(frozen=True, repr=False)
class Access:
    key: str | None
    hosts: frozenset[str] | None  # the names that the server answers to besides loopback addresses; None for any

    def check(self, path: str, headers: Headers) -> None:
        # A site can point its own name at 127.0.0.1, and a browser then lets it read the answers.
        host = host_name(headers.get("host", "localhost"))
        if self.hosts is not None and host not in self.hosts and not is_loopback(host):
            raise Refusal(403, "The server does not answer to this host name. Use 127.0.0.1, or see --allowed_host.")
        if path in OPEN_PATHS:
            return
        if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise Refusal(403, "Pages from other sites may not use this server.")
        if self.key and not hmac.compare_digest(_offered_key(headers).encode(), self.key.encode()):
            remedy = "Send it in the header 'Authorization: Bearer KEY'."
            raise Refusal(401, f"The API key is missing or wrong. {remedy}", {"WWW-Authenticate": "Bearer"})


def host_name(host: str) -> str:
    return _PORT.sub("", host).strip("[]").lower()


def is_loopback(address: str) -> bool:
    try:
        return address in ("127.0.0.1", "localhost") or ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False


def read_key(file: Path | None) -> str | None:
    """From the file or else the environment, never from a flag, which other users of the machine could see."""
    key = os.environ.get(KEY_VARIABLE)
    if file:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            key = opened.read(MAX_HEAD_BYTES)  # a longer one could never be sent
    if key is not None and not _KEY.fullmatch(key := key.strip()):
        raise UIEError(
            f"{file or KEY_VARIABLE} must hold one API key, in UTF-8: "
            "up to 4,096 ASCII letters, digits and signs, with no spaces."
        )
    return key


def _offered_key(headers: Headers) -> str:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
