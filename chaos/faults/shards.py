"""What the faults of the cache share."""

from typing import Self

from app.errors import WrongCall
from chaos.faults.cluster import Node, Shard, shards, wait_settled
from chaos.faults.fault import Fault, deaf
from chaos.history import Excuses
from regions.local.deployment import LocalDeployment
from regions.local.startup import start_all
from regions.topology import Topology
from regions.waiting import wait_until


class CacheFault(Fault, frozen=True):
    def heal(self, deployment: LocalDeployment) -> None:
        start_all(deployment.processes(self.region, "redis"))
        wait_settled(deployment, self.region)

    def excuses(self, topology: Topology) -> Excuses:
        stale = ((self.region, self.region), *deaf(topology, self.region))
        return Excuses(cache_disturbed=(self.region,), stale=stale)


class ShardFault(CacheFault, frozen=True):
    shard: int = 0

    def aimed(self, deployment: LocalDeployment) -> Self:
        fault = super().aimed(deployment)
        if self.shard not in range(count := len(shards(deployment, self.region))):
            raise WrongCall(f"There is no shard {self.shard}. {self.region} has shards 0 to {count - 1}.")
        return fault

    def victim(self, deployment: LocalDeployment) -> Shard:
        return shards(deployment, self.region)[self.shard]


def wait_for_delivery(primary: Node, known: set[tuple[bytes, bytes]]) -> set[tuple[bytes, bytes]]:
    """The deliveries beyond `known`, once there are some: going back in time must lose something."""
    message = f"No post reached a timeline on {primary.process.name}. This fault needs readers and writers"
    return wait_until(lambda: primary.deliveries() - known, 15, message)
