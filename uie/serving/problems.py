"""The response to each kind of error."""

from starlette.requests import ClientDisconnect
from starlette.responses import Response

from uie.core.errors import ModelError, UIEError
from uie.knowledge.queries import UnknownEntity
from uie.serving.bodies import respond
from uie.serving.limits import Refusal

EXPECTED = (Refusal, UIEError, ClientDisconnect)  # any other is a fault of the server


def response_to(error: Exception) -> Response:
    if isinstance(error, Refusal):
        return respond({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, UIEError):
        status = 500 if isinstance(error, ModelError) else 404 if isinstance(error, UnknownEntity) else 422
        return respond({"detail": str(error)}, status)
    if isinstance(error, ClientDisconnect):
        return Response(status_code=499)  # only the metrics see it
    return respond({"detail": "The server failed. Its log tells where."}, 500)
