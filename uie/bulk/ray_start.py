"""Joining a Ray cluster, or starting a private one that neither listens nor calls beyond loopback."""

import logging
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from uie.core.cores import usable_cores
from uie.core.errors import UIEError, missing_extra, shorten

LOCAL = "local"


def _private_environment() -> dict[str, str]:
    return {
        # Despite its name, this also holds on Linux: the node is 127.0.0.1, and binds only that. Otherwise Ray finds
        # its address by a socket to 8.8.8.8, and binds every interface.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Keeps the machine's other users out, and Ray from writing a token into the home folder.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Gives the `ray` module. Ray reads its variables on import, so nothing may have imported it before."""
    if "://" in address:
        raise UIEError(f"Ray Data does not run over {address}. Run this on a node of the cluster, with --ray auto.")
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", **_private_environment() if address == LOCAL else {})
    # Ray's core prints a false alarm about every actor pool, and raises its real errors as well.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    try:
        import ray.data
    except ImportError:
        raise missing_extra("--ray", "ray") from None
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    with ExitStack() as stack:
        if address == LOCAL:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="uie", ignore_cleanup_errors=True))
            stack.callback(ray.shutdown)
            _start(ray, _temp_dir=folder, **quiet)
        else:
            stack.callback(ray.shutdown)
            try:
                ray.init(address, **quiet)
            except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
                raise UIEError(f"Cannot join the Ray cluster at {address}: {error}") from None
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # its errors are raised as well
        yield ray


def _start(ray: Any, **options: Any) -> None:
    if ray._private.ray_constants.ENABLE_RAY_CLUSTER:
        raise UIEError("Ray was imported before it could be kept to loopback. Run the command in a process of its own.")
    # With the dashboard and usage reports off, Ray still starts the dashboard's process, which then only asks three
    # clouds' metadata addresses where it is. Ray has no setting for that. Looking for TPUs can ask one too.
    with patch.object(ray._private.node.Node, "start_api_server"):
        try:
            ray.init(LOCAL, num_cpus=usable_cores(), resources={"TPU": 0}, include_dashboard=False, **options)
        except Exception as error:  # its time-out has no narrower type
            raise UIEError(
                f"Ray did not start: {shorten(str(error), 200)}. Try again on a less busy machine, or leave out --ray."
            ) from None
