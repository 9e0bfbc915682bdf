from chaos.faults.fault import Layer, stalled
from chaos.faults.processes import Crash
from chaos.history import Excuses
from regions.topology import Topology


class WorkerCrash(Crash, frozen=True):
    """A region's worker is killed, with whatever it was fanning out."""

    name = "worker-crash"
    role = "worker"
    layer = Layer.SERVICE

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(stale=stalled(topology, self.region))
