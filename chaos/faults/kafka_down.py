from chaos.faults.fault import stalled
from chaos.faults.processes import Crash
from chaos.history import Excuses
from regions.topology import Topology


class KafkaDown(Crash, frozen=True):
    """A region's Kafka is killed, and later restarted on its disk."""

    name = "kafka-down"
    role = "kafka"

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(stale=stalled(topology, self.region))
