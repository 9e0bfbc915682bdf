"""The figures of a report, computed from a history alone."""

import math
from bisect import bisect_right
from collections import defaultdict
from statistics import median_low

from msgspec import Struct

from chaos.checkers.clock import STALE_AFTER
from chaos.checkers.losses import losses
from chaos.checkers.model import Model
from chaos.checkers.outages import Periods
from chaos.history import ROUTER, FaultWindow, History, Message, Operation, Page


class Recovery(Struct, kw_only=True):
    """What one fault cost. None means that the run ended first."""

    fault: FaultWindow
    failed_requests: int
    requests_ms: int | None
    """From the fault's start until requests through the router stopped failing; 0 if none failed."""
    fresh_ms: int | None
    """From the fault's end until every region's pages were fresh again; 0 if they were already."""


class Second(Struct, kw_only=True):
    """The requests that started in one second. A figure is None when no request gave it."""

    time: int
    served: int
    failed: int
    median_ms: int | None
    slowest_ms: int | None
    staleness_ms: int | None
    """The age of the oldest `as_of` on a page."""


def recoveries(history: History) -> list[Recovery]:
    """A fault is charged with what happened from its start until the first fault after its end."""
    operations = Periods(history.operations)
    starts = [*sorted(fault.start for fault in history.faults), math.inf]
    found = []
    for fault in history.faults:
        charged = list(operations.touching(fault.start, starts[bisect_right(starts, fault.end)] - 1))
        fresh = [_until_fresh(fault, region, charged) for region in history.regions]
        found.append(
            Recovery(
                fault=fault,
                failed_requests=sum(not operation.served for operation in charged),
                requests_ms=_until_served(fault, [op for op in charged if op.target == ROUTER]),
                fresh_ms=None if None in fresh else max(wait or 0 for wait in fresh),
            )
        )
    return found


def _until_served(fault: FaultWindow, requests: list[Operation]) -> int | None:
    last_failure = max((index for index, one in enumerate(requests) if not one.served), default=None)
    if last_failure is None:
        return 0
    later = requests[last_failure + 1 :]
    return max(later[0].start - fault.start, 0) if later else None


def _until_fresh(fault: FaultWindow, region: str, operations: list[Operation]) -> int | None:
    """A short fault makes pages stale only after its end, so a fresh page counts once it is the last word."""
    pages = [
        page
        for page in operations
        if isinstance(page, Page)
        and page.outcome == "ok"
        and page.region == region
        and page.start >= fault.end
    ]
    fresh_since: int | None = fault.end if pages else None
    for page in pages:
        if page.stale:
            fresh_since = None
        elif fresh_since is None:
            fresh_since = page.start
        if fresh_since is not None and (page.as_of or 0) > fault.end + STALE_AFTER:
            break
    return None if fresh_since is None else fresh_since - fault.end


def writes_lost(history: History) -> int:
    """Acknowledged writes that the final reads find in no region, even those that promise 1 excuses."""
    return sum(1 for _ in losses(Model(history, excuse_lost_disks=False)))


def series(history: History) -> dict[str, list[Second]]:
    """For each region, the requests that it was sent or served; for the router, those sent through it."""
    seconds: dict[str, dict[int, list[Operation]]] = {
        name: defaultdict(list) for name in (*history.regions, ROUTER)
    }
    for operation in history.operations:
        if operation.phase == "run" and not (isinstance(operation, Message) and operation.served):
            for name in seconds.keys() & {operation.target, operation.region}:
                seconds[name][operation.start // 1000 * 1000].append(operation)
    return {name: [_second(time, of[time]) for time in sorted(of)] for name, of in seconds.items()}


def _second(time: int, requests: list[Operation]) -> Second:
    latencies = [request.end - request.start for request in requests if request.served]
    ages = [page.end - page.as_of for page in requests if isinstance(page, Page) and page.as_of is not None]
    return Second(
        time=time,
        served=len(latencies),
        failed=len(requests) - len(latencies),
        median_ms=median_low(latencies) if latencies else None,
        slowest_ms=max(latencies, default=None),
        staleness_ms=max(ages, default=None),
    )
