"""OpenTelemetry traces. An event carries its request's context, so that every region's fan-out joins the trace."""

import random
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from app.settings import Settings

if TYPE_CHECKING:
    from opentelemetry.sdk.trace.sampling import Sampler

_W3C = TraceContextTextMapPropagator()
_NO_SPAN = nullcontext()


@contextmanager
def exporting(settings: Settings) -> Iterator[None]:
    """Does nothing unless an endpoint is set."""
    if not settings.signals.otlp_endpoint:
        yield
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(
        resource=Resource.create({"service.name": "everfeed", "everfeed.region": settings.region}),
        sampler=sampler(settings.signals.traced_share),
    )
    exporter = OTLPSpanExporter(f"{settings.signals.otlp_endpoint.rstrip('/')}/v1/traces", timeout=3)
    provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=1_000))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()


def sampler(share: float) -> "Sampler":
    """Keeps that share of requests, by lot, and every span that follows from one that was kept.

    The SDK's samplers go by the parent's flag or the trace's id, and a client's `traceparent` chooses both.
    """
    from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, ALWAYS_ON, DEFAULT_OFF, Sampler, SamplingResult

    class ByLot(Sampler):
        def should_sample(
            self, parent_context: Any, trace_id: int, name: str, kind: Any = None, *rest: Any, **named: Any
        ) -> SamplingResult:
            judge: Sampler = DEFAULT_OFF  # Follows the parent.
            if kind is trace.SpanKind.SERVER:
                judge = ALWAYS_ON if random.random() < share else ALWAYS_OFF
            return judge.should_sample(parent_context, trace_id, name, kind, *rest, **named)

        def get_description(self) -> str:
            return f"ByLot{{{share}}}"

    return ByLot()


def current() -> str | None:
    """The `traceparent` of the span in hand, if it is being recorded."""
    carrier: dict[str, str] = {}
    if trace.get_current_span().is_recording():
        _W3C.inject(carrier)
    return carrier.get("traceparent")


def span(name: str, parent: str | None, **attributes: str) -> AbstractContextManager[object]:
    """Only within a trace."""
    if not parent:
        return _NO_SPAN
    context = _W3C.extract({"traceparent": parent})
    return trace.get_tracer("everfeed").start_as_current_span(name, context, attributes=attributes)
