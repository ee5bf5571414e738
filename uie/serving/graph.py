"""The routes that query a knowledge graph. They are plain functions, so FastAPI runs them off the event loop."""

from typing import Annotated

from fastapi import Depends, FastAPI, Query, Request, Response

from uie.core.errors import UIEError, shorten
from uie.knowledge.queries import DEFAULT_EDGES, DEFAULT_HOPS, DEFAULT_MATCHES, DEFAULT_PATHS, GraphIndex
from uie.serving.bodies import Problem, respond
from uie.serving.routes import PROBLEMS


def add_graph(app: FastAPI, graph: GraphIndex) -> None:
    problems = PROBLEMS | {404: {"model": Problem, "description": "The graph has no entity with this id"}}

    async def refuse_unknown(request: Request) -> None:
        """A filter that was silently ignored would look like an answer."""
        route = app.openapi()["paths"][request.scope["route"].path]["get"]
        known = [parameter["name"] for parameter in route["parameters"]]
        for name in request.query_params:
            if name not in known:
                raise UIEError(f"There is no parameter {shorten(name)}. This route takes {', '.join(known)}.")

    strict = [Depends(refuse_unknown)]

    @app.get("/graph/search", responses=PROBLEMS, dependencies=strict)
    def search(q: str = "", limit: int = DEFAULT_MATCHES) -> Response:
        """Entities by name or alias, the closest first. With no `q`, the most mentioned."""
        return respond({"nodes": graph.search(q, limit)})

    @app.get("/graph/neighbours", responses=problems, dependencies=strict)
    def neighbours(
        entity: Annotated[str, Query(alias="id")],
        limit: int = DEFAULT_EDGES,
        label: Annotated[list[str] | None, Query(description="Only this relation; may be repeated")] = None,
    ) -> Response:
        """An entity's edges, in and out, the best attested first, with their evidence and their other ends."""
        return respond(graph.neighbours(entity, limit, label))

    @app.get("/graph/paths", responses=problems, dependencies=strict)
    def paths(source: str, target: str, max_hops: int = DEFAULT_HOPS, limit: int = DEFAULT_PATHS) -> Response:
        """Paths between two ids, the shortest first, along edges in either direction."""
        return respond(graph.paths(source, target, max_hops, limit))
