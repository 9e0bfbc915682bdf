from chaos.faults.fault import cut_off_without, stalled
from chaos.faults.processes import Crash
from chaos.history import Excuses
from regions.topology import Topology


class CassandraDown(Crash, frozen=True):
    """A region's Cassandra is killed, and later restarted on its disk."""

    name = "cassandra-down"
    role = "cassandra"

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(
            cassandra_down=(self.region,),
            cut_off=cut_off_without(topology, self.region),
            stale=stalled(topology, self.region),
        )
