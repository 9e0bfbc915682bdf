"""A command a file, and what they share: which deployment is meant."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from regions.operating.cloud import cloud_fleet
from regions.operating.fleet import Fleet
from regions.topology import load

if TYPE_CHECKING:
    from regions.local.deployment import LocalDeployment


def local_deployment(topology: Path | None) -> "LocalDeployment | None":
    """None if EVERFEED_DOMAIN names a deployment in the cloud."""
    if os.environ.get("EVERFEED_DOMAIN"):
        return None
    from regions.local.deployment import LocalDeployment  # Only this needs the extra `local`.

    return LocalDeployment.open(topology)


def open_fleet(topology: Path | None, streamed: bool = False) -> Fleet:
    if local := local_deployment(topology):
        return local.fleet
    tokens = os.environ.get("EVERFEED_OPERATOR_TOKEN", "")
    return cloud_fleet(load(topology), os.environ["EVERFEED_DOMAIN"], tokens, streamed)
