"""One long-running program. All its state is on disk, so any process can start, stop or wipe it."""

import hashlib
import shutil
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from app.errors import Failure
from regions.local import pidfile
from regions.local.files import write
from regions.local.ports import HOST, Address, RegionPorts
from regions.local.tasks import ending, inherited_environment
from regions.topology import Topology
from regions.waiting import Timeout, wait_until

START_SECONDS = 180
LOG_BYTES = 20_000_000


@dataclass(frozen=True)
class Launch:
    """All that a program is told. If it changes, the running process is outdated."""

    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # Written to its `config` directory.

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()


class Process(ABC):
    role: ClassVar[str]
    memory_mb: ClassVar[int] = 30  # What it takes to start.

    def __init__(self, topology: Topology, home: Path, name: str = "", region: str | None = None) -> None:
        name = name or self.role
        self.topology, self.home, self.name, self.region = topology, home, name, region
        self.directory = home / "data" / name
        self.config = home / "config" / name
        self.log = home / "logs" / f"{name}.log"
        self.pidfile = pidfile.PidFile(home / "run" / f"{name}.pid")

    def __repr__(self) -> str:
        return f"<{self.name} at {self.address}>"

    @property
    @abstractmethod
    def port(self) -> int: ...

    @abstractmethod
    def launch(self) -> Launch: ...

    @property
    def listens(self) -> list[Address]:
        return [Address(HOST, self.port)]

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    @property
    def url(self) -> str:
        return f"http://{self.address}"

    @property
    def pid(self) -> int | None:
        return self.pidfile.pid

    @property
    def running(self) -> bool:
        return self.pid is not None

    @property
    def outdated(self) -> bool:
        return self.running and self.pidfile.fingerprint != self.launch().fingerprint

    def answers(self) -> bool:
        return Address(HOST, self.port).accepts()

    def prepare(self) -> Mapping[str, str]:
        """Does what must precede this start, and returns variables that hold for it alone."""
        return {}

    def check_ports(self) -> None:
        for address in self.listens:
            if obstacle := address.obstacle():
                raise Failure(f"{self.name} cannot start: {obstacle}.")

    def start(self) -> None:
        """Starts it unless it runs, and does not wait. It outlives the caller."""
        if self.running:
            return
        self.check_ports()
        launch = self.launch()
        for directory in (self.directory, self.config, self.log.parent):
            directory.mkdir(parents=True, exist_ok=True)
        for name, text in launch.files.items():
            write(self.config / name, text)
        if self.log.exists() and self.log.stat().st_size > LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old"))
        self._spawn(launch, {**inherited_environment(), **launch.environment, **self.prepare()})

    def wait_ready(self) -> None:
        """Returns once it answers. If it dies first, the failure shows the end of its log."""
        try:
            wait_until(lambda: not self.running or self.answers(), START_SECONDS, "does not answer")
        except Timeout as timeout:
            raise self.failure(str(timeout)) from None
        if not self.running:
            raise self.failure("ended before it was ready")

    def stop(self) -> None:
        pidfile.stop(self.pidfile)

    def kill(self) -> None:
        pidfile.kill(self.pidfile)

    def signal(self, number: int) -> None:
        self.pidfile.signal(number)

    def wipe(self) -> None:
        if self.running:
            raise Failure(f"{self.name} is running: stop it before wiping it.")
        if self.directory.exists():
            shutil.rmtree(self.directory)

    def failure(self, fact: str) -> Failure:
        end = ending(self.log.read_text(errors="replace")) if self.log.exists() else ""
        return Failure(f"{self.name} {fact}. The end of {self.log}:\n{end}")

    def _spawn(self, launch: Launch, environment: Mapping[str, str]) -> None:
        with self.log.open("ab") as log:
            try:
                child = subprocess.Popen(
                    launch.command,
                    cwd=self.config,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                raise Failure(f"{self.name} cannot run {launch.command[0]}: {error.strerror}.") from None
        try:
            self.pidfile.record(child.pid, launch.fingerprint)
        except BaseException:
            child.kill()  # Unrecorded, it could never be stopped.
            raise
        threading.Thread(target=child.wait, daemon=True).start()  # Leaves no zombie.


class RegionalProcess(Process):
    region: str

    def __init__(self, topology: Topology, home: Path, region: str, suffix: str = "") -> None:
        super().__init__(topology, home, f"{region}-{self.role}{suffix}", region)
        self.ports = RegionPorts(topology, region)
        self.peers = sorted(topology.peers_of(region))
