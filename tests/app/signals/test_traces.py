from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from opentelemetry.propagate import extract
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import SpanKind

from app.settings import Signals
from app.signals import traces
from regions.local.deployment import LocalDeployment
from tests.support import eventually


@pytest.fixture
def spans(damaged):
    """What the regions send to a collector on loopback, as (trace, region, name)."""
    found = set()

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            for process in sent.resource_spans:
                about = {each.key: each.value.string_value for each in process.resource.attributes}
                for span in (span for scope in process.scope_spans for span in scope.spans):
                    found.add((span.trace_id.hex(), about["everfeed.region"], span.name))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        signals = Signals(otlp_endpoint=f"http://127.0.0.1:{server.server_port}", traced_share=1)
        LocalDeployment(damaged.topology.model_copy(update={"signals": signals}), damaged.home).up()
        yield found
        server.shutdown()


def test_a_trace_follows_a_post_into_both_regions_timelines(spans, alice):
    trace = "0af7651916cd43dd8448eb211c80319c"
    headers = {"traceparent": f"00-{trace}-b7ad6b7169203331-01"}
    assert alice.call("POST", "/v1/posts", headers=headers, json={"content": "traced"}).status_code == 201
    expected = {("east", "POST /v1/posts"), ("east", "fan out"), ("west", "fan out")}
    eventually(lambda: {span[1:] for span in list(spans) if span[0] == trace}, expected)


def traced(share, headers, kind):
    """How many of 2,000 spans are kept."""
    tracer = TracerProvider(traces.sampler(share), shutdown_on_exit=False).get_tracer("test")
    return sum(tracer.start_span("", extract(headers), kind).is_recording() for _ in range(2_000))


INSISTING = {
    "traceparent": f"00-{1:032x}-b7ad6b7169203331-01"
}  # Passes by its flag, and by any ratio of ids.


@pytest.mark.parametrize("headers", [{}, INSISTING, {"traceparent": f"00-{'f' * 32}-b7ad6b7169203331-00"}])
def test_the_share_of_traced_requests_is_not_the_client_s_to_choose(headers):
    assert traced(0, headers, SpanKind.SERVER) == 0
    assert 300 < traced(0.25, headers, SpanKind.SERVER) < 700  # Ten standard deviations each way.
    assert traced(1, headers, SpanKind.SERVER) == 2_000


def test_the_fan_out_of_a_traced_request_is_always_traced():
    assert traced(0.01, INSISTING, SpanKind.INTERNAL) == 2_000
