"""HTTP load. A request that is shed is sent again, on its own time. Any other failure ends the measurement."""

import asyncio
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple
from uuid import uuid4

import aiohttp
import msgspec
import uvloop

from app.errors import Failure

_ATTEMPTS = 3


class Request(NamedTuple):
    url: str
    token: str
    method: str = "GET"
    body: Any = None


class Answer(NamedTuple):
    request: Request
    ms: float
    body: bytes

    @property
    def data(self) -> Any:
        return msgspec.json.decode(self.body)["data"]


def closed_loop(requests: Iterable[Request], at_once: int, keep_bodies: bool = False) -> list[Answer]:
    """As fast as the server goes, for throughput."""
    answers: list[Answer] = []

    async def client(session: aiohttp.ClientSession, queue: Iterator[Request]) -> None:
        for request in queue:
            answers.append(await _send(session, request, time.perf_counter(), keep_bodies))

    async def run() -> None:
        queue = iter(requests)
        async with _session() as session:
            await asyncio.gather(*(client(session, queue) for _ in range(at_once)))

    uvloop.run(run())
    return answers


def open_loop(requests: Sequence[Request], rate: float) -> list[Answer]:
    """At a fixed rate, each timed from when it was due, so that a stall counts against latency."""

    async def run() -> list[Answer]:
        sent = []
        async with _session() as session:
            for due, request in zip(count(time.perf_counter(), 1 / rate), requests):
                await asyncio.sleep(due - time.perf_counter())
                sent.append(asyncio.create_task(_send(session, request, due, keep_body=False)))
            return await asyncio.gather(*sent)

    return uvloop.run(run())


def one(request: Request) -> Answer:
    return closed_loop([request], 1, keep_bodies=True)[0]


def _session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))


async def _send(session: aiohttp.ClientSession, request: Request, began: float, keep_body: bool) -> Answer:
    headers = {"Authorization": f"Bearer {request.token}"}
    if request.method == "POST":
        headers["X-Idempotency-Key"] = uuid4().hex
    for _ in range(_ATTEMPTS):
        async with session.request(
            request.method, request.url, headers=headers, json=request.body
        ) as response:
            body = await response.read()
        if response.status != 503:
            break
        await asyncio.sleep(float(response.headers["Retry-After"]))
    if not response.ok or b'"partial":true' in body[-200:]:
        raise Failure(f"{request.method} {request.url} got {response.status}: {body[-200:]!r}")
    return Answer(request, 1_000 * (time.perf_counter() - began), body if keep_body else b"")
