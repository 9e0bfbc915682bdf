"""Stopping needs no topology: a home knows what was started from it."""

import shutil
from pathlib import Path

import psutil

from regions.local import pidfile
from regions.local.files import turn
from regions.local.ports import SEAWEED_SOCKETS


def shut_down(home: Path, wipe: bool) -> int:
    """Stops every process and says how many ran. A wipe removes only what Everfeed put in the home."""
    if not (home / "secrets").exists() and not (home / "run").exists():
        return 0
    with turn(home):
        running = sum(file.pid is not None for file in pidfile.under(home))
        stop = pidfile.kill if wipe else pidfile.stop
        # Clients go first, so that they can finish their work in hand, and the console starts no more.
        for stage in (("console", "router", "*-api"), ("*-worker", "*-link", "*-copier")):
            stop(*(file for pattern in stage for file in pidfile.under(home, pattern)))
        _end_seaweed(home)
        stop(*pidfile.under(home))
        if wipe:
            for directory in ("data", "config", "logs", "secrets", "run"):
                shutil.rmtree(home / directory, ignore_errors=True)
    return running


def _end_seaweed(home: Path) -> None:
    """Asked to stop, it ends its master first and then spends half a minute trying to reach it."""
    for file in pidfile.under(home, "*-objects"):
        if pid := file.pid:
            paths = {str(socket.laddr) for socket in psutil.Process(pid).net_connections("unix")}
            pidfile.kill(file)
            for path in paths:
                if path.startswith(SEAWEED_SOCKETS):
                    Path(path).unlink(missing_ok=True)
