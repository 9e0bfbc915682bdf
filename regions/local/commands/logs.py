import os
from typing import Annotated

from cyclopts import Parameter, validators

from app.errors import Failure, WrongCall
from regions.arguments import Unneeded
from regions.local.files import default_home


def logs(
    *names: str,
    lines: Annotated[int, Parameter(alias="-n", validator=validators.Number(gte=0))] = 20,
    follow: Annotated[bool, Parameter(alias="-f")] = False,
    topology: Unneeded = None,
) -> None:
    """Show the end of the local processes' logs.

    Example: `everfeed logs east api --follow`

    Parameters
    ----------
    names
        Regions, roles or processes, such as west, worker or east-redis-0. A log must match them all.
    lines
        How many lines of each log.
    follow
        Go on printing as the logs grow.
    """
    directory = default_home() / "logs"
    if not (known := sorted(log.stem for log in directory.glob("*.log"))):
        raise Failure(f"There are no logs in {directory}. `everfeed up` starts the regions.")
    chosen = [f"{log}.log" for log in known if all(f"-{name}-" in f"-{log}-" for name in names)]
    if not chosen:
        raise WrongCall(f"No log matches {' '.join(names)}. There are: {', '.join(known)}.")
    os.chdir(directory)
    os.execvp("tail", ["tail", "-n", str(lines), *(["-F"] if follow else []), *chosen])
