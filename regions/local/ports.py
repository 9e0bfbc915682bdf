"""Every port follows from `local.base_port` and the region's id, so adding a region moves none."""

import errno
import socket
from dataclasses import dataclass
from typing import NamedTuple

from regions.topology import Topology

HOST = "127.0.0.1"
# A server that other regions reach listens here, and the WAN holds the same port on HOST.
# For object storage, which clients reach too, it is the other way round.
BEHIND_WAN = "127.0.0.2"

SHARED = 10  # The router, the WAN's control, the CDN, two Prometheuses, 4 spare, and the console.
PER_REGION = 60
REDIS_NODES = 6
SEAWEED_PARTS = ("s3", "filer", "volume", "master")
SEAWEED_SOCKETS = "/tmp/seaweedfs-"  # It has no option for these. One left behind would stop another user.


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def accepts(self) -> bool:
        with socket.socket() as client:
            client.settimeout(1)
            return client.connect_ex(self) == 0

    def obstacle(self) -> str | None:
        """Why a server could not listen here, and what to do about it."""
        try:
            socket.create_server(self).close()
        except OSError as error:
            if error.errno == errno.EADDRNOTAVAIL:
                return f"this machine lacks {self.host}. On macOS: sudo ifconfig lo0 alias {self.host}"
            return f"port {self.port} is taken. Stop what holds it, or change local.base_port in the topology"
        return None


def router(topology: Topology) -> int:
    return topology.local.base_port


def wan(topology: Topology) -> int:
    return topology.local.base_port + 1


def cdn(topology: Topology) -> int:
    return topology.local.base_port + 2


def prometheus(topology: Topology) -> int:
    return topology.local.base_port + 3


def drill_prometheus(topology: Topology) -> int:
    return topology.local.base_port + 4


def console(topology: Topology) -> int:
    return topology.local.base_port + 9


@dataclass(frozen=True)
class RegionPorts:
    """A region's block."""

    topology: Topology
    region: str

    @property
    def api(self) -> int:
        return self._at(0)

    @property
    def worker(self) -> int:
        return self._at(1)

    @property
    def cql(self) -> int:
        return self._at(2)

    @property
    def gossip(self) -> int:
        return self._at(3)

    @property
    def jmx(self) -> int:
        return self._at(4)

    @property
    def kafka(self) -> int:
        return self._at(5)

    @property
    def controller(self) -> int:
        return self._at(6)

    @property
    def link(self) -> int:
        return self._at(7)

    def redis(self, node: int) -> int:
        return self._at(8 + node)

    def redis_bus(self, node: int) -> int:
        return self._at(8 + REDIS_NODES + node)

    def seaweed(self, part: str) -> int:
        return self._at(20 + 2 * SEAWEED_PARTS.index(part))

    def seaweed_grpc(self, part: str) -> int:
        return self.seaweed(part) + 1

    @property
    def copier(self) -> int:
        return self._at(28)

    @property
    def detour(self) -> int:
        """A slow way to this region's Cassandra, which a drill opens."""
        return self._at(29)

    def cql_from(self, peer: str) -> int:
        """Where the peer reaches this region's Cassandra, across the WAN."""
        return self._at(30 + 2 * self.topology.regions[peer].id)

    def kafka_from(self, peer: str) -> int:
        """Where the peer reaches this region's Kafka, across the WAN."""
        return self.cql_from(peer) + 1

    def _at(self, offset: int) -> int:
        block = SHARED + PER_REGION * self.topology.regions[self.region].id
        return self.topology.local.base_port + block + offset
