import time
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from app.clock import now_ms
from app.errors import WrongCall
from regions.arguments import Json, TopologyFile
from regions.operating.commands import local_deployment, open_fleet
from regions.operating.fleet import Fleet
from regions.operating.survey import Glance, survey
from regions.terminal import moment, plain, show, show_json, table

if TYPE_CHECKING:
    from regions.local.deployment import LocalDeployment
    from regions.local.process import Process

_HEADERS = ("region", "state", "reads/s", "writes/s", "errors/s", "lag", "unhealthy", "url")


def status(*, json: Json = False, watch: bool = False, topology: TopologyFile = None) -> None:
    """Show each region's state, traffic, lag behind every origin, and unhealthy parts.

    Example: `everfeed status --watch`

    Parameters
    ----------
    watch
        Keep it up to date, until Ctrl-C.
    """
    if json and watch:
        raise WrongCall("Give --json or --watch, not both.")
    fleet, local = open_fleet(topology), local_deployment(topology)
    if json:
        show_json(_report(fleet, local))
    elif watch:
        _watch(fleet, local)
    else:
        show(*_screen(fleet, local))


def _watch(fleet: Fleet, local: "LocalDeployment | None") -> None:
    with Live(auto_refresh=False) as live:
        while True:
            parts = [moment(now_ms()), *_screen(fleet, local)]
            if live.console.is_terminal:
                lines = (Text(plain(part)) if isinstance(part, str) else part for part in parts)
                live.update(Group(*lines), refresh=True)
            else:
                show(*parts, "")
            time.sleep(1)


def _report(fleet: Fleet, local: "LocalDeployment | None") -> dict[str, object]:
    def described(processes: "list[Process]") -> dict[str, object]:
        keys = ("name", "role", "pid", "address", "running")
        return {"processes": [{key: getattr(process, key) for key in keys} for process in processes]}

    regions = [
        asdict(each.status)
        | {"evacuated": each.evacuated, "traffic": each.traffic, "dead_letters": each.dead_letters}
        | (described(local.processes(each.status.name)) if local else {})
        for each in survey(fleet)
    ]
    shared = described([each for each in local.processes() if not each.region]) if local else {}
    return {"router": fleet.router, "regions": regions} | shared


def _screen(fleet: Fleet, local: "LocalDeployment | None") -> list[Table | str]:
    glances = survey(fleet)
    notes = [note for each in glances for note in _notes(each)] + (_local_notes(local) if local else [])
    return [table(_HEADERS, map(_row, glances)), "", f"Router: {fleet.router}", *dict.fromkeys(notes)]


def _row(glance: Glance) -> list[str | Text]:
    region, traffic = glance.status, glance.traffic
    state = region.state + ", evacuated" * (glance.evacuated and region.state != "evacuated")
    lag = ", ".join(f"{origin} {'?' if s is None else f'{s:,.1f} s'}" for origin, s in region.lag.items())
    return [
        region.name,
        Text(plain(state), "green" if region.takes_traffic else "yellow" if state == "evacuated" else "red"),
        *(map("{:,.1f}".format, asdict(traffic).values()) if traffic else "---"),
        Text(plain(lag), "" if region.fresh else "red"),
        Text(plain(", ".join(region.unhealthy)), "red"),
        region.url,
    ]


def _notes(glance: Glance) -> list[str]:
    name, notes = glance.status.name, []
    if glance.held_out:
        notes.append(f"{name} gets no traffic until `everfeed region restore {name}`.")
    if glance.dead_letters:
        notes.append(f"{name} has dead letters ({glance.dead_letters}): `everfeed dead-letters list`.")
    if glance.withheld:
        notes.append(f"Traffic is not known: {glance.withheld}")
    return notes


def _local_notes(local: "LocalDeployment") -> list[str]:
    if not local.running:
        return ["Nothing is running. `everfeed up` starts the regions."]
    stopped = [process.name for process in local.processes() if not process.running]
    notes = [f"Not running: {', '.join(stopped)}. `everfeed up` starts them."] if stopped else []
    if local.wan.running and (broken := [link.name for link in local.wan.links() if not link.healthy]):
        notes.append(f"Broken WAN links: {', '.join(broken)}. `everfeed up` heals them.")
    return notes
