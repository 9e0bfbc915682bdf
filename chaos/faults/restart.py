from chaos.faults.fault import Fault, Layer
from chaos.history import Excuses
from regions.local.deployment import LocalDeployment
from regions.local.rolling import ROLES, roll
from regions.local.startup import start_all
from regions.topology import Topology


class Restart(Fault, frozen=True):
    """A region's turn in `everfeed restart`: it is evacuated, restarted and restored."""

    name = "restart"
    layer = Layer.SERVICE

    def inject(self, deployment: LocalDeployment) -> None:
        roll(deployment, [self.region], ROLES, lambda _: None)

    def heal(self, deployment: LocalDeployment) -> None:
        start_all([process for role in ROLES for process in deployment.processes(self.region, role)])
        if not deployment.status(self.region).takes_traffic:
            deployment.restore(self.region)

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(evacuated=(self.region,), down=(self.region,))
