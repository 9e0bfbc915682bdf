"""Which region a command talks to."""

import os
from pathlib import Path

from app.commands import settings_from_environment
from app.errors import WrongCall
from app.settings import Settings


def current_settings(topology_file: Path | None = None, region: str | None = None) -> Settings:
    """In a container, its own region's settings. Elsewhere a local region's, by default the first."""
    if own := os.environ.get("EVERFEED_REGION"):
        if topology_file or region not in (None, own):
            raise WrongCall(f"EVERFEED_REGION fixes the region as {own}: leave out --topology and --region")
        return settings_from_environment()

    from regions.local.deployment import LocalDeployment  # A container lacks the packages that it needs.

    deployment = LocalDeployment.open(topology_file)
    return deployment.settings(region or next(iter(deployment.topology.regions)))
