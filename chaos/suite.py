"""Several scenarios and seeds, one after another on one set of regions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import product
from pathlib import Path
from typing import Literal

from app.errors import WrongCall
from chaos import arena, terminal
from chaos.report import Report, summarize, words
from chaos.run import Options, Scenario
from chaos.runner import run_scenario
from regions.local.deployment import LocalDeployment

Say = Callable[[str], None]


def new_folder(wanted: Path | None, home: Path) -> Path:
    """Never one that holds anything: an earlier run's verdict must not pass for this one's."""
    folder = wanted or home / "reports" / f"{datetime.now():%Y-%m-%d-%H%M%S}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise WrongCall(f"--out: {folder} is not empty.")
    except OSError as error:
        raise WrongCall(f"--out: {folder}: {error.strerror}.") from None
    return folder


def run_all(
    user: LocalDeployment,
    on: Literal["auto", "running", "scratch"],
    scenarios: Sequence[Scenario],
    seeds: Sequence[int],
    folder: Path,
    options: Options,
    say: Say,
) -> list[Report]:
    """A single run writes into `folder` itself. Several get a folder each, and a summary beside them."""
    if len(user.topology.regions) < 2:
        raise WrongCall("The chaos suite needs a topology of two regions or more.")
    destructive = [scenario.name for scenario in scenarios if scenario.destroys_data]
    scratch = on == "scratch" or (on == "auto" and bool(destructive or not user.running))
    if scratch and user.running:
        why = f", since {destructive[0]} destroys data" if on == "auto" else ""
        terminal.note(f"Using scratch regions{why}. On a small machine, `everfeed down` makes room for them.")
    options = replace(options, disposable=scratch or on == "running")
    runs = {f"{each.name}-{seed}": (each, seed) for seed, each in product(seeds, scenarios)}
    reports: dict[str, Report] = {}
    with arena.scratch_regions(user, say) if scratch else arena.running_regions(user) as deployment:
        for number, (name, (scenario, seed)) in enumerate(runs.items(), 1):
            step = partial(_say_step, say, f"[{number}/{len(runs)}] {scenario.name}, seed {seed}")
            place = folder / name if len(runs) > 1 else folder
            reports[name] = run_scenario(deployment, scenario, place, seed, options, step)
            terminal.show(reports[name])
            if drill := reports[name].drill:
                terminal.note(f"  {words.times_of(drill)}")
            if len(runs) > 1:
                summarize(folder, reports, planned=len(runs))
    return list(reports.values())


def _say_step(say: Say, run: str, step: str) -> None:
    say(f"{run}: {step}")
