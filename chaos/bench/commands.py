"""`everfeed bench`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, get_args

from cyclopts import Parameter, validators

from app.errors import Failure

Trial = Literal[
    "graph", "pages", "ranked", "commands", "deliveries", "first-page", "broadcast", "likes", "latency",
    "sharing", "streams", "checkers",
]  # fmt: skip


def bench(
    *trials: Trial,
    json: bool = False,
    out: Path | None = None,
    scale: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100))] = 1,
    graph: Annotated[Path | None, Parameter(validator=validators.Path(exists=True, dir_okay=False))] = None,
    mutual: bool = False,
    soak: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=24 * 60))] = 0,
) -> None:
    """Measure Everfeed beside the usual recipe, on two regions of its own. Exits with 1 if a target is missed.

    Example: `everfeed bench pages deliveries`

    Parameters
    ----------
    trials
        By default all of them, or none with --soak.
    json
        Print JSON in place of the table.
    out
        A new or empty folder for the JSON and the plots. By default one under .everfeed/reports.
    scale
        Multiplies the graph, the readers, the backlog and the history.
    graph
        An edge list for the trial `graph`, in place of a generated one.
    mutual
        Each line of that list is a friendship.
    soak
        Minutes for which to hold half the highest rate at the end, watching memory.
    """
    from chaos import suite, terminal
    from chaos.arena import scratch_regions
    from chaos.bench import report
    from chaos.bench.stage import Stage
    from chaos.bench.suite import measure
    from regions.local.deployment import LocalDeployment
    from regions.topology import DEFAULT, load

    user, figures = LocalDeployment.open(), []
    folder, names = suite.new_folder(out, user.home), trials or (() if soak else get_args(Trial))
    # The packaged regions, so that figures compare, on the user's ports.
    usual = load(DEFAULT)
    local = usual.local.model_copy(update={"base_port": user.topology.local.base_port})
    user = LocalDeployment(usual.model_copy(update={"local": local}), user.home)
    with (
        redirect_stdout(sys.stderr),
        terminal.progress() as say,
        TemporaryDirectory() as files,
        scratch_regions(user, say, feed={}) as regions,
    ):
        for figure in measure(Stage(regions, Path(files), say, scale), names, graph, mutual, soak):
            figures.append(figure)
            report.write(figures, folder)
    if json:
        print(report.as_json(figures))
    else:
        report.show(figures)
        terminal.note(f"Plots: {folder / 'report.html'}")
    if missed := [figure.name for figure in figures if figure.result == "fail"]:
        raise Failure(f"Missed: {'; '.join(missed)}.")
