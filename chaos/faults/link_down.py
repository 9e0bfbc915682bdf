from typing import Literal

from chaos.faults.fault import deaf
from chaos.faults.links import LinkFault, refuse, swallow
from chaos.faults.processes import kill
from chaos.history import Excuses
from regions.local.deployment import LocalDeployment
from regions.local.startup import start_all
from regions.topology import Topology


class LinkDown(LinkFault, frozen=True):
    """A region's mirrors stop: the link's connections are refused or swallowed, or its process is killed."""

    name = "link-down"

    mode: Literal["refuse", "swallow", "kill"] = "refuse"

    def inject(self, deployment: LocalDeployment) -> None:
        if self.mode == "kill":
            kill(deployment.processes(self.region, "link"))
            return
        for link in self.links(deployment):
            if self.mode == "refuse":
                refuse(link)
            else:
                swallow(link, "upstream", "downstream")

    def heal(self, deployment: LocalDeployment) -> None:
        super().heal(deployment)
        start_all(deployment.processes(self.region, "link"))

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(stale=deaf(topology, self.region))
