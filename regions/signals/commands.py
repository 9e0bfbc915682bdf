"""`everfeed monitoring` and `everfeed runbook`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from cyclopts import App

from app.errors import Failure, WrongCall
from regions.arguments import TopologyFile
from regions.signals import runbooks as library
from regions.signals.dashboard import dashboard
from regions.signals.rules import rules
from regions.topology import load

app = App(name="monitoring", help="Give the alerts and the dashboard to Prometheus and Grafana.")


@app.command
def export(folder: Path, /, *, runbooks: str = "runbooks", topology: Path | None = None) -> None:
    """Write the alert rules for your Prometheus, and the dashboard for your Grafana.

    Example: `everfeed monitoring export monitoring --runbooks https://git.example.com/feed/runbooks`

    Parameters
    ----------
    folder
        Gets everfeed.rules.yml and everfeed.dashboard.json, in place of any from before.
    runbooks
        Where your team reads the runbooks. Each alert links to its file there.
    topology
        The topology file. The rules name its regions, so export them again when those change.
    """
    if "{{" in runbooks:
        raise WrongCall("--runbooks: Prometheus would take {{ for the start of a template.")
    files = {
        "everfeed.rules.yml": rules(load(topology).regions, runbooks),  # JSON is YAML.
        "everfeed.dashboard.json": dashboard(),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_text(json.dumps(content, indent=2) + "\n")
            print(f"Wrote {folder / name}")
    except OSError as error:
        raise WrongCall(f"{error.filename}: {error.strerror}.") from None


@app.command
def prometheus(*, topology: TopologyFile = None) -> None:
    """Run a Prometheus on the local regions, with the production rules, until Ctrl-C.

    Example: `everfeed monitoring prometheus`
    """
    import time

    from regions.local import ports
    from regions.local.deployment import NOT_RUNNING, LocalDeployment
    from regions.local.prometheus import Prometheus
    from regions.terminal import interruptible

    deployment = LocalDeployment.open(topology)
    if not deployment.running:
        raise Failure(NOT_RUNNING)
    server = Prometheus.of(deployment, ports.prometheus(deployment.topology))
    with interruptible(), suppress(KeyboardInterrupt), server:
        print(f"Alerts are at {server.url}/alerts. Ctrl-C stops Prometheus.", flush=True)
        while server.running:
            time.sleep(1)
        raise server.failure("has ended")


def runbook(name: str | None = None, /) -> None:
    """Show a runbook, or with no name their index.

    Example: `everfeed runbook region-down`

    Parameters
    ----------
    name
        As an alert gives it.
    """
    # As it is written: a terminal's rendering would wrap and indent the commands that are to be pasted.
    sys.stdout.write(library.find(name).text if name else library.INDEX.read_text("utf-8"))
