"""MirrorMaker 2, which stands in for Cluster Linking: it copies each peer's topic into this region."""

from app.settings import topic_of
from regions.local.kafka import Kafka, kafka_java, properties
from regions.local.ports import HOST, RegionPorts
from regions.local.process import Launch, RegionalProcess

BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter"


class MirrorMaker(RegionalProcess):
    role = "link"
    memory_mb = 200

    @property
    def port(self) -> int:
        return self.ports.link

    def launch(self) -> Launch:
        kafka = Kafka(self.topology, self.home, self.region)
        worker = {
            "bootstrap.servers": kafka.address,
            "listeners": self.url,  # Or it would be every interface.
            "key.converter": BYTES,
            "value.converter": BYTES,
            "header.converter": BYTES,
            "plugin.discovery": "service_load",
            # Named for Kafka's disk, so that a wiped Kafka outdates this process and is filled again.
            "offset.storage.file.filename": f"../../data/{self.name}/offsets-{kafka.disk_id}",
            "offset.flush.interval.ms": 1000,
            "producer.linger.ms": 0,
        }
        files = {"worker.properties": properties(worker)} | {
            f"from-{peer}.properties": properties(self._connector(peer, kafka)) for peer in self.peers
        }
        return Launch(kafka_java(192, "org.apache.kafka.connect.cli.ConnectStandalone", *files), files=files)

    def _connector(self, peer: str, kafka: Kafka) -> dict[str, object]:
        source = RegionPorts(self.topology, peer).kafka_from(self.region)
        return {
            "name": f"from-{peer}",
            "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
            "source.cluster.alias": peer,
            "source.cluster.bootstrap.servers": f"{HOST}:{source}",
            "target.cluster.alias": self.region,
            "target.cluster.bootstrap.servers": kafka.address,
            "topics": topic_of(peer).replace(".", "[.]"),
            "replication.policy.class": "org.apache.kafka.connect.mirror.IdentityReplicationPolicy",
            "replication.factor": 1,
            "refresh.topics.interval.seconds": 5,
            "emit.offset-syncs.enabled": "false",
            "sync.topic.acls.enabled": "false",
            "sync.topic.configs.enabled": "false",
        }
