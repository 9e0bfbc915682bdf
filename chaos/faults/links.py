"""What the faults of the WAN share."""

from typing import Self

from app.errors import WrongCall
from chaos.faults.fault import Fault, Layer, confirm
from regions.local.deployment import LocalDeployment
from regions.local.wan import Link, Stream


class LinkFault(Fault, frozen=True):
    layer = Layer.NETWORK

    def links(self, deployment: LocalDeployment) -> list[Link]:
        """Those that the fault may touch. By default, those over which the region mirrors its peers."""
        return deployment.wan.links("mirror", source=self.region)

    def aimed(self, deployment: LocalDeployment) -> Self:
        if len(deployment.topology.regions) < 2:
            raise WrongCall(f"{self.name} needs two regions or more.")
        return super().aimed(deployment)

    def heal(self, deployment: LocalDeployment) -> None:
        for link in self.links(deployment):
            link.heal()


def refuse(link: Link) -> None:
    link.refuse()
    confirm(not link.healthy, f"{link.name} still takes connections.")


def swallow(link: Link, *streams: Stream) -> None:
    for stream in streams:
        link.swallow(stream)
    confirm(not link.healthy, f"{link.name} still carries packets.")
