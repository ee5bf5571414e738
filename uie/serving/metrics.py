"""What Prometheus reads. No label takes its value from a request."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Counter("uie_requests", "Requests answered.", ["route", "status"], registry=registry)
        seconds = Histogram(
            "uie_request_seconds", "Time to answer a request.", ["route"], buckets=_SECONDS, registry=registry
        )
        self._requests, self._request_seconds = cache(requests.labels), cache(seconds.labels)
        self.batch_texts = Histogram(
            "uie_batch_texts", "Texts in a batch.", buckets=[2**power for power in range(10)], registry=registry
        )
        self.batch_seconds = Histogram("uie_batch_seconds", "Time to run a batch.", buckets=_SECONDS, registry=registry)
        self.waiting = Gauge("uie_waiting_texts", "Texts accepted and not yet answered.", registry=registry)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._request_seconds(route).observe(seconds)
