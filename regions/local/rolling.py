"""Restarting the service a region at a time, each while it is evacuated, so that no request fails."""

from collections.abc import Sequence
from pathlib import Path

from app.errors import Failure, WrongCall
from regions.local import startup
from regions.local.deployment import NOT_RUNNING, LocalDeployment
from regions.local.files import turn
from regions.operating.audit import audited
from regions.operating.commands import local_deployment
from regions.operating.evacuate import evacuate
from regions.operating.fleet import Report
from regions.operating.restore import restore
from regions.operating.survey import survey

ROLES = ("api", "worker")


def running_here(topology: Path | None) -> LocalDeployment:
    if not (deployment := local_deployment(topology)):
        raise WrongCall(
            "EVERFEED_DOMAIN is set, and this is for local regions. In the cloud, Pulumi does it."
        )
    if not deployment.router.running:
        raise Failure(NOT_RUNNING)
    return deployment


def roll(deployment: LocalDeployment, names: Sequence[str], roles: Sequence[str], report: Report) -> None:
    """Stops at the first region that does not come back, which stays evacuated while the others serve.

    A region that was out of service before is restarted first, and left out.
    """
    fleet = deployment.fleet
    names = [fleet.topology.known(name) for name in names]
    with turn(deployment.home):
        deployment.migrate(report)
        before = survey(fleet)
        out = {each.status.name for each in before if each.held_out}
        # Such a region served incomplete before, and the restart may be what mends it.
        incomplete = {each.status.name for each in before if each.dead_letters}
        for name in sorted(names, key=lambda name: name not in out):
            if in_service := name not in out:
                evacuate(fleet, name, report)
            try:
                with audited(fleet, f"restart {name} {' and '.join(roles)}", report, sick=name):
                    _restart(deployment, name, roles, report)
                if in_service:  # Its cache was kept, and is warm.
                    restore(fleet, name, report, force=name in incomplete, warm_seconds=0)
            except BaseException:
                report(f"{name} may be out of service: `everfeed up`, then `everfeed region restore {name}`")
                raise
            if not in_service:
                report(f"{name} was out of service before, and stays so")


def _restart(deployment: LocalDeployment, name: str, roles: Sequence[str], report: Report) -> None:
    report(f"Restarting {name}'s {' and '.join(roles)}")
    processes = [process for role in roles for process in deployment.processes(name, role)]
    for process in processes:
        process.stop()
    startup.start_all(processes)
