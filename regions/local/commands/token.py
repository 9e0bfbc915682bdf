from app.errors import WrongCall
from regions.arguments import Unneeded, checked_user
from regions.local.files import default_home
from regions.local.identity import Identity


def token(*users: str, topology: Unneeded = None) -> None:
    """Print a bearer token for each user, one a line, good in the local regions for seven days.

    Example: `everfeed token alice bob`

    Parameters
    ----------
    users
        Any user ids. An account exists from its first request.
    """
    if not users:
        raise WrongCall("Name at least one user, as in `everfeed token alice`.")
    identity = Identity(default_home())
    for user in [checked_user(user) for user in users]:
        print(identity.token(user))
