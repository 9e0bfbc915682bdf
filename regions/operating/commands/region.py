import time
from typing import Annotated

from cyclopts import App, Parameter, validators

from app.operating.shapes import Overview
from regions.arguments import Json, TopologyFile
from regions.operating import audit as auditing
from regions.operating import evacuate as evacuating
from regions.operating import restore as restoring
from regions.operating.commands import open_fleet
from regions.terminal import moment, progress, show, show_rows

app = App(name="region", help="Take a region out of service, or bring it back.")

_DNS = "DNS follows in about 90 s, and open connections within 60 s more."


@app.command
def evacuate(name: str, /, *, dry_run: bool = False, topology: TopologyFile = None) -> None:
    """Move a region's traffic to the others, and keep it out until it is restored. It needs nothing from it.

    Example: `everfeed region evacuate east --dry-run`

    Parameters
    ----------
    name
        The region. It may not be the last one in service.
    dry_run
        Check that it can be done and say where the traffic would go, but change nothing.
    """
    fleet, began = open_fleet(topology), time.monotonic()
    if dry_run:
        survivors = evacuating.survivors(fleet, name)
        fleet.ask(survivors[0].name, "GET /overview", Overview)  # A wrong token should show now.
        show(f"{name} can be evacuated. Its clients would go to:")
        return show(
            *(f"  {each.name}, which is {each.condition}" for each in survivors), "Nothing was changed."
        )
    with progress() as report:
        evacuating.evacuate(fleet, name, report)
    left = f"The router left it after {time.monotonic() - began:.1f} s." if fleet.routed_to else _DNS
    return show(f"{name} is evacuated. {left}", f"`everfeed region restore {name}` brings it back.")


@app.command
def restore(
    name: str,
    /,
    *,
    rebuild: bool = False,
    streamed: bool = False,
    force: bool = False,
    warm: Annotated[int, Parameter(validator=validators.Number(gte=0))] = restoring.WARM_SECONDS,
    topology: TopologyFile = None,
) -> None:
    """Let traffic back into a region once it is complete, rebuilding its data first if that was lost.

    Example: `everfeed region restore east`

    Parameters
    ----------
    name
        The region. Its processes must be running.
    rebuild
        Copy a peer's data even though nothing is known to be missing.
    streamed
        With your own Cassandra: `nodetool rebuild` has been run, as this command asked.
    force
        Let it serve at once, though it is behind. For when the regions in service have failed.
    warm
        The most seconds to spend on caching recent readers' feeds.
    """
    fleet = open_fleet(topology, streamed)
    with progress() as report:
        restoring.restore(fleet, name, report, rebuild, force, warm)
    show(f"{name} is {'' if force else 'complete and '}in service.{'' if fleet.routed_to else f' {_DNS}'}")


@app.command
def audit(
    *,
    count: Annotated[int, Parameter(alias="-n", validator=validators.Number(gte=1, lte=10_000))] = 20,
    json: Json = False,
    topology: TopologyFile = None,
) -> None:
    """List what operators have done: when, who, what, and how it ended.

    Example: `everfeed region audit -n 5`

    Parameters
    ----------
    count
        How many of the latest records.
    """
    rows = [
        (moment(each.began // 1_000), each.operator, each.action, each.outcome or "unfinished")
        for each in auditing.newest(open_fleet(topology), count)
    ]
    show_rows(("when", "who", "what", "outcome"), rows, json, "No operator has done anything yet.")
