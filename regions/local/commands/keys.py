from typing import Literal

from cyclopts import App

from app.errors import WrongCall
from regions.arguments import TopologyFile
from regions.local.identity import Identity
from regions.local.rolling import ROLES, roll, running_here
from regions.operating.audit import audited
from regions.operating.evacuate import survivors
from regions.terminal import progress

app = App(name="keys", help="Rotate the local regions' keys.")

_EFFECTS = {
    "signing": "Tokens of the key before stay good until they expire, or until the next rotation.",
    "cursor": "An older cursor or refresh token gives page one, with `reset`.",
    "operator": "The old token opens nothing.",
    "webhook": "Give its receiver the new secret, from secrets/webhook_secret in the regions' home.",
}


@app.command
def rotate(
    kind: Literal["signing", "cursor", "operator", "webhook"],
    /,
    *,
    revoke: bool = False,
    topology: TopologyFile = None,
) -> None:
    """Replace a key, failing no request. If it is interrupted, restore any evacuated region and run it again.

    Example: `everfeed keys rotate signing`

    Parameters
    ----------
    kind
        The identity provider's signing key, the cursor key, the operator's token or the webhook's secret.
        All but the first take a rolling restart.
    revoke
        For a signing key that has leaked: refuse every token so far. That takes a rolling restart too.
    """
    if revoke and kind != "signing":
        raise WrongCall("--revoke is for the signing key. The others have no overlap.")
    deployment = running_here(topology)
    identity, names = Identity(deployment.home), list(deployment.topology.regions)
    if kind != "signing" or revoke:
        for name in names:
            survivors(deployment.fleet, name)  # Refuses before the key is changed.
    with progress() as report, audited(deployment.fleet, f"keys rotate {kind}{' --revoke' * revoke}", report):
        if kind != "signing":
            with identity.rotating(kind):
                roll(deployment, names, ROLES, report)
        else:
            identity.rotate_signing_key(overlap=not revoke)
            if revoke:  # An API remembers the keys, and the tokens that it has verified.
                roll(deployment, names, ["api"], report)
    print(f"Rotated the {kind} key. {'Every older token is refused.' if revoke else _EFFECTS[kind]}")
