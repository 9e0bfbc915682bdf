"""What the faults share that move a region's worker to a host with something wrong."""

from chaos.faults.fault import Fault, Layer, stalled
from chaos.history import Excuses
from regions.local.deployment import LocalDeployment
from regions.local.service import Worker
from regions.local.startup import start_all, stop_outdated
from regions.topology import Topology


class BadHost(Fault, frozen=True):
    """Replacing the worker ends it, as replacing a task does in the cloud."""

    layer = Layer.SERVICE

    def move(self, deployment: LocalDeployment, kind: type[Worker]) -> None:
        worker = kind(deployment.topology, deployment.home, self.region)
        worker.stop()
        start_all([worker])

    def heal(self, deployment: LocalDeployment) -> None:
        workers = deployment.processes(self.region, "worker")
        stop_outdated(workers)
        start_all(workers)

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(stale=stalled(topology, self.region))
