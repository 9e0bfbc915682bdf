"""Where a runbook's commands run: a shell that knows the drill's regions, and no other deployment."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from chaos.history import now
from chaos.report.rehearsal import StepTaken
from regions.local.deployment import LocalDeployment
from regions.local.tasks import inherited_environment
from regions.signals.runbooks import Step
from regions.topology import save

STEP_SECONDS = 300
KEPT_CHARACTERS = 20_000


def take(step: Step, deployment: LocalDeployment, variables: Mapping[str, str]) -> StepTaken:
    """It is in trouble if any of its commands fails, even within a pipe, or if it names an unset variable."""
    path = os.pathsep.join([str(Path(sys.prefix) / "bin"), *os.get_exec_path()])
    environment = {
        **inherited_environment(),
        **variables,
        "EVERFEED_HOME": str(deployment.home),
        "PATH": path,
    }
    start = now()
    with TemporaryDirectory() as folder, (log := Path(folder, "output")).open("wb") as output:
        # Or `everfeed up` would move scratch regions to the packaged topology.
        save(deployment.topology, Path(folder, "everfeed.toml"))
        try:
            code = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", step.script],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=STEP_SECONDS,
            ).returncode
            trouble = f"exited with {code}" if code else None
        except subprocess.TimeoutExpired:
            trouble = f"did not end in {STEP_SECONDS} s"
        said = log.read_text("utf-8", "replace")[-KEPT_CHARACTERS:].rstrip()
    return StepTaken(step.name, step.tag, step.script, start, now(), said, trouble)
