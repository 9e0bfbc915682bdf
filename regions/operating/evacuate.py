"""Takes a region out of service, with no control plane and nothing from the region itself."""

from collections.abc import Iterable
from functools import partial

from app.errors import Failure
from regions.operating.audit import audited
from regions.operating.fleet import QUICKLY, Fleet, Report, in_each, together
from regions.status import RegionStatus, succeeds
from regions.waiting import wait_until

_SLOWLY = 10
_PATIENCE = 30


def survivors(fleet: Fleet, name: str) -> list[RegionStatus]:
    """The regions that would take its clients, nearest first. Refuses if there are none."""
    names = fleet.topology.peers_of(fleet.topology.known(name))
    for seconds in (QUICKLY, _SLOWLY):  # One that is already taking the load may be slow to answer.
        peers = in_each(names, partial(fleet.status, seconds=seconds))[0].values()
        if serving := [peer for peer in peers if peer.takes_traffic]:
            return serving
    states = "".join(f" {peer.name} is {peer.condition}." for peer in peers)
    remedies = "".join(
        f"\n`everfeed region restore {peer.name}` brings {peer.name} back; add --force if {name} is down."
        for peer in peers
        if peer.state == "evacuated"
    )
    raise Failure(f"{name} cannot be evacuated: no other region is in service.{states}{remedies}")


def evacuate(fleet: Fleet, name: str, report: Report) -> None:
    """Returns once the router has left the region, or in the cloud once DNS's checks can see the flag."""
    with audited(fleet, f"evacuate {fleet.topology.known(name)}", report, sick=name):
        others = [peer.name for peer in survivors(fleet, name)]
        flagged, failures = flag(fleet, name, True, others, _SLOWLY)
        if not flagged:
            raise Failure(f"{name} was not evacuated:\n{together(failures)}")
        # The rest are told too if they listen, since replication to them may be down.
        flag(fleet, name, True, [other for other in fleet.names if other not in others])
        report(f"Waiting for the router to leave {name}")
        wait_until(
            lambda: any(vetoes(fleet, other, name) for other in flagged),
            _PATIENCE,
            f"No peer says that {name} is evacuated",
        )
        # Another operator may have evacuated them in the same moment.
        if all(status.state == "evacuated" for status in in_each(others, fleet.status)[0].values()):
            flag(fleet, name, False, fleet.names)
            raise Failure(f"{name} stays in service, since {' and '.join(others)} left it meanwhile.")
        if routed_to := fleet.routed_to:
            wait_until(lambda: routed_to(name) in others, _PATIENCE, f"The router has not left {name}")


def flag(
    fleet: Fleet, name: str, evacuated: bool, told: Iterable[str], seconds: float = QUICKLY
) -> tuple[dict[str, None], dict[str, Failure]]:
    return in_each(told, lambda other: fleet.tell(other, f"PUT /evacuations/{name}", evacuated, seconds))


def vetoes(fleet: Fleet, peer: str, name: str) -> bool:
    """Asks what DNS's health checks ask."""
    return succeeds(f"{fleet.urls[peer]}/evacuate/{name}", QUICKLY)
