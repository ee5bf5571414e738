"""Running many requests' texts through the model together.

Nothing waits for a batch to fill: a batch is whatever arrived while the last one ran. The queues belong to the event
loop, and only the model runs in other threads.
"""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from uie.core.schema import Schema
from uie.prediction.api import UIE
from uie.prediction.walk import Extraction
from uie.serving.jobs import Job
from uie.serving.limits import too_busy
from uie.serving.metrics import Metrics

TURN = 8192  # the work in one batch

Batch = dict[Job, list[str]]


class Batcher:
    """Small requests, those of many texts and those with a long text each have a lane, so none waits for a larger."""

    def __init__(self, model: UIE, capacity: int, metrics: Metrics) -> None:
        self._small, self._many, self._long = lanes = [_Lane(model, capacity, metrics) for _ in range(3)]
        metrics.waiting.set_function(lambda: sum(lane.waiting() for lane in lanes))

    def submit(self, job: Job) -> None:
        if not job.texts:
            job.done.set_result([])
        elif sum(job.work) <= TURN:
            self._small.add(job)
        else:
            (self._many if max(job.work) <= TURN else self._long).add(job)


class _Lane:
    def __init__(self, model: UIE, capacity: int, metrics: Metrics) -> None:
        self._model = model
        self._room = capacity
        self._metrics = metrics
        self._queue: dict[Job, None] = {}  # in the order of their turns
        self._thread = ThreadPoolExecutor(1)
        self._turns: asyncio.Task[None] | None = None

    def waiting(self) -> int:
        return sum(len(job.texts) - len(job.rendered) for job in self._queue)

    def add(self, job: Job) -> None:
        if sum(job.work) > self._room:
            raise too_busy()
        self._room -= sum(job.work)
        self._queue[job] = None
        job.done.add_done_callback(lambda _: self._release(job))
        if not self._turns or self._turns.done():
            self._turns = asyncio.create_task(self._take_turns())

    def _release(self, job: Job) -> None:
        self._room += sum(job.work)
        self._queue.pop(job, None)

    async def _take_turns(self) -> None:
        while batch := self._next_batch():
            schema = next(iter(batch)).schema
            outcomes = await asyncio.wrap_future(self._thread.submit(self._run, schema, batch))
            for job, outcome in outcomes.items():
                if job.done.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    job.done.set_exception(outcome)
                    continue
                job.rendered += outcome
                if len(job.rendered) == len(job.texts):
                    job.done.set_result(job.rendered)
                else:
                    self._queue[job] = self._queue.pop(job)  # to the back

    def _next_batch(self) -> Batch:
        """The first in the queue, and those after it that have the same schema."""
        jobs = [job for job in self._queue if not job.done.done()]
        batch: Batch = defaultdict(list)
        room = TURN
        for job in jobs:
            if job.schema is not jobs[0].schema and job.schema != jobs[0].schema:
                continue
            for number in range(len(job.rendered), len(job.texts)):
                room -= job.work[number]
                if batch and room < 0:
                    return batch
                batch[job].append(job.texts[number])
        return batch

    def _run(self, schema: Schema, batch: Batch) -> dict[Job, list[Any] | Exception]:
        texts = [text for own in batch.values() for text in own]
        try:
            with self._metrics.batch_seconds.time():
                found = iter(list(self._model.extractions(texts, schema)))
        except Exception as error:
            if len(batch) == 1:
                return dict.fromkeys(batch, error)
            return {job: self._run(schema, {job: own})[job] for job, own in batch.items()}  # whose fault was it?
        self._metrics.batch_texts.observe(len(texts))
        return {job: _rendered(job, [next(found) for _ in own]) for job, own in batch.items()}


def _rendered(job: Job, extractions: list[Extraction]) -> list[Any] | Exception:
    try:
        return list(map(job.render, extractions))
    except Exception as error:
        return error
