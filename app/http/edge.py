"""What happens around every request: its id, its limits, the region's gate and its line in the log."""

import random
import re
import time
from collections.abc import Iterable
from functools import cache

from fastapi.routing import APIRoute
from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from app.errors import Failure, TooLarge, Unavailable
from app.http.problems import problem
from app.logs import log, log_often
from app.membership import State
from app.region import Region
from app.signals import metrics

MAX_BODY_BYTES = 65_536
# Past these, more work would only make all of it slow. A write spends most of its time waiting on the WAN.
MOST_IN_FLIGHT = {"reads": 256, "writes": 512, "streams": 10_000}
_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")


class Edge:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._in_flight = dict.fromkeys(MOST_IN_FLIGHT, 0)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0
        region: Region = scope["app"].state.region
        path = scope["path"] = scope["raw_path"].decode("latin-1")  # See `paths`.
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = given.decode() if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        bind_contextvars(request_id=request_id)
        headers = [(b"x-request-id", request_id.encode()), (b"x-region", region.settings.region.encode())]
        if region.membership.own is State.EVACUATED and scope["type"] == "http":
            headers.append((b"connection", b"close"))  # So that the client looks the name up again.

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"].endswith(("http.response.start", "websocket.accept")):
                status = message.get("status", 101)
                message["headers"] = [*message.get("headers", ()), *headers]
            await send(message)

        try:
            await (self._admit if path.startswith("/v1/") else self._app)(scope, receive, stamped)
        except Exception as error:
            if not isinstance(error, Failure):
                log.exception("request failed")
            if not status:
                await problem(error)(scope, receive, stamped)
        if not path.startswith(("/health/", "/evacuate/", "/metrics")):
            _record(scope, request_id, status, time.perf_counter() - started)
        return None

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        region: Region = scope["app"].state.region
        if (state := region.membership.own) in (State.REBUILDING, State.CATCHING_UP):
            raise Unavailable("this region is being restored, and serves no one until it is complete")
        if state is State.UNKNOWN and not all(region.lookout.view.through.values()):
            raise Unavailable(
                "this region's Cassandra has not answered yet, and its cache cannot vouch for it"
            )
        kind = kind_of(scope)
        if kind == "writes":  # First, so that a slow sender takes up no place.
            receive = await _limited(receive)
        if self._in_flight[kind] >= MOST_IN_FLIGHT[kind]:
            raise Unavailable(f"this process has too many {kind} in hand")
        self._in_flight[kind] += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._in_flight[kind] -= 1


def declare_series(routes: Iterable[APIRoute]) -> None:
    """Prometheus would not count the failures that come before a series is first scraped."""
    for route in routes:
        for status in (429, 500, 503):
            _series(kind_of({"method": min(route.methods or ())}), route.name, status)
    for kinds in ("reads", "writes"):
        _series(kinds, "none", 503)


def _record(scope: Scope, request_id: str, status: int, seconds: float) -> None:
    method, path, user = scope.get("method", "GET"), scope["path"], scope.get("user")
    ms = round(1_000 * seconds, 1)
    log_often("request", method=method, path=path, user=user, status=status, ms=ms, request_id=request_id)
    if path.startswith("/v1/"):
        route = scope.get("route")
        counter, histogram = _series(kind_of(scope), route.name if route else "none", status)
        counter.inc()
        if histogram:
            histogram.observe(seconds)


@cache
def _series(kinds: str, route: str, status: int) -> tuple[Counter, Histogram | None]:
    kind = kinds.removesuffix("s")
    histogram = None if kind == "stream" else metrics.request_seconds.labels(kind)
    return metrics.requests.labels(kind, route, status), histogram


def kind_of(scope: Scope) -> str:
    return {None: "streams", "GET": "reads"}.get(scope.get("method"), "writes")


async def _limited(receive: Receive) -> Receive:
    """Reads the body, and stops as soon as it passes the limit."""
    messages: list[Message] = []
    size = 0
    while not messages or messages[-1].get("more_body"):
        messages.append(await receive())
        if (size := size + len(messages[-1].get("body", b""))) > MAX_BODY_BYTES:
            raise TooLarge(f"a request's body has at most {MAX_BODY_BYTES} bytes")

    async def replay() -> Message:
        return messages.pop(0) if messages else await receive()

    return replay
