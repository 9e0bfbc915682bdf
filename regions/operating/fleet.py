"""A deployment's regions, as an operator reaches them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx
import msgspec

from app.errors import Failure, NotFound, Unavailable, WrongCall
from regions.status import RegionStatus, client, region_status
from regions.topology import Topology

K = TypeVar("K")
T = TypeVar("T")
Report = Callable[[str], None]

QUICKLY = 2.0  # Seconds, as long as the routers' health checks wait.
_PATIENTLY = 50.0  # Short of the load balancer's limit.
_PROBLEM = "application/problem+json"


@dataclass(frozen=True)
class Fleet:
    topology: Topology
    router: str
    urls: Mapping[str, str]
    tokens: Callable[[], Sequence[str]] = field(repr=False)  # Several while one is being rotated.
    copy_rows: Callable[[str, str], None]  # Into a region's Cassandra, from a peer's.
    # Says which region the router gives a region's own clients. DNS cannot be asked that.
    routed_to: Callable[[str], str | None] | None = None

    @property
    def names(self) -> list[str]:
        return list(self.urls)

    def status(self, name: str, seconds: float = QUICKLY) -> RegionStatus:
        return region_status(name, self.urls[name], seconds=seconds)

    def ask(
        self,
        name: str,
        request: str,
        shape: type[T],
        body: object = None,
        seconds: float = _PATIENTLY,
        **query: str | int,
    ) -> T:
        """`request` is a method and a path under /operator. Raises `Unavailable` if trying again may work."""
        method, path = request.split()
        for token in self.tokens():
            try:
                response = client().request(
                    method,
                    f"{self.urls[name]}/operator{path}",
                    params=query,
                    json=msgspec.to_builtins(body),
                    headers={"Authorization": f"Bearer {token}"},
                    timeout=httpx.Timeout(seconds, connect=QUICKLY),
                )
            except httpx.TransportError as error:
                raise Unavailable(f"{name} does not answer: {error}") from None
            if response.status_code != 401:
                return msgspec.convert(_data(name, response), shape, str_keys=True)
        raise Failure(f"{name} does not take the operator's token")

    def tell(
        self, name: str, request: str, body: object = None, seconds: float = _PATIENTLY, **query: Any
    ) -> None:
        self.ask(name, request, type(None), body, seconds, **query)


def in_each(
    names: Iterable[K], work: Callable[[K], T], at_once: int = 16
) -> tuple[dict[K, T], dict[K, Failure]]:
    """Side by side, so that a dead region costs its timeout once. Returns the results, and the failures."""
    pool = ThreadPoolExecutor(at_once)
    try:
        futures = {name: pool.submit(work, name) for name in names}
        wait(futures.values())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the queue.
    failures = {
        name: error for name, each in futures.items() if isinstance(error := each.exception(), Failure)
    }
    return {name: each.result() for name, each in futures.items() if name not in failures}, failures


def in_any(names: Iterable[str], work: Callable[[str], T]) -> tuple[dict[str, T], dict[str, Failure]]:
    """As `in_each`, but fails if all do."""
    results, failures = in_each(names, work)
    if not results:
        raise Failure(together(failures))
    return results, failures


def together(failures: Mapping[K, Failure]) -> str:
    return "\n".join(dict.fromkeys(map(str, failures.values())))


def _data(name: str, response: httpx.Response) -> object:
    status = response.status_code
    if (sender := response.headers.get("X-Region")) != name:
        answered = f"region {sender}" if sender else f"something else, with {status}"
        raise Unavailable(f"{name} does not answer: its address is answered by {answered}")
    if response.is_success:
        return response.json()["data"]
    detail = response.json()["detail"] if response.headers.get("Content-Type") == _PROBLEM else status
    raise {400: WrongCall, 404: NotFound, 503: Unavailable}.get(status, Failure)(f"{name}: {detail}")
