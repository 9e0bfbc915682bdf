"""What a deployment's regions say of themselves, wherever they run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import httpx

from app.clock import STALE_AFTER

DOWN = "down"


@dataclass(frozen=True)
class RegionStatus:
    name: str
    url: str
    state: str = DOWN  # The region's own word, unless its API does not answer.
    lag: dict[str, float | None] = field(default_factory=dict)  # Seconds, by origin.
    unhealthy: list[str] = field(default_factory=list)
    takes_traffic: bool = False  # It passes the router's health check.

    @property
    def behind(self) -> list[str]:
        return [origin for origin, lag in self.lag.items() if lag is None or lag * 1_000 > STALE_AFTER]

    @property
    def fresh(self) -> bool:
        return bool(self.lag) and not self.behind

    @property
    def condition(self) -> str:
        """In a few words, after "it is"."""
        troubles = {"unhealthy": self.unhealthy, "behind on": self.behind}
        said = "; ".join(f"{trouble}: {', '.join(names)}" for trouble, names in troubles.items() if names)
        return f"{self.state} ({said})" if said else self.state


def region_status(name: str, url: str, seconds: float = 4) -> RegionStatus:
    """Never raises: a region that does not answer, or not as itself, is down."""
    response = probe(f"{url}/health/region", seconds=seconds)
    try:
        health = response.json() if response else {}
        if response and health["region"] == name:
            state, lag, unhealthy = health["state"], health["lag"], health["unhealthy"]
            return RegionStatus(name, url, state, lag, unhealthy, response.is_success)
    except (ValueError, KeyError, TypeError):
        pass
    return RegionStatus(name, url)


def probe(url: str, headers: Mapping[str, str] = {}, seconds: float = 4) -> httpx.Response | None:
    """The answer to a GET, or None if there is none in time."""
    try:
        return client().get(url, headers=headers, timeout=seconds)
    except httpx.TransportError:
        return None


def succeeds(url: str, seconds: float = 4) -> bool:
    response = probe(url, seconds=seconds)
    return response is not None and response.is_success


@cache
def client() -> httpx.Client:
    # Loopback never goes through the user's HTTP proxy.
    return httpx.Client(headers={"Connection": "close"}, mounts={"all://127.0.0.1": None})
