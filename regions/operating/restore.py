"""Brings a region back into service, and only once it is complete. Safe to interrupt and to repeat."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import tenacity

from app.clock import STALE_AFTER
from app.errors import Failure, Unavailable
from app.membership import State
from app.operating.shapes import Rebuild, Standing
from app.tasks import chunks
from regions.operating.audit import audited
from regions.operating.evacuate import evacuate, flag, vetoes
from regions.operating.fleet import Fleet, Report, in_each, together
from regions.operating.readers import recent_readers
from regions.waiting import wait_until

T = TypeVar("T")

WARM_SECONDS = 60
_PATIENCE = 60
_CACHE_PATIENCE = 10
_READERS_A_CALL = 25
_CALLS_AT_ONCE = 4
_FORCE = "With --force it serves as it is, and its pages say that they are stale."


def restore(
    fleet: Fleet,
    name: str,
    report: Report,
    rebuild: bool = False,
    force: bool = False,
    warm_seconds: float = WARM_SECONDS,
) -> None:
    """`force` is for when no complete region is left. Even then, one that has lost its data stays out."""
    action = f"restore {fleet.topology.known(name)}{' --rebuild' * rebuild}{' --force' * force}"
    with audited(fleet, action, report, sick=name):
        report(f"Waiting for {name}'s API and Cassandra")
        if was_empty := _standing(fleet, name).state is State.REBUILDING:
            _rebuild(fleet, name, report)
        holes = not force and _catch_up(fleet, name, report).holes
        if holes or (rebuild and not was_empty):
            if fleet.status(name).takes_traffic:  # Its cache is about to be emptied.
                evacuate(fleet, name, report)
            _rebuild(fleet, name, report)
        if not force:
            _check_complete(name, _standing(fleet, name))
        if warm_seconds and not force and not fleet.status(name).takes_traffic:
            _warm(fleet, name, report, warm_seconds)
        _admit(fleet, name, report)


def _standing(fleet: Fleet, name: str) -> Standing:
    return _patiently(lambda: fleet.ask(name, "GET /standing", Standing, seconds=10))


def _rebuild(fleet: Fleet, name: str, report: Report) -> None:
    rebuild = _patiently(lambda: fleet.ask(name, "POST /rebuild/begin", Rebuild))
    for source in rebuild.sources:
        report(f"Copying {source}'s data into {name}")
        fleet.copy_rows(name, source)
    _patiently(lambda: fleet.tell(name, "POST /rebuild/finish", rebuild))


def _catch_up(fleet: Fleet, name: str, report: Report) -> Standing:
    """Until it has every event made before now, and keeps up. It may take as long as it keeps gaining."""
    report(f"Waiting for {name} to catch up")
    standing = _standing(fleet, name)
    began = gained_at = reported_at = standing.now
    least = float("inf")
    while behind := {
        origin: standing.now - reached
        for origin, reached in standing.reached.items()
        if reached < max(began, standing.now - STALE_AFTER)
    }:
        if (lag := sum(behind.values())) < least:
            least, gained_at = lag, standing.now
        elif standing.now - gained_at > _PATIENCE * 1_000:
            raise Failure(
                f"{name} is not catching up with {', '.join(behind)}. Check the workers, Kafka and the link"
                f" on both sides, and run this again. {_FORCE}"
            )
        if standing.now - reported_at > 10_000:
            reported_at = standing.now
            lags = (f"{ms / 1_000:,.0f} s behind {origin}" for origin, ms in behind.items())
            report(f"Waiting for {name} to catch up: it is {', '.join(lags)}")
        time.sleep(0.3)
        standing = _standing(fleet, name)
    return standing


def _check_complete(name: str, standing: Standing) -> None:
    if standing.dead_letters:
        raise Failure(f"{name} is not complete: see `everfeed dead-letters list`. {_FORCE}")
    if standing.holes:
        raise Failure(f"{name} has missed more events of {', '.join(standing.holes)}. Run this again.")


def _warm(fleet: Fleet, name: str, report: Report, seconds: float) -> None:
    """A cold cache is slow but right, so a failure here keeps no region out."""
    deadline, readers = time.monotonic() + seconds, recent_readers(fleet, fleet.names)
    report(f"Warming {name}'s cache for {len(readers):,} recent readers")

    def warm(some: Sequence[str]) -> int:
        nonlocal deadline
        if time.monotonic() > deadline:
            return 0
        try:
            return _patiently(lambda: fleet.ask(name, "POST /warm", int, some), _CACHE_PATIENCE)
        except Unavailable:
            deadline = 0
            raise

    warmed, failures = in_each(chunks(tuple(readers), _READERS_A_CALL), warm, _CALLS_AT_ONCE)
    report(f"Warmed {sum(warmed.values()):,} of {len(readers):,} feeds. {together(failures)}".strip())


def _admit(fleet: Fleet, name: str, report: Report) -> None:
    report(f"Letting traffic into {name}")
    _patiently(lambda: fleet.tell(name, "POST /admit"))
    told, _ = flag(fleet, name, False, fleet.topology.peers_of(name))

    def admitted() -> bool:
        vetoed = any(in_each(told, lambda peer: vetoes(fleet, peer, name))[0].values())
        return not vetoed and fleet.status(name).takes_traffic

    wait_until(admitted, _PATIENCE, f"{name} does not pass the router's checks")
    if routed_to := fleet.routed_to:
        wait_until(lambda: routed_to(name) == name, _PATIENCE, f"The router does not send clients to {name}")


def _patiently(step: Callable[[], T], seconds: float = _PATIENCE) -> T:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Unavailable),
        wait=tenacity.wait_fixed(0.3),
        stop=tenacity.stop_after_delay(seconds),
        reraise=True,
    )(step)
