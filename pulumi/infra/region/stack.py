"""One region, whole."""

import pulumi

from app.media.layout import IMPORTS
from infra.component import Component, in_aws
from infra.region.affinity import Affinity
from infra.region.alarms import Alarms
from infra.region.balancer import Balancer
from infra.region.cache import Cache
from infra.region.dashboard import Dashboard
from infra.region.experiments import Experiments
from infra.region.network import Network
from infra.region.place import Place
from infra.region.routing import Routing
from infra.region.services import Services
from regions.topology import Topology


class Region(Component):
    """Holds nothing that cannot be rebuilt, and reads no stack but `global`."""

    def __init__(self, place: Place, image_tag: str, opts: pulumi.ResourceOptions) -> None:
        super().__init__(opts)
        network = Network(place, self.child())
        cache = Cache(place, network, self.child())
        balancer = Balancer(place, network, self.child())
        services = Services(place, image_tag, network, cache, balancer, self.child())
        Affinity(place, network, services, self.child())
        Routing(place, balancer, self.child(), after=services.api.service)
        alarms = Alarms(place, balancer, cache, self.child())
        Dashboard(place, balancer, cache, alarms, self.child())
        experiments = Experiments(place, network, cache, services, alarms, self.child())
        bucket = place.shared["media"]["buckets"][place.name]
        self.outputs: dict[str, pulumi.Input[object]] = {
            "url": pulumi.Output.concat("https://", place.host(place.name)),
            "awsRegion": place.aws,
            "running": {"api": services.api.running, "worker": services.worker.running},
            "runTask": services.one_off,
            "importFolder": pulumi.Output.concat("s3://", bucket, "/", IMPORTS),
            "alarmTopic": alarms.topics["page"].arn,
            "ticketTopic": alarms.topics["ticket"].arn,
            "experiments": experiments.templates,
            "network": network.description,
        }


def region_stack(topology: Topology, name: str, image_tag: str) -> dict[str, pulumi.Input[object]]:
    place = Place.read(topology, name)
    return Region(place, image_tag, in_aws(place.aws)).outputs
