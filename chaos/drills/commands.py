"""`everfeed drill`. It imports what it needs when it runs, to keep --help quick."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from app.errors import WrongCall
from regions.arguments import TopologyFile

RATE = 12  # Half the chaos suite's, since a small machine also has Prometheus and the commands to run.


def drill(
    *runbooks: str,
    all_: Annotated[bool, Parameter(name="--all")] = False,
    step: bool = False,
    seed: int = 1,
    out: Path | None = None,
    on: Literal["auto", "running", "scratch"] = "auto",
    topology: TopologyFile = None,
) -> None:
    """Under load, inject a runbook's fault, wait for its alert, run its commands and check the promises.

    Only local regions are struck. Exits with 1 unless every drill passes.

    Example: `everfeed drill region-down --step`

    Parameters
    ----------
    runbooks
        Names from `everfeed runbook`, or your own copies, such as ops/region-down.md.
    all_
        Every runbook that has a drill.
    step
        Wait for you at each step, for training.
    seed
        Picks the region and the workload.
    out
        A new or empty folder for the report. By default one under .everfeed/reports.
    on
        Your running regions, or scratch ones that are removed afterwards. `auto` takes the running ones if
        there are any, unless a drill destroys data.
    """
    from chaos import suite, terminal
    from chaos.drills.catalogue import DRILLS
    from chaos.drills.conduct import scenario_of
    from chaos.drills.trainee import Trainee
    from chaos.run import Options
    from regions.local.deployment import LocalDeployment
    from regions.signals.runbooks import find
    from regions.terminal import interruptible

    if bool(runbooks) == all_:
        raise WrongCall(f"Either name a runbook or give --all. These have a drill: {', '.join(DRILLS)}.")
    chosen = [scenario_of(find(name), Trainee() if step else None) for name in runbooks or DRILLS]
    user = LocalDeployment.open(topology)
    folder = suite.new_folder(out, user.home)
    steps = nullcontext(terminal.note) if step else terminal.progress()  # A spinner would hide the prompts.
    with interruptible(), steps as say:
        reports = suite.run_all(user, on, chosen, [seed], folder, Options(short=True, rate=RATE), say)
    terminal.conclude(reports, folder)
