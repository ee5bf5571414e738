"""The whole application: its routes, its errors and its page."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import ASGIApp

from uie.core.errors import UIEError
from uie.knowledge.queries import GraphIndex
from uie.pages.assembly import RESULT_VIEW, assemble
from uie.prediction.api import UIE
from uie.serving.access import Access
from uie.serving.bodies import invalid, respond
from uie.serving.extracting import add_extraction
from uie.serving.gate import Gate
from uie.serving.graph import add_graph
from uie.serving.limits import Limits
from uie.serving.metrics import Metrics
from uie.serving.problems import response_to


def create_app(model: UIE | None, graph: GraphIndex | None, access: Access, limits: Limits) -> ASGIApp:
    app = FastAPI(
        title="UIE",
        version=version("uie-extract"),
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # traces would hold query strings
    )
    metrics = Metrics()
    if model:
        add_extraction(app, model, limits, metrics)
    if graph:
        add_graph(app, graph)
    _add_page(app)
    _add_errors(app)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, however busy it is."""
        return {"status": "ok"}

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """Whether there is a model and a graph, and the labels of the default schema."""
        schema = model.schema.to_json() if model and model.schema else None
        return {"model": model is not None, "graph": graph is not None, "schema": schema}

    @app.get("/metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    description = app.openapi()
    if access.key:
        description.setdefault("components", {})["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"key": []}]
    return Gate(app, access, limits.requests, metrics)


def _add_page(app: FastAPI) -> None:
    own = files("uie.serving") / "page"
    assets = [own / name for name in ("page.css", "calls.js", "extract.js", "diagram.js", "graph.js", "start.js")]
    page = assemble(own / "page.html", RESULT_VIEW, assets, connects=True)

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        return HTMLResponse(page.opening, headers={"Content-Security-Policy": f"{page.policy}; frame-ancestors 'none'"})


def _add_errors(app: FastAPI) -> None:
    @app.exception_handler(UIEError)
    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return response_to(error)

    @app.exception_handler(RequestValidationError)
    async def bad_query(_: Request, error: RequestValidationError) -> Response:
        return response_to(invalid(error.errors()[0]))

    @app.exception_handler(404)
    async def no_route(_: Request, error: Exception) -> Response:
        remedy = "/openapi.json lists this server's. Extraction needs --model, and /graph needs --graph."
        return respond({"detail": f"There is no such route. {remedy}"}, 404)
