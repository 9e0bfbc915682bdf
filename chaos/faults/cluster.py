"""A region's Redis Cluster, seen from outside the service."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.crc import key_slot
from redis.retry import Retry

from app.errors import Unavailable
from regions.local.deployment import LocalDeployment
from regions.local.ports import HOST
from regions.local.process import Process
from regions.waiting import wait_until


@dataclass(frozen=True)
class Node:
    process: Process

    @contextmanager
    def connect(self, timeout: float = 5) -> Iterator[Any]:
        """A client that leaves replies as Redis sent them."""
        # A worker that empties a shard drops its clients.
        again = Retry(NoBackoff(), 2, (redis.ConnectionError,))
        try:
            with redis.Redis(
                HOST, self.process.port, protocol=2, socket_timeout=timeout, retry=again
            ) as client:
                client.response_callbacks.clear()
                yield client
        except redis.RedisError as error:
            raise Unavailable(f"{self.process.name}: {error}") from None

    def call(self, *command: str | bytes | int, timeout: float = 5) -> Any:
        with self.connect(timeout) as client:
            return client.execute_command(*command)

    def info(self, *command: str) -> dict[str, str]:
        lines = self.call(*command).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    @property
    def is_primary(self) -> bool:
        return self.info("INFO", "replication")["role"] == "master"

    def slot_map(self) -> list[tuple[int, int, int]]:
        """The first slot, the last slot and the primary's port of every range, as this node believes."""
        return sorted((first, last, primary[1]) for first, last, primary, *_ in self.call("CLUSTER", "SLOTS"))

    def timelines(self) -> list[bytes]:
        keys: list[bytes] = self.call("KEYS", "home:{*}")
        return keys

    def deliveries(self) -> set[tuple[bytes, bytes]]:
        """Every timeline's key with every post id pushed to it since it was last compacted."""
        keys = self.timelines()
        with self.connect() as client:
            pipeline = client.pipeline(transaction=False).execute_command("READONLY")
            for key in keys:
                pipeline.lrange(key, 1, -1)
            _, *lists = pipeline.execute()
        return {
            (key, post) for key, posts in zip(keys, lists, strict=True) for post in posts if len(post) == 8
        }


@dataclass(frozen=True)
class Shard:
    primary: Node
    replicas: list[Node]
    slots: list[tuple[int, int]]

    @property
    def processes(self) -> list[Process]:
        return [node.process for node in (self.primary, *self.replicas)]

    def holds(self, key: bytes) -> bool:
        slot = key_slot(key)
        return any(first <= slot <= last for first, last in self.slots)


def timeline_of(user: str) -> bytes:
    return f"home:{{{user}}}".encode()


def owner_of(timeline: bytes) -> str:
    return timeline.decode().removeprefix("home:{").removesuffix("}")


def nodes(deployment: LocalDeployment, region: str) -> list[Node]:
    return [Node(process) for process in deployment.processes(region, "redis")]


def shards(deployment: LocalDeployment, region: str) -> list[Shard]:
    """In an order that neither a failover nor a reshard changes. Every node must be answering."""
    everyone = nodes(deployment, region)
    follows = {node.process.port: node.info("INFO", "replication").get("master_port") for node in everyone}
    slot_map = everyone[0].slot_map()
    found = [
        Shard(
            primary,
            [node for node in everyone if follows[node.process.port] == str(primary.process.port)],
            [(first, last) for first, last, port in slot_map if port == primary.process.port],
        )
        for primary in everyone
        if follows[primary.process.port] is None
    ]
    return sorted(found, key=lambda shard: min(process.port for process in shard.processes))


def wait_settled(deployment: LocalDeployment, region: str) -> None:
    """Until every node serves, all agree on who has which slot, and every replica follows its primary."""
    everyone = nodes(deployment, region)

    def settled() -> bool:
        try:
            slot_map = everyone[0].slot_map()
            primaries = {port for _, _, port in slot_map}
            return all(
                node.slot_map() == slot_map
                and node.info("CLUSTER", "INFO")["cluster_state"] == "ok"
                and b"fail" not in node.call("CLUSTER", "NODES").replace(b"nofailover", b"")
                and (
                    node.process.port in primaries
                    or node.info("INFO", "replication").get("master_link_status") == "up"
                )
                for node in everyone
            )
        except Unavailable:
            return False

    wait_until(settled, 60, f"The Redis Cluster of {region} did not settle")
