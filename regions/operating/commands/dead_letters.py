import sys
from typing import Annotated

from cyclopts import App, Parameter, validators

from app.errors import Failure, WrongCall
from app.ids import LAST_ID, time_of
from app.operating.shapes import DeadLetter
from regions import terminal
from regions.arguments import Json, TopologyFile
from regions.operating.audit import audited
from regions.operating.commands import open_fleet
from regions.operating.fleet import Fleet, in_any
from regions.terminal import moment, progress, show_rows

app = App(name="dead-letters", help="List, show, replay or discard the events that workers have set aside.")

Id = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=LAST_ID))]
Only = Annotated[
    str | None, Parameter(help="Only this region's. By default, those of every region that answers.")
]


@app.command(name="list")
def list_(*, region: Only = None, json: Json = False, topology: TopologyFile = None) -> None:
    """List the oldest thousand of each region. Each holds `as_of` back until it is replayed or discarded.

    Example: `everfeed dead-letters list`
    """
    headers = ("id", "region", "made", "kind", "error")
    rows = [
        (letter.id, name, moment(time_of(int(letter.id))), letter.kind, letter.error)
        for name, letter in _letters(open_fleet(topology), region)
    ]
    show_rows(headers, rows, json, "There are no dead letters.")


@app.command
def show(id_: Id, /, *, region: Only = None, topology: TopologyFile = None) -> None:
    """Show one's event, and how it failed in each region.

    Example: `everfeed dead-letters show 3574187493819236352`

    Parameters
    ----------
    id_
        As `list` gives it.
    """
    fleet = open_fleet(topology)
    letters = _letters(fleet, region, id_)
    terminal.show(*(f"{name}: {letter.error}" for name, letter in letters))
    terminal.show(fleet.ask(letters[0][0], f"GET /dead-letters/{id_}", DeadLetter).event)


@app.command
def replay(*ids: Id, region: Only = None, topology: TopologyFile = None) -> None:
    """Try them again now. One that fails again stays, and the exit code is then 1.

    Example: `everfeed dead-letters replay`

    Parameters
    ----------
    ids
        By default, all of them.
    """
    fleet = open_fleet(topology)
    if not (letters := _letters(fleet, region, *ids)):
        return terminal.show("There are no dead letters.")
    with progress() as report, audited(fleet, _action("replay", ids, region), report):
        failed = 0
        for name, letter in letters:
            fault = fleet.ask(name, f"POST /dead-letters/{letter.id}/replay", str)
            report(f"{letter.id} in {name}: {f'failed again with {fault}' if fault else 'replayed'}")
            failed += bool(fault)
        if failed:
            raise Failure(f"{failed} of {len(letters)} failed again. Deploy a fix, or discard them.")
    return terminal.show(f"Replayed {len(letters)}.")


@app.command
def discard(*ids: Id, region: Only = None, topology: TopologyFile = None) -> None:
    """Give them up for good, so that `as_of` moves on. Whatever they had not yet done stays undone.

    Example: `everfeed dead-letters discard 3574187493819236352`

    Parameters
    ----------
    ids
        As `list` gives them.
    """
    if not ids:
        raise WrongCall("Name the dead letters to discard, as `everfeed dead-letters list` gives them.")
    fleet = open_fleet(topology)
    letters = _letters(fleet, region, *ids)
    with progress() as report, audited(fleet, _action("discard", ids, region), report):
        for name, letter in letters:
            fleet.tell(name, f"DELETE /dead-letters/{letter.id}")
            report(f"{letter.id} in {name}: discarded")
    terminal.show(f"Discarded {len(letters)}.")


def _letters(fleet: Fleet, region: str | None, *ids: int) -> list[tuple[str, DeadLetter]]:
    """With their regions, oldest first. Fails if an id is in no region."""
    names = fleet.names if region is None else [fleet.topology.known(region)]
    found, failures = in_any(
        names, lambda name: fleet.ask(name, "GET /dead-letters", list[DeadLetter], None, 10)
    )
    for failure in failures.values():
        print(f"Left out: {failure}", file=sys.stderr)
    letters = [
        (name, each) for name, some in found.items() for each in some if not ids or int(each.id) in ids
    ]
    if missing := set(ids) - {int(letter.id) for _, letter in letters}:
        raise Failure(f"There is no dead letter {min(missing)} in {' or '.join(found)}.")
    return sorted(letters, key=lambda pair: int(pair[1].id))


def _action(verb: str, ids: tuple[int, ...], region: str | None) -> str:
    return " ".join(["dead-letters", verb, *map(str, ids), *(["--region", region] if region else [])])
