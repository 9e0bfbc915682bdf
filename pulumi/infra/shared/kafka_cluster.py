"""One region's Confluent cluster, its topic, and an account for each job."""

from dataclasses import dataclass
from typing import Any

import pulumi
import pulumi_confluentcloud as confluent

from app.settings import group_of, topic_of
from infra.component import NAME, Component
from infra.config import GlobalConfig
from infra.secret import Secret
from regions.topology import Topology

RETENTION_MS = 48 * 3600 * 1000


@dataclass(frozen=True)
class Login:
    job: str
    principal: pulumi.Output[str]
    key: pulumi.Output[str]
    secret: pulumi.Output[str]

    @property
    def credentials(self) -> Any:  # Each resource has a type of its own for the same two keys.
        return {"key": self.key, "secret": self.secret}


class KafkaCluster(Component):
    """Only Pulumi holds the administrator's key. `secrets` has the ARN of the API's and the worker's."""

    def __init__(
        self,
        topology: Topology,
        name: str,
        environment: confluent.Environment,
        config: GlobalConfig,
        opts: pulumi.ResourceOptions,
    ) -> None:
        super().__init__(opts, name)
        self._region, self._environment = name, environment
        region, protect = topology.regions[name], config.protects(name)
        self.cluster = confluent.KafkaCluster(
            name,
            display_name=f"{NAME}-{name}",
            cloud="AWS",
            region=region.aws,
            availability="MULTI_ZONE",
            dedicated={"cku": region.size.kafka_ckus},  # Basic and Standard cannot be a link's destination.
            environment={"id": environment.id},
            deletion_protection=protect,
            opts=self.child(protect=protect),
        )
        self.bootstrap = self.cluster.bootstrap_endpoint.apply(lambda url: url.removeprefix("SASL_SSL://"))
        self.admin = self._login("admin", role="CloudClusterAdmin")
        own = topic_of(name)
        self.topic = confluent.KafkaTopic(
            name,
            topic_name=own,
            partitions_count=topology.feed.partitions,
            config={"retention.ms": str(RETENTION_MS)},
            kafka_cluster={"id": self.cluster.id},
            rest_endpoint=self.cluster.rest_endpoint,
            credentials=self.admin.credentials,
            # More partitions would move authors between them. As a replacement, the change is refused.
            opts=self.child(protect=protect, replace_on_changes=["partitionsCount"]),
        )

        self.link, api, worker = self._login("link"), self._login("api"), self._login("worker")
        self.link_grants = [
            self._grant(self.link, action, "TOPIC", own) for action in ("READ", "DESCRIBE_CONFIGS")
        ]
        self._grant(api, "WRITE", "TOPIC", own)
        self._grant(worker, "WRITE", "TOPIC", own)
        self._grant(worker, "READ", "GROUP", group_of(name))
        for origin in topology.regions:
            self._grant(worker, "READ", "TOPIC", topic_of(origin))
        self.secrets = {login.job: self._store(login, region.aws) for login in (api, worker)}

    def _login(self, job: str, role: str | None = None) -> Login:
        name = f"{self._region}.{job}"
        account = confluent.ServiceAccount(
            name, display_name=f"{NAME}-{self._region}-{job}", opts=self.child()
        )
        principal = pulumi.Output.concat("User:", account.id)
        binding = role and confluent.RoleBinding(
            name, principal=principal, role_name=role, crn_pattern=self.cluster.rbac_crn, opts=self.child()
        )
        key = confluent.ApiKey(
            name,
            display_name=f"{NAME}-{self._region}-{job}",
            owner={"id": account.id, "api_version": account.api_version, "kind": account.kind},
            managed_resource={
                "id": self.cluster.id,
                "api_version": self.cluster.api_version,
                "kind": self.cluster.kind,
                "environment": {"id": self._environment.id},
            },
            opts=self.child(depends_on=[binding] if binding else []),
        )
        # Links and mirrors do not mark their credentials as secret themselves.
        return Login(job, principal, pulumi.Output.secret(key.id), pulumi.Output.secret(key.secret))

    def _grant(self, login: Login, action: str, kind: str, resource: str) -> confluent.KafkaAcl:
        return confluent.KafkaAcl(
            f"{self._region}.{login.job}-{action.lower()}-{resource}",
            principal=login.principal,
            permission="ALLOW",
            operation=action,
            resource_type=kind,
            resource_name_=resource,
            pattern_type="LITERAL",
            host="*",
            kafka_cluster={"id": self.cluster.id},
            rest_endpoint=self.cluster.rest_endpoint,
            credentials=self.admin.credentials,
            opts=self.child(),
        )

    def _store(self, login: Login, aws_region: str) -> pulumi.Output[str]:
        value = pulumi.Output.json_dumps({"username": login.key, "password": login.secret})
        return Secret(f"{self._region}-kafka-{login.job}", value, aws_region, self.child()).arn(aws_region)
