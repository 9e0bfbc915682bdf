from typing import Literal

from regions.arguments import TopologyFile
from regions.local.rolling import ROLES, roll, running_here
from regions.terminal import progress


def restart(
    *, region: str | None = None, role: Literal["api", "worker"] | None = None, topology: TopologyFile = None
) -> None:
    """Restart the APIs and workers on the installed code, a region at a time, failing no request.

    New tables and columns are made first. Each region is then evacuated, restarted and restored.

    Example: `everfeed restart --region east --role worker`

    Parameters
    ----------
    region
        Only this region.
    role
        Only this role.
    """
    deployment = running_here(topology)
    names = list(deployment.topology.regions) if region is None else [region]
    with progress() as report:
        roll(deployment, names, [role] if role else ROLES, report)
    print(f"Restarted {', '.join(names)}.")
