"""The interface of a fault."""

from enum import IntEnum, auto
from typing import ClassVar, Self

import msgspec

from app.errors import Failure
from chaos.history import Excuses
from regions.local.deployment import LocalDeployment
from regions.topology import Topology


class Missed(Failure):
    """A fault did not have its effect, so a run with it proves nothing."""


class Layer(IntEnum):
    """What a fault strikes. Each needs those before it, so several faults are healed in this order."""

    NETWORK = auto()
    SERVER = auto()
    REGION = auto()
    DATA = auto()
    SERVICE = auto()


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Damage to one region. Its fields are all that `heal` may rely on: another process may do the healing."""

    name: ClassVar[str]
    destroys_data: ClassVar[bool] = False
    """Whether it can lose what users stored, and not only what the service can make again."""
    layer: ClassVar[Layer] = Layer.SERVER

    region: str

    def aimed(self, deployment: LocalDeployment) -> Self:
        """This fault with every field settled. Changes nothing, and refuses a target that is not there."""
        deployment.topology.known(self.region)
        return self

    def inject(self, deployment: LocalDeployment) -> None:
        """Returns once the damage is confirmed. Raises a Failure otherwise."""
        raise NotImplementedError

    def heal(self, deployment: LocalDeployment) -> None:
        """Undoes the damage, from any point of an injection or of an earlier healing."""
        raise NotImplementedError

    def excuses(self, topology: Topology) -> Excuses:
        """What the promises let this fault do. By default, nothing."""
        return Excuses()

    @property
    def target(self) -> str:
        """The region, and the options that tell this fault from others of its kind."""
        options = msgspec.structs.asdict(self).items()
        shown = (f"{key}={value}".lower() for key, value in options if isinstance(value, str | int))
        return " ".join(shown).removeprefix("region=")

    def __str__(self) -> str:
        return f"{self.name} {self.target}"


def confirm(condition: object, otherwise: str) -> None:
    if not condition:
        raise Missed(otherwise)


Pairs = tuple[tuple[str, str], ...]


def unheard(topology: Topology, region: str) -> Pairs:
    """Every peer falls behind on `region`."""
    return tuple((peer, region) for peer in topology.peers_of(region))


def deaf(topology: Topology, region: str) -> Pairs:
    """`region` falls behind on every peer."""
    return tuple((region, peer) for peer in topology.peers_of(region))


def stalled(topology: Topology, region: str) -> Pairs:
    """`region` neither sends nor takes in events, its own included."""
    return ((region, region), *deaf(topology, region), *unheard(topology, region))


def cut_off_without(topology: Topology, region: str) -> tuple[str, ...]:
    """Who may hold a write alone when `region` is out of reach: itself, and those who try it first."""
    return (region, *(peer for peer in topology.peers_of(region) if topology.peers_of(peer)[0] == region))
