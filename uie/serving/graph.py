"""The routes that query a knowledge graph. They are plain functions, so FastAPI runs them off the event loop."""

from typing import Annotated

from fastapi import FastAPI, Query, Response

from uie.knowledge.queries import GraphIndex
from uie.serving.bodies import Problem, respond
from uie.serving.routes import PROBLEMS


def add_graph(app: FastAPI, graph: GraphIndex) -> None:
    problems = PROBLEMS | {404: {"model": Problem, "description": "The graph has no entity with this id"}}

    @app.get("/graph/search", responses=PROBLEMS)
    def search(q: str = "", limit: int = 20) -> Response:
        """Entities by name or alias, the closest first. With no `q`, the most mentioned."""
        return respond({"nodes": graph.search(q, limit)})

    @app.get("/graph/neighbours", responses=problems)
    def neighbours(entity: Annotated[str, Query(alias="id")], limit: int = 50) -> Response:
        """An entity's edges, in and out, the best attested first, with their evidence and their other ends."""
        return respond(graph.neighbours(entity, limit))

    @app.get("/graph/paths", responses=problems)
    def paths(source: str, target: str, max_hops: int = 4, limit: int = 10) -> Response:
        """Paths between two ids, the shortest first, along edges in either direction."""
        return respond(graph.paths(source, target, max_hops, limit))
