"""Waiting for the regions to say that all is well."""

from app.errors import Failure
from chaos.history import now
from regions.local.deployment import LocalDeployment
from regions.status import RegionStatus
from regions.waiting import Timeout, wait_until

FRESH_SECONDS = 4  # A healthy lag is about 2 s, and pages turn stale at 5 s.
PATIENCE_SECONDS = 90


def troubles(deployment: LocalDeployment, since: int = 0) -> list[str]:
    """Whatever keeps a region from serving, with all its parts, fresh pages that are newer than `since`."""
    most_lag = min(FRESH_SECONDS, (now() - since) / 1000)
    statuses = map(deployment.status, deployment.topology.regions)
    return [f"{status.name} {trouble}" for status in statuses for trouble in _troubles(status, most_lag)]


def wait_whole(deployment: LocalDeployment, since: int = 0) -> None:
    """`since` is when a fault ended: after a short one, a region that is still stuck looks fresh for a while."""
    try:
        wait_until(lambda: not troubles(deployment, since), PATIENCE_SECONDS, "The regions are not whole")
    except Timeout as timeout:
        raise Failure(f"{timeout}: {', '.join(troubles(deployment, since))}.") from None


def wait_serving(deployment: LocalDeployment, region: str) -> None:
    """Until the region passes the router's health check."""

    def serving() -> bool:
        status = deployment.status(region)
        return status.takes_traffic or status.state == "evacuated"

    wait_until(serving, PATIENCE_SECONDS, f"{region} does not serve again")


def _troubles(status: RegionStatus, most_lag: float) -> list[str]:
    return [
        *([] if status.state == "serving" else [f"is {status.state}"]),
        *(f"has trouble with {part}" for part in status.unhealthy),
        *(f"is behind on {origin}" for origin, lag in status.lag.items() if lag is None or lag > most_lag),
    ]
