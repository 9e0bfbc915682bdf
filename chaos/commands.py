"""`everfeed chaos`. Each command imports what it needs when it runs, to keep --help quick."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from app.errors import Failure
from regions.arguments import TopologyFile

app = App(
    name="chaos", help="Break the regions under load, and check every promise against what clients saw."
)

Minutes = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=24 * 60))]


@app.command(name="list")
def list_(*, file: tuple[Path, ...] = ()) -> None:
    """List the scenarios, the controls and the faults.

    Example: `everfeed chaos list`

    Parameters
    ----------
    file
        A Python file with scenarios of your own.
    """
    from chaos import catalogue, terminal
    from chaos.faults import FAULTS

    for title, scenarios in (
        ("Scenarios, for `chaos run`", catalogue.SCENARIOS | catalogue.from_files(file)),
        ("Controls, which the checkers must catch, for `chaos run --controls`", catalogue.CONTROLS),
    ):
        terminal.show_list(title, {name: scenario.description for name, scenario in scenarios.items()})
    terminal.show_list(
        "Faults, for `chaos inject`", {name: catalogue.explain(f) for name, f in FAULTS.items()}
    )


@app.command
def run(
    *scenarios: str,
    seed: tuple[int, ...] = (1,),
    out: Path | None = None,
    short: bool = False,
    minutes: Minutes = 2,
    rate: Annotated[int, Parameter(validator=validators.Number(gte=5, lte=1_000))] | None = None,
    controls: bool = False,
    file: tuple[Path, ...] = (),
    on: Literal["auto", "running", "scratch"] = "auto",
    topology: TopologyFile = None,
) -> None:
    """Run scenarios and write a report of each. Exits with 1 unless all pass.

    Example: `everfeed chaos run region-loss partition --seed 1 --seed 2`

    Parameters
    ----------
    scenarios
        By default all of them, or with --file all of that file's.
    seed
        Picks the region, the variant, the timing and the workload. Repeat it for several runs of each.
    out
        A new or empty folder for the report. By default one under .everfeed/reports.
    short
        Hold no fault longer than it takes, and repeat none.
    minutes
        How long mayhem lasts.
    rate
        Requests a second, 25 by default. Halve it for three regions on a small machine.
    controls
        Run the controls: damage that the checkers must catch.
    file
        A Python file with scenarios of your own.
    on
        Your running regions, or scratch ones that are removed afterwards. `auto` takes the running ones if
        there are any, unless a scenario destroys data.
    """
    from chaos import catalogue, suite, terminal
    from chaos.run import Options
    from regions.local.deployment import LocalDeployment

    chosen = catalogue.choose(scenarios, file, controls)
    user = LocalDeployment.open(topology)
    folder = suite.new_folder(out, user.home)
    with terminal.progress() as say:
        reports = suite.run_all(
            user, on, chosen, seed, folder, Options(short, minutes, rate=rate or Options.rate), say
        )
    terminal.conclude(reports, folder)


@app.command
def check(folder: Path, /) -> None:
    """Judge a run, or a folder of runs, again from its history. Exits with 1 unless all pass.

    Example: `everfeed chaos check reports/partition`

    Parameters
    ----------
    folder
        What `chaos run` or `chaos watch` wrote. Its reports are written anew.
    """
    from chaos import terminal
    from chaos.report import judge_again

    reports = judge_again(folder)
    for report in reports:
        terminal.show(report)
    terminal.conclude(reports, folder)


@app.command
def inject(
    fault: str,
    target: str | None = None,
    /,
    *,
    with_: Annotated[tuple[str, ...], Parameter(name="--with")] = (),
    force: bool = False,
) -> None:
    """Inject a fault into the running regions, and leave it in force until `chaos heal`.

    Example: `everfeed chaos inject partition east --with mode=swallow`

    Parameters
    ----------
    fault
        One of those in `chaos list`.
    target
        The region. By default the first.
    with_
        One of the fault's options, as NAME=VALUE.
    force
        Destroy a region even though its peers may lack some of its data.
    """
    from chaos import arena, catalogue
    from chaos.faults import ledger
    from chaos.health import troubles
    from regions.local.deployment import LocalDeployment

    deployment = LocalDeployment.open()
    wanted = catalogue.make_fault(fault, target or next(iter(deployment.topology.regions)), with_)
    with arena.running_regions(deployment):
        if wanted.destroys_data and not force:
            doubts = [f"{entry.fault} is in force" for entry in ledger.in_force(deployment)]
            if doubts := doubts or troubles(deployment):
                raise Failure(f"This could lose data for good: {', '.join(doubts)}. --force does it anyway.")
        entry = ledger.record(deployment, wanted)
        try:
            entry.fault.inject(deployment)
        except Failure as failure:
            raise Failure(
                f"{entry.fault} did not bite: {failure}\n`everfeed chaos heal` tidies up."
            ) from None
    print(f"{entry.fault} is in force. `everfeed chaos heal` ends it.")


@app.command
def heal() -> None:
    """Heal every fault, those of a run that crashed included, and wait until the regions serve.

    Example: `everfeed chaos heal`
    """
    from chaos import arena, terminal
    from chaos.faults import ledger
    from regions.local.deployment import LocalDeployment

    deployment = LocalDeployment.open()
    done = ["Removed the scratch regions of a run that was killed."] * arena.remove_leftovers(deployment)
    if waiting := ledger.in_force(deployment):
        with arena.running_regions(deployment), terminal.progress() as say:
            say(f"Healing {', '.join(str(entry.fault) for entry in waiting)}")
            done += [f"Healed {fault}." for fault in ledger.heal_all(deployment)]
    print("\n".join(done) or "No fault is in force.")


@app.command
def watch(
    router: str,
    /,
    *,
    region: tuple[str, ...],
    tokens: Path,
    minutes: Minutes = 5,
    faults: Path | None = None,
    seed: int = 1,
    out: Path | None = None,
) -> None:
    """Run the workload and the checkers against any deployment, while its faults come from elsewhere.

    Example: `everfeed chaos watch https://feed.example.com --region east=https://east.feed.example.com
    --region west=https://west.feed.example.com --tokens tokens.txt`

    Parameters
    ----------
    router
        The URL that clients use.
    region
        NAME=URL, once for each region.
    tokens
        A file with a bearer token a line, for 28 test accounts that have never posted or followed.
    minutes
        How long to watch. Ctrl-C ends it sooner, with a report.
    faults
        A file that is read when the watch ends, with a line for each fault: FAULT REGION START END.
    seed
        Picks the workload.
    out
        A new or empty folder for the report. By default one under .everfeed/reports.
    """
    from chaos import suite, terminal, watching
    from regions.local.files import default_home

    watched = watching.Watched.read(router, region, tokens, faults)
    folder = suite.new_folder(out, default_home())
    with terminal.progress() as say:
        report = watching.watch(watched, minutes, seed, folder, say)
    terminal.show(report)
    terminal.conclude([report], folder)
