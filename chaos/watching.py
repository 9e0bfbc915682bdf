"""A run against a deployment known only by its URLs and some tokens, whose faults come from elsewhere."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import jwt

from app.errors import WrongCall
from chaos.catalogue import make_fault
from chaos.checkers import has_enough
from chaos.community import ACCOUNTS
from chaos.expectations import Expectation, Observed
from chaos.history import ROUTER, FaultWindow
from chaos.report import Brief, Report, publish
from chaos.workload import Endpoints, Workload
from regions.topology import Region, Topology


@dataclass(frozen=True)
class Watched:
    router: str
    urls: dict[str, str]
    tokens: dict[str, str]  # By user.
    faults_file: Path | None

    @classmethod
    def read(cls, router: str, regions: Sequence[str], tokens: Path, faults_file: Path | None) -> Self:
        """Finds every mistake that can be found before the watch."""
        urls: dict[str, str] = {}
        for region in regions:
            name, equals, url = region.partition("=")
            if not (name and equals) or name in (ROUTER, *urls):
                raise WrongCall(f"--region: {region!r} is not NAME=URL with a name of its own.")
            urls[name] = _url(url)
        watched = cls(_url(router), urls, dict(_tokens(tokens)), faults_file)
        if len(watched.tokens) < ACCOUNTS:
            raise WrongCall(f"{tokens} has tokens for {len(watched.tokens)} accounts. It takes {ACCOUNTS}.")
        watched.faults()
        return watched

    def faults(self) -> list[FaultWindow]:
        """Taken on trust: whoever declares a fault vouches that it bit."""
        topology = Topology.model_construct(
            regions={name: Region(id=0, aws="xx-any-1") for name in self.urls}
        )
        windows = []
        for place, line in _lines(self.faults_file) if self.faults_file else ():
            try:
                name, region, *times = line.split()
                start, end = (int(datetime.fromisoformat(each).timestamp() * 1000) for each in times)
                excuses = make_fault(name, topology.known(region)).excuses(topology)
            except (ValueError, WrongCall):
                form = f"a fault of `chaos list`, one of {', '.join(self.urls)}, and two ISO 8601 times"
                raise WrongCall(f"{place}: expected {form}.") from None
            windows.append(
                FaultWindow(name=name, target=region, start=start, end=end, bit=True, excuses=excuses)
            )
        return sorted(windows, key=lambda window: window.start)


def watch(watched: Watched, minutes: float, seed: int, folder: Path, say: Callable[[str], None]) -> Report:
    endpoints = Endpoints(watched.router, watched.urls, watched.tokens.__getitem__)
    with Workload(endpoints, seed, users=list(watched.tokens)[:ACCOUNTS]) as workload:
        say("Setting up the community")
        workload.set_up()
        workload.start()
        say(f"Watching for {minutes:g} min. Inject your faults now. Ctrl-C ends the watch with a report")
        with suppress(KeyboardInterrupt):
            time.sleep(minutes * 60)
            workload.until(has_enough)
        workload.stop()
        say("Reading every feed in every region")
        workload.read_final()
        doubts: list[Expectation] = []
        try:
            faults = watched.faults()
        except WrongCall as mistake:  # Too late to refuse: the history must not be lost to a typo.
            faults, doubts = [], [Observed("Faults declared", "inconclusive", str(mistake))]
        brief = Brief("watch", f"{watched.router}, with faults from elsewhere.", doubts)
        return publish(folder, brief, workload.history(faults))


def _url(text: str) -> str:
    with suppress(ValueError):
        if (parts := urlsplit(text)).scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text.rstrip("/")
    raise WrongCall(f"{text!r} is not an http or https URL.")


def _tokens(file: Path) -> Iterator[tuple[str, str]]:
    for place, token in _lines(file):
        try:  # It is the service that verifies them.
            yield jwt.decode(token, options={"verify_signature": False})["sub"], token
        except (jwt.InvalidTokenError, KeyError):
            raise WrongCall(f"{place}: not a token with a subject.") from None


def _lines(file: Path) -> list[tuple[str, str]]:
    """The place and the text of each line that is neither blank nor a comment."""
    try:
        lines = map(str.strip, file.read_text("utf-8-sig").splitlines())
    except (OSError, UnicodeError) as error:
        raise WrongCall(f"{file} cannot be read: {error}") from None
    return [(f"{file}:{number}", line) for number, line in enumerate(lines, 1) if line and line[0] != "#"]
