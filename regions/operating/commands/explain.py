from typing import Annotated

from cyclopts import Parameter, validators

from app.ids import LAST_ID
from app.operating.shapes import Explanation
from regions.arguments import Json, TopologyFile, checked_user
from regions.operating.commands import open_fleet
from regions.operating.fleet import in_any
from regions.terminal import show, show_json, table


def explain(
    user: str,
    post: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=LAST_ID))],
    /,
    *,
    json: Json = False,
    topology: TopologyFile = None,
) -> None:
    """Say why a reader does or does not have a post in their feed, in each region. It changes nothing.

    Example: `everfeed explain alice 3574187493819236352`

    Parameters
    ----------
    user
        The reader's id.
    post
        The post's id.
    """
    fleet, user = open_fleet(topology), checked_user(user)
    found, failures = in_any(
        fleet.names,
        lambda name: fleet.ask(name, "GET /explanation", Explanation, None, 10, user=user, post=post),
    )
    if json:
        return show_json(found | {name: {"error": str(failure)} for name, failure in failures.items()})
    for name, each in found.items():
        show(f"{name}: {'shown' if each.shown else 'not shown'}, because {each.reason}")
        show(table(("", ""), ((f"  {topic}", fact) for topic, fact in each.facts.items())), "")
    return show(*map(str, failures.values()))
