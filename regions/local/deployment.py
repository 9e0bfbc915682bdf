"""A topology's regions on this machine."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from app.settings import Settings
from regions.local import pidfile, programs, startup
from regions.local.cdn import Cdn
from regions.local.console import WebConsole
from regions.local.files import default_home, turn
from regions.local.identity import Identity
from regions.local.process import Process
from regions.local.record import Record
from regions.local.region import LocalRegion
from regions.local.router import Router
from regions.local.shutdown import shut_down
from regions.local.wan import Wan
from regions.operating.evacuate import evacuate
from regions.operating.fleet import Fleet, Report
from regions.operating.restore import restore
from regions.status import DOWN, RegionStatus, region_status
from regions.topology import Topology, load
from regions.waiting import Timeout, wait_until

NOT_RUNNING = "The local regions are not running. `everfeed up` starts them."


def _silent(step: str) -> None:
    pass


class LocalDeployment:
    """Making one does nothing. All state is under `home`, where any process can pick it up."""

    def __init__(self, topology: Topology, home: Path) -> None:
        self.topology, self.home = topology, home.resolve()
        self.wan = Wan(topology, self.home)
        self.router = Router(topology, self.home)
        self.cdn = Cdn(topology, self.home)
        self.console = WebConsole(topology, self.home)
        self._regions = {name: LocalRegion(topology, self.home, name) for name in topology.regions}

    @classmethod
    def open(cls, topology_file: Path | None = None, home: Path | None = None) -> Self:
        """The user's deployment. Unless a file is named, its topology is the one last started."""
        home = home or default_home()
        record = Record.read(home)
        return cls(record.topology if record and not topology_file else load(topology_file), home)

    @property
    def router_url(self) -> str:
        return self.router.url

    @property
    def running(self) -> bool:
        """Whether any of its processes is."""
        return any(process.running for process in self.processes())

    @property
    def fleet(self) -> Fleet:
        """The regions as operators' commands reach them."""
        urls, tokens = {name: self.url(name) for name in self._regions}, Identity(self.home).operator_tokens
        return Fleet(
            self.topology, self.router_url, urls, tokens, self.rebuild_cassandra, self.router.region_for
        )

    def url(self, region: str) -> str:
        return self._region(region).api.url

    def token(self, user: str) -> str:
        return Identity(self.home).token(user)

    def settings(self, region: str) -> Settings:
        return self._region(region).api.settings()

    def status(self, region: str) -> RegionStatus:
        return region_status(region, self.url(region))

    def processes(self, region: str | None = None, role: str | None = None) -> list[Process]:
        shared: list[Process] = [] if region else [self.wan, self.router, self.cdn, self.console]
        regional = [process for each in self._selected(region) for process in each.processes]
        return [process for process in regional + shared if role in (None, process.role)]

    def up(self, report: Report = _silent) -> None:
        """Starts what is not running, heals the WAN, restores empty regions and waits until all serve.

        If it fails or is interrupted, nothing that it started is left running.
        """
        with turn(self.home), self._undone_on_failure():
            self._start(None, report, heal=True)
            for name in self._regions:
                self._admit(name, report)
            report("Waiting for the regions to catch up with each other")
            with suppress(Timeout):  # A region that is far behind still serves, and says that it is stale.
                wait_until(lambda: all(self.status(name).fresh for name in self._regions), 30, "stale")

    def start(self, region: str | None = None) -> None:
        """Starts what is not running, with all that a wiped one needs. Neither heals nor restores."""
        self._start(region, _silent, heal=False)

    def down(self, wipe: bool = False) -> None:
        """Stops all that was started from this home, under whatever topology."""
        shut_down(self.home, wipe)

    def evacuate(self, region: str, report: Report = _silent) -> None:
        evacuate(self.fleet, region, report)

    def restore(self, region: str, report: Report = _silent) -> None:
        restore(self.fleet, region, report)

    def migrate(self, report: Report = _silent) -> None:
        startup.migrate(self._selected(None), report)

    def wipe(self, region: str) -> None:
        self._region(region).wipe()

    def rebuild_cassandra(self, region: str, source: str) -> None:
        self._region(region).cassandra.rebuild(self._region(source).name)

    def _start(self, region: str | None, report: Report, heal: bool) -> None:
        regions, processes = self._selected(region), self.processes(region)
        before = Record.read(self.home) or Record.first(self.topology)
        record = before.edited(self.topology)
        if programs.missing():
            report(f"Fetching the servers into {programs.cache()}, once")
            programs.fetch()
        Identity(self.home).create()
        self._retire(before)
        startup.stop_outdated(processes)
        startup.check_room(processes)
        record.save(self.home)
        if heal:
            self._heal()
        startup.start_servers(self.wan, regions, report)
        if region is None:
            startup.migrate(regions, report)
        report("Starting the APIs, the workers and the router")
        last = ("api", "worker", "link", "objects", "copier", "router", "cdn", "console")
        startup.start_all([process for process in processes if process.role in last])

    def _heal(self) -> None:
        for process in self.processes():
            process.signal(signal.SIGCONT)
        if self.wan.running:
            self.wan.heal()

    def _retire(self, before: Record) -> None:
        """Stops what the topology no longer has. A region that comes back has missed too much to keep."""
        ours = {process.pidfile for process in self.processes()}
        pidfile.stop(*(file for file in pidfile.under(self.home) if file not in ours))
        for name in (self._regions.keys() & before.ids.keys()) - before.topology.regions.keys():
            self.wipe(name)

    def _admit(self, name: str, report: Report) -> None:
        """Returns once the router sends the region its clients, unless someone has evacuated it."""

        def known() -> str | None:
            return None if (state := self.status(name).state) in (DOWN, "unknown") else state

        def routed() -> bool:
            return self.router.region_for(name) == name or self.status(name).state == "evacuated"

        try:
            state = wait_until(known, 60, "does not know its region's state")
            if state in ("rebuilding", "catching_up"):
                report(f"Restoring {name} from its peers")
                self.restore(name, report)
            wait_until(routed, 60, "does not serve through the router")
        except Timeout as timeout:
            raise self._region(name).api.failure(str(timeout)) from None

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        before = {None, *(file.pid for file in pidfile.under(self.home))}
        try:
            yield
        except BaseException:
            pidfile.kill(*(file for file in pidfile.under(self.home) if file.pid not in before))
            raise

    def _selected(self, region: str | None) -> list[LocalRegion]:
        return [self._region(region)] if region else list(self._regions.values())

    def _region(self, name: str) -> LocalRegion:
        return self._regions[self.topology.known(name)]
