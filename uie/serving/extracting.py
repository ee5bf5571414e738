"""The routes that run the model."""

import asyncio
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from doccano_tools.auto_labelling import auto_labels
from uie.prediction.api import UIE
from uie.prediction.walk import Extraction
from uie.serving import bodies
from uie.serving.batching import Batcher
from uie.serving.bodies import read_body, respond
from uie.serving.jobs import BoundedResults, Intake, Render
from uie.serving.limits import QUEUED_REQUESTS, Limits
from uie.serving.metrics import Metrics
from uie.serving.routes import post


def add_extraction(app: FastAPI, model: UIE, limits: Limits, metrics: Metrics) -> None:
    intake, batcher = Intake(model, limits.work), Batcher(model, QUEUED_REQUESTS * limits.work, metrics)

    async def answer(request: Request, texts: list[str], labels: Any, render: Render | None = None) -> list[Any]:
        job = intake.job(texts, labels, render or BoundedResults())
        batcher.submit(job)
        leaving = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come
        leaving.add_done_callback(lambda _: job.done.cancel())
        try:
            return await job.done
        except asyncio.CancelledError:
            if leaving.done():
                raise ClientDisconnect from None
            raise
        finally:
            leaving.cancel()

    @post(app, "/extract", bodies.ExtractRequest, bodies.ExtractResponse)
    async def extract(request: Request) -> Response:
        """One result for each text, in order."""
        body = await read_body(request, bodies.ExtractRequest)
        return respond({"results": await answer(request, body.texts, body.labels)})

    @post(app, "/taskflow/uie", bodies.TaskflowRequest, bodies.TaskflowResponse)
    async def taskflow(request: Request) -> Response:
        """The same in the protocol of PaddleNLP's SimpleServer. A schema holds for its own request only."""
        body = await read_body(request, bodies.TaskflowRequest)
        return respond({"result": await answer(request, body.data.text, body.parameters and body.parameters.labels)})

    @post(app, "/doccano", bodies.DoccanoRequest)
    async def doccano(request: Request) -> Response:
        """One text's answers, for doccano's auto-labelling."""
        body = await read_body(request, bodies.DoccanoRequest)
        return respond(*await answer(request, [body.text], body.labels, _for_doccano))


def _for_doccano(extraction: Extraction) -> Any:
    return auto_labels(extraction.to_document())
