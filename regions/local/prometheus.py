"""A real Prometheus with Everfeed's rules. It is no part of the regions, and runs only while it is wanted."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import httpx

from app.errors import Failure
from regions.local import programs
from regions.local.deployment import LocalDeployment
from regions.local.identity import Identity
from regions.local.process import Launch, Process
from regions.signals.rules import duration, rules
from regions.status import succeeds
from regions.topology import Topology


class Target(NamedTuple):
    region: str
    role: str
    address: str


class Prometheus(Process):
    """Runs for a `with` block, on an empty disk. With a `minute` of fewer seconds, the rules' clock runs fast."""

    role = "prometheus"

    def __init__(
        self, topology: Topology, home: Path, port: int, targets: Sequence[Target], minute: float = 60
    ) -> None:
        # In a home of its own, since `everfeed up` stops whatever it does not know in the regions'.
        super().__init__(topology, home / self.role, f"{self.role}-{port}")
        self._port, self._targets, self._minute = port, targets, minute
        self._token_file = Identity(home).file("operator.token")

    @classmethod
    def of(cls, deployment: LocalDeployment, port: int, minute: float = 60) -> Self:
        targets = [
            Target(region, role, process.address)
            for region in deployment.topology.regions
            for role in ("api", "worker")
            for process in deployment.processes(region, role)
        ]
        return cls(deployment.topology, deployment.home, port, targets, minute)

    def __enter__(self) -> Self:
        programs.fetch_one(programs.PROMETHEUS)
        self.kill()  # One whose owner was killed.
        self.wipe()
        try:
            self.start()
            self.wait_ready()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def port(self) -> int:
        return self._port

    def launch(self) -> Launch:
        interval = duration(min(15, self._minute))
        targets = [
            {"targets": [address], "labels": {"region": region, "role": role}}
            for region, role, address in self._targets
        ]
        token = {"credentials_file": str(self._token_file)}  # Read at each scrape, so it may be rotated.
        config = {
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "rule_files": ["rules.yml"],
            "scrape_configs": [{"job_name": "everfeed", "authorization": token, "static_configs": targets}],
        }
        regions = dict.fromkeys(target.region for target in self._targets)
        files = {"prometheus.yml": config, "rules.yml": rules(regions, minute=self._minute)}
        command = [
            *(str(programs.PROMETHEUS.program("prometheus")), "--config.file=prometheus.yml"),
            *(f"--web.listen-address={self.address}", f"--storage.tsdb.path={self.directory}"),
            "--log.level=warn",
        ]
        return Launch(command, files={name: json.dumps(content, indent=2) for name, content in files.items()})

    def answers(self) -> bool:
        """Once it has tried every target, which it first does some seconds after it starts."""
        return succeeds(f"{self.url}/-/ready") and len(self.query("up")) == len(self._targets)

    def query(self, expression: str) -> list[Any]:
        """Its series, each with `metric`, and `value` or for a range `values`."""
        try:
            answer = httpx.post(f"{self.url}/api/v1/query", data={"query": expression}, trust_env=False)
        except httpx.TransportError as error:
            raise self.failure(f"does not answer: {error}") from None
        if not answer.is_success:
            raise Failure(f"Prometheus refused {expression}: {answer.text}")
        return list(answer.json()["data"]["result"])

    def alerts(self, state: str = "firing") -> set[tuple[str, str]]:
        """Each one's name and region. `state` is a regular expression, such as `pending|firing`."""
        return {_alert(found) for found in self.query(f'ALERTS{{alertstate=~"{state}"}}')}

    def fired(self, since: float) -> dict[tuple[str, str], float]:
        """When each alert first fired after that time, in order. Times are epoch seconds."""
        found = self.query('ALERTS{alertstate="firing"}[1d]')
        moments = sorted((time, _alert(each)) for each in found for time, _ in each["values"] if time > since)
        first: dict[tuple[str, str], float] = {}
        for time, alert in moments:
            first.setdefault(alert, time)
        return first


def _alert(series: Any) -> tuple[str, str]:
    return series["metric"]["alertname"], series["metric"]["region"]
