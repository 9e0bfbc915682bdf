"""A region's Redis Cluster: three shards with a replica each."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from regions.local.files import write
from regions.local.ports import HOST, Address
from regions.local.process import Launch, RegionalProcess
from regions.local.programs import TOOLS
from regions.local.tasks import run
from regions.topology import Topology
from regions.waiting import wait_until


class RedisNode(RegionalProcess):
    """Its identity in the cluster is kept in `config`, so it survives a wipe, as on a managed service."""

    role = "redis"
    memory_mb = 15

    def __init__(self, topology: Topology, home: Path, region: str, number: int) -> None:
        super().__init__(topology, home, region, f"-{number}")
        self.number = number

    @property
    def port(self) -> int:
        return self.ports.redis(self.number)

    @property
    def listens(self) -> list[Address]:
        return [*super().listens, Address(HOST, self.ports.redis_bus(self.number))]

    @property
    def membership(self) -> Path:
        """Exists once it is in a cluster. Other ports would make another cluster."""
        return self.config / f"member-{self.port}"

    def launch(self) -> Launch:
        settings = {
            "bind": HOST,
            "port": self.port,
            "dir": self.directory,
            "save": "",
            "maxmemory": "256mb",
            "maxmemory-policy": "volatile-lru",  # Caches expire, and so can be evicted; marks cannot.
            "repl-diskless-sync-delay": 0,
            "repl-diskless-load": "swapdb",  # Or each full sync would leave a snapshot.
            "cluster-enabled": "yes",
            "cluster-port": self.ports.redis_bus(self.number),
            "cluster-config-file": self.config / f"nodes-{self.port}.conf",
            "cluster-node-timeout": 1000,
            "cluster-require-full-coverage": "no",  # Or one dead shard would stop all.
            "cluster-replica-validity-factor": 0,
            "cluster-allow-replica-migration": "no",
        }
        options = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
        return Launch([str(TOOLS.program("redis-server")), *options])

    def answers(self) -> bool:
        return bool(self.ask("PING"))

    def ask(self, *command: str) -> Any:
        """The node's reply, or None if it gives none or an error."""
        # Imported late to keep `everfeed status` quick.
        from redis import Redis, RedisError
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        with Redis(HOST, self.port, socket_timeout=2, retry=Retry(NoBackoff(), 0)) as client:
            try:
                return client.execute_command(*command)
            except RedisError:
                return None

    def serves(self) -> bool:
        return bool((self.ask("CLUSTER INFO") or {}).get("cluster_state") == "ok")


def form_cluster(nodes: Sequence[RedisNode]) -> None:
    """Joins a region's running nodes unless they are a cluster already, and waits until it serves."""
    region = nodes[0].region
    if not all(node.membership.exists() for node in nodes):
        for node in nodes:  # An interrupted attempt may have left them half joined.
            node.ask("FLUSHALL")
            node.ask("CLUSTER", "RESET", "HARD")
        create = ["--cluster", "create", *(node.address for node in nodes), "--cluster-replicas", "1"]
        run(f"Forming {region}'s Redis Cluster", [TOOLS.program("redis-cli"), *create, "--cluster-yes"])
        for node in nodes:
            write(node.membership, "")
    wait_until(lambda: all(node.serves() for node in nodes), 60, f"{region}'s Redis Cluster does not serve")
