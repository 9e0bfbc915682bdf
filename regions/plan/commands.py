"""`everfeed plan`."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from rich.console import Console

from app.errors import WrongCall
from regions.plan import render
from regions.plan.estimate import Demand, Plan, estimate
from regions.topology import load

POWERS = {"k": "e3", "m": "e6", "b": "e9"}


def plan(
    *,
    users: str,
    posts: str,
    reads: str = "5",
    followers: str = "300",
    peak: str = "3",
    sizes: bool = False,
    json: bool = False,
    topology: Path | None = None,
) -> None:
    """Work out each region's load and size, a lost region's load included.

    Example: `everfeed plan --users 300M --posts 100M --reads 5`

    Parameters
    ----------
    users
        Daily users. Any number may end in k, M or B.
    posts
        Posts a day, by all users together.
    reads
        Pages of the feed that each user reads a day.
    followers
        The mean number of an account's followers.
    peak
        The busiest second, as a multiple of the mean.
    sizes
        Print only the sizes, as TOML for the topology.
    json
        Print the whole plan as JSON.
    topology
        The topology's file, if not ./everfeed.toml or the packaged one.
    """
    if sizes and json:
        raise WrongCall("give one of --sizes and --json")
    given = {"users": users, "posts": posts, "reads": reads, "followers": followers, "peak": peak}
    try:
        demand = Demand.model_validate({name: _spelled_out(text) for name, text in given.items()})
    except ValidationError as error:
        raise WrongCall.invalid("plan", error) from None
    try:
        result = estimate(demand, load(topology))
    except ValidationError as error:
        raise WrongCall.invalid("this demand is more than a region can be given", error) from None
    if sizes:
        print(render.toml(result))
    elif json:
        print(TypeAdapter(Plan).dump_json(result, indent=2).decode())
    else:
        print(render.headline(result))
        Console().print(render.table(result))


def _spelled_out(number: str) -> str:
    return number[:-1].replace(",", "") + POWERS.get(number[-1:].lower(), number[-1:])
