"""A Confluent cluster per region, and a one-way link with its mirror for every ordered pair."""

from itertools import permutations

import pulumi
import pulumi_confluentcloud as confluent

from app.settings import topic_of
from infra.component import NAME, Component
from infra.config import GlobalConfig
from infra.shared.kafka_cluster import KafkaCluster
from regions.topology import Topology


class Kafka(Component):
    def __init__(self, topology: Topology, config: GlobalConfig, opts: pulumi.ResourceOptions) -> None:
        provider = confluent.Provider(
            "confluent",
            cloud_api_key=config.secrets["confluentApiKey"],
            cloud_api_secret=config.secrets["confluentApiSecret"],
        )
        super().__init__(opts.merge(pulumi.ResourceOptions(providers=[provider])))
        environment = confluent.Environment(
            NAME, display_name=NAME, opts=self.child(protect=config.protects())
        )
        self.clusters = {
            name: KafkaCluster(topology, name, environment, config, self.child()) for name in topology.regions
        }
        for source, target in permutations(topology.regions, 2):
            self._mirror(source, target, protect=config.protects(source, target))

    def _mirror(self, source_name: str, target_name: str, protect: bool) -> None:
        """One-way, with no offset sync: consumers never move between clusters."""
        source, target = self.clusters[source_name], self.clusters[target_name]
        pair = f"{source_name}.{target_name}"  # No region's name has a dot, so no two pairs collide.
        link = confluent.ClusterLink(
            pair,
            link=f"from-{source_name}",
            link_mode="DESTINATION",
            connection_mode="OUTBOUND",
            source_kafka_cluster={
                "id": source.cluster.id,
                "bootstrap_endpoint": source.cluster.bootstrap_endpoint,
                "credentials": source.link.credentials,
            },
            destination_kafka_cluster={
                "id": target.cluster.id,
                "rest_endpoint": target.cluster.rest_endpoint,
                "credentials": target.admin.credentials,
            },
            opts=self.child(depends_on=source.link_grants),
        )
        # No `status`: one that is declared fails the next update after a peer's outage.
        confluent.KafkaMirrorTopic(
            pair,
            source_kafka_topic={"topic_name": source.topic.topic_name},
            mirror_topic_name=topic_of(source_name),
            cluster_link={"link_name": link.link},
            kafka_cluster={
                "id": target.cluster.id,
                "rest_endpoint": target.cluster.rest_endpoint,
                "credentials": target.admin.credentials,
            },
            opts=self.child(protect=protect),
        )
