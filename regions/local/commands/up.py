import shlex
import shutil
import sys
import time
from pathlib import Path

from rich.console import Console

from app.errors import WrongCall
from regions.local.deployment import LocalDeployment
from regions.local.files import default_home
from regions.local.first_post import AUTHOR, post_and_read
from regions.local.record import Record
from regions.terminal import latest_step
from regions.topology import load


def up(*, topology: Path | None = None) -> None:
    """Start the local regions, and leave them running.

    It can be repeated: it starts only what is not running, or what an edit of the topology affects.

    Example: `everfeed up --topology three-regions.toml`

    Parameters
    ----------
    topology
        The topology file. Without it: the one named last time, or ./everfeed.toml, or the packaged one.
    """
    began, home = time.monotonic(), default_home()
    file = topology or _named_last_time(home)
    deployment = LocalDeployment(load(file), home)
    with latest_step(Console(stderr=True)) as report:
        deployment.up(report)
    if file and (record := Record.read(home)):
        record.model_copy(update={"file": file.resolve()}).save(home)
    print(f"Everfeed is up, in {time.monotonic() - began:.0f} s.")
    _introduce(deployment)


def _named_last_time(home: Path) -> Path | None:
    record = Record.read(home)
    if record and record.file and not record.file.exists():
        raise WrongCall(f"The topology used last time, {record.file}, is gone. Name one with --topology.")
    return record.file if record else None


def _introduce(deployment: LocalDeployment) -> None:
    urls = {name: deployment.url(name) for name in deployment.topology.regions}
    origin = next(iter(urls))
    destination = next(iter(deployment.topology.peers_of(origin)), origin)
    seconds = post_and_read(deployment, origin, destination)
    print(f"A post made in {origin} was read in {destination} after {seconds * 1000:.0f} ms.\n")
    rows = [("router", deployment.router_url), *urls.items(), ("API docs", f"{deployment.router_url}/docs")]
    width = max(len(name) for name, _ in rows)
    for name, url in rows:
        print(f"  {name:{width}}  {url}")
    bearer = f'"Authorization: Bearer $({_own_command()} token {AUTHOR})"'
    print(f"\nTry:\n  curl -H {bearer} {deployment.router_url}/v1/feed")
    print(f"\nOpen the console, to watch the regions and break them:\n  {deployment.console.url}")


def _own_command() -> str:
    script = Path(sys.prefix) / "bin" / "everfeed"
    if shutil.which("everfeed") == str(script):
        return "everfeed"
    return shlex.quote(str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script))
