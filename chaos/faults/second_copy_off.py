from chaos.faults.fault import Fault, Layer, confirm
from regions.local.deployment import LocalDeployment
from regions.local.startup import start_all, stop_outdated


class SecondCopyOff(Fault, frozen=True):
    """A region's API is restarted with `feed.second_copy = false`. It breaks promise 1, so it is for controls."""

    name = "second-copy-off"
    layer = Layer.SERVICE

    def inject(self, deployment: LocalDeployment) -> None:
        feed = deployment.topology.feed.model_copy(update={"second_copy": False})
        self._restart(LocalDeployment(deployment.topology.model_copy(update={"feed": feed}), deployment.home))
        changed = all(api.outdated for api in deployment.processes(self.region, "api"))
        confirm(changed, "The second copy was off already.")

    def heal(self, deployment: LocalDeployment) -> None:
        self._restart(deployment)

    def _restart(self, deployment: LocalDeployment) -> None:
        apis = deployment.processes(self.region, "api")
        stop_outdated(apis)
        start_all(apis)
