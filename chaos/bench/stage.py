"""The regions under measurement, and the ways to look at them."""

import json
import os
import subprocess
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from app.errors import Failure
from app.region import Region, open_region
from app.stores.redis import Command
from chaos.faults.cluster import shards
from chaos.health import troubles
from chaos.history import now
from regions.local.deployment import LocalDeployment
from regions.local.process import Process
from regions.local.service import EVERFEED
from regions.status import probe
from regions.waiting import wait_until

T = TypeVar("T")


@dataclass
class Stage:
    deployment: LocalDeployment
    folder: Path  # Where commands run, with the files that they read.
    say: Callable[[str], None]
    scale: int = 1
    _tokens: dict[str, str] = field(default_factory=dict)

    @property
    def regions(self) -> list[str]:
        return list(self.deployment.topology.regions)

    def token(self, user: str) -> str:
        if user not in self._tokens:
            self._tokens[user] = self.deployment.token(user)
        return self._tokens[user]

    def command(self, *arguments: str | Path) -> float:
        """Runs `everfeed` as a user would. Returns the seconds that it took."""
        began, environment = time.perf_counter(), os.environ | {"EVERFEED_HOME": str(self.deployment.home)}
        done = subprocess.run(
            [*EVERFEED, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise Failure(f"`everfeed {arguments[0]}` failed: {done.stderr or done.stdout}")
        return time.perf_counter() - began

    def import_follows(self, pairs: Iterable[tuple[str, str]]) -> float:
        (file := self.folder / "follows.txt").write_text("".join(f"{a} {b}\n" for a, b in pairs))
        return self.command("import", "follows", file, "--header", "0")

    def import_posts(self, posts: Iterable[tuple[str, str, int]]) -> float:
        rows = (dict(zip(("author_id", "content", "created_at"), post, strict=True)) for post in posts)
        (file := self.folder / "posts.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return self.command("import", "posts", file)

    def inside(self, name: str, work: Callable[[Region], Awaitable[T]]) -> T:
        """Runs as one more process of that region."""

        async def run() -> T:
            async with open_region(self.deployment.settings(name)) as region:
                await region.reach_cassandra()
                await region.redis.refresh()
                return await work(region)

        return uvloop.run(run())

    def redis(self, name: str, commands: Sequence[Command]) -> list[Any]:
        return self.inside(name, lambda region: region.redis.layout.run(commands))

    def catch_up(self) -> None:
        """Until every region has all that was written so far."""
        since = now()
        wait_until(lambda: not troubles(self.deployment, since), 600, "The regions do not catch up")

    def primaries(self, region: str | None = None) -> list[Process]:
        names = [region] if region else self.regions
        return [shard.primary.process for name in names for shard in shards(self.deployment, name)]

    def metric(self, processes: Iterable[Process], name: str, **labels: str) -> float:
        """Summed over those processes that answer."""
        token = self.deployment.settings(self.regions[0]).operator_token.get_secret_value()
        answers = (
            probe(f"http://{p.address}/metrics", {"Authorization": f"Bearer {token}"}) for p in processes
        )
        lines = (line for answer in answers if answer for line in answer.text.splitlines())
        families = text_string_to_metric_families("\n".join(line for line in lines if line.startswith(name)))
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def cpu_seconds(processes: Iterable[Process]) -> float:
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def megabytes(process: Process) -> float:
    return psutil.Process(process.pid).memory_info().rss / 1e6
