"""What several commands take. It is quick to import."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from app.errors import WrongCall
from app.users.names import check_user_id

Json = Annotated[bool, Parameter(help="Print JSON.")]
TopologyFile = Annotated[
    Path | None, Parameter(help="The topology file, if not ./everfeed.toml or the one last started.")
]
# Every local command takes --topology, so that a script can always pass it. Some need only the home.
Unneeded = Annotated[Path | None, Parameter(show=False)]


def checked_user(user: str) -> str:
    try:
        return check_user_id(user)
    except ValueError as error:
        raise WrongCall(f"{user!r}: {error}") from None
