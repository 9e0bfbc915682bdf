"""Everfeed's own processes, started as a container would start them."""

from typing import ClassVar

from pydantic import SecretStr

from app.settings import Auth, Cassandra, Kafka, Redis, Settings
from regions.local.cassandra import KEYSPACE
from regions.local.cdn import Cdn
from regions.local.identity import AUDIENCE, ISSUER, Identity
from regions.local.ports import HOST, REDIS_NODES, RegionPorts
from regions.local.process import Launch, RegionalProcess
from regions.local.programs import PYTHON
from regions.settings import Site, region_settings
from regions.status import succeeds

EVERFEED = (PYTHON, "-m", "everfeed")


class Service(RegionalProcess):
    memory_mb = 100
    health: ClassVar[str]

    def settings(self) -> Settings:
        identity = Identity(self.home)
        cql = {peer: RegionPorts(self.topology, peer).cql_from(self.region) for peer in self.peers}
        site = Site(
            cassandra={
                name: Cassandra(hosts=[HOST], port=port, datacenter=name, keyspace=KEYSPACE, replicas=1)
                for name, port in (cql | {self.region: self.ports.cql}).items()
            },
            kafka=Kafka(bootstrap=f"{HOST}:{self.ports.kafka}"),
            redis=Redis(nodes=[f"{HOST}:{self.ports.redis(node)}" for node in range(REDIS_NODES)]),
            auth=Auth(issuer=ISSUER, audience=AUDIENCE, jwks_file=identity.jwks_file),
            cursor_key=SecretStr(identity.cursor_key),
            operator_token=SecretStr(identity.operator_token),
            media=Cdn(self.topology, self.home).media(self.region),
            webhook_secret=SecretStr(identity.webhook_secret),
            host=HOST,
            port=self.port,
        )
        return region_settings(self.topology, self.region, site)

    def launch(self) -> Launch:
        return Launch([*EVERFEED, self.role], self.settings().environment())

    def answers(self) -> bool:
        return succeeds(self.url + self.health)


class Api(Service):
    role = "api"
    health = "/health/ready"

    @property
    def port(self) -> int:
        return self.ports.api


class Worker(Service):
    role = "worker"
    health = "/health/live"

    @property
    def port(self) -> int:
        return self.ports.worker
