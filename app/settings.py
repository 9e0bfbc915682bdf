"""All that a region's processes are told. `regions.settings` derives it from the topology."""

import json
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

RegionName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,19}$")]
RegionId = Annotated[int, Field(ge=0, le=14)]  # Four bits of an id, and 15 marks imported posts.
UploadBytes = Annotated[int, Field(ge=1, le=5 * 10**9)]  # S3 copies at most 5 GB in one request.


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Feed(Section):
    """The product's behaviour, alike in every region."""

    celebrity_followers: int = Field(25_000, ge=1, description="Followers from which an author is pulled.")
    timeline_size: int = Field(800, ge=1, le=10_000, description="Post ids cached per timeline.")
    max_following: int = Field(5_000, ge=1, description="Accounts that one account may follow.")
    max_image_bytes: UploadBytes = 10 * 2**20
    max_video_bytes: UploadBytes = 200 * 2**20
    reads_per_minute: int = Field(6_000, ge=1, description="Per user and region.")
    writes_per_minute: int = Field(1_200, ge=1, description="Per user and region.")
    webhook_url: str | None = Field(
        None, pattern=r"^https?://\S+$", description="Where notifications are sent."
    )
    second_copy: bool = Field(True, description="Whether a write waits for its copy in a peer region.")
    partitions: int = Field(4, ge=1, le=1024, description="Partitions of each topic. Fixed once deployed.")


class Ranking(Section):
    """Who scores a ranked feed: by default the built-in formula."""

    scorer_url: str | None = Field(
        None, pattern=r"^https?://\S+$", description="Your own scorer. `{region}` becomes the region's name."
    )
    scorer_token: SecretStr | None = Field(None, description="Sent to `scorer_url` as a bearer token.")
    sagemaker_endpoint: str | None = Field(
        None, pattern=r"^[a-zA-Z0-9][a-zA-Z0-9-]{0,62}$", description="Your own scorer, on SageMaker."
    )
    sagemaker_region: str | None = Field(None, description="Its AWS region; by default each region's own.")
    deadline_ms: int = Field(35, ge=1, le=2_000, description="How long a page waits for your scorer.")

    @model_validator(mode="after")
    def _one_scorer(self) -> Self:
        if self.scorer_url and self.sagemaker_endpoint:
            raise ValueError("give at most one of scorer_url and sagemaker_endpoint")
        return self


class Signals(Section):
    otlp_endpoint: str | None = Field(
        None, pattern=r"^https?://\S+$", description="An OTLP/HTTP collector. Without one, nothing is traced."
    )
    traced_share: float = Field(0.01, ge=0, le=1, description="The share of requests that are traced.")


class Tls(Section):
    enabled: bool = False
    ca_file: Path | None = Field(None, description="Roots to trust in place of the system's.")


class Cassandra(Section):
    hosts: list[str] = Field(min_length=1)
    port: int = 9042
    datacenter: str
    keyspace: str = Field("everfeed", pattern=r"^[a-z][a-z0-9_]{0,47}$")
    replicas: int = Field(3, ge=1, description="Replicas in this data centre, for `migrate`.")
    tls: Tls = Tls()
    username: str | None = None
    password: SecretStr | None = None
    keyspaces_region: str | None = Field(None, description="The AWS region, if this is Amazon Keyspaces.")


class Kafka(Section):
    bootstrap: str
    tls: Tls = Tls()
    username: str | None = Field(None, description="With `password`, turns on SASL/PLAIN.")
    password: SecretStr | None = None

    @model_validator(mode="after")
    def _has_its_password(self) -> Self:
        if self.username and self.password is None:
            raise ValueError("username needs a password")
        return self


class Redis(Section):
    nodes: list[str] = Field(min_length=1, description="`host:port` of any nodes of the cluster.")
    tls: Tls = Tls()
    password: SecretStr | None = None


class Auth(Section):
    issuer: str
    audience: str
    jwks_url: str | None = None
    jwks_file: Path | None = None

    @model_validator(mode="after")
    def _one_source_of_keys(self) -> Self:
        if (self.jwks_url is None) == (self.jwks_file is None):
            raise ValueError("give exactly one of jwks_url and jwks_file")
        return self


class Bucket(Section):
    name: str
    aws_region: str
    endpoint: str | None = Field(None, description="The URL of an S3-compatible server that is not AWS's.")
    access_key: str | None = Field(None, description="With `secret_key`, in place of the task's role.")
    secret_key: SecretStr | None = None


class Media(Section):
    buckets: dict[RegionName, Bucket] = Field(description="Every region's, as reached from this one.")
    cdn_url: str = Field(pattern=r"^https?://[^/]+$")
    distribution_id: str | None = Field(None, description="The CloudFront distribution, to empty its cache.")
    signing_key_id: str = Field(description="The id under which the CDN knows the public key.")
    signing_key: SecretStr = Field(description="An RSA key in PEM, which signs the URLs of FRIENDS posts.")


class Peer(Section):
    name: RegionName
    id: RegionId
    cassandra: Cassandra = Field(description="A username without a password takes the region's own.")


class Settings(BaseSettings):
    """Read from `EVERFEED_*`. A section is JSON, and `EVERFEED_REDIS__PASSWORD` sets one of its keys."""

    model_config = SettingsConfigDict(
        env_prefix="EVERFEED_", env_nested_delimiter="__", frozen=True, hide_input_in_errors=True
    )

    region: RegionName
    region_id: RegionId
    peers: list[Peer] = Field([], description="The other regions, nearest first.")
    feed: Feed = Feed()
    ranking: Ranking = Ranking()
    signals: Signals = Signals()
    cassandra: Cassandra
    kafka: Kafka
    redis: Redis
    auth: Auth
    media: Media | None = None
    cursor_key: SecretStr = Field(min_length=32, description="Signs cursors; the same in every region.")
    operator_token: SecretStr = Field(
        min_length=32, description="Opens /operator and /metrics, in every region."
    )
    webhook_secret: SecretStr | None = Field(None, description="Signs webhooks; the same in every region.")
    host: str = "127.0.0.1"
    port: int = Field(8000, description="Where the API listens, or the worker's health check.")
    cloudwatch_region: str | None = Field(None, description="The AWS region to report alarms' figures to.")

    @model_validator(mode="after")
    def _webhook_is_signed(self) -> Self:
        if self.feed.webhook_url and not self.webhook_secret:
            raise ValueError("feed.webhook_url needs webhook_secret")
        return self

    @property
    def origins(self) -> dict[int, str]:
        """Every region's name by its id, this one first."""
        return {self.region_id: self.region} | {peer.id: peer.name for peer in self.peers}

    def environment(self) -> dict[str, str]:
        """The variables that load as these settings, secrets included."""
        return {
            f"EVERFEED_{name.upper()}": _text(value)
            for name, value in self.model_dump(exclude_none=True).items()
        }


def _text(value: object) -> str:
    return json.dumps(value, default=revealed) if isinstance(value, dict | list) else revealed(value)


def revealed(value: object) -> str:
    """For `json.dumps` of settings that will be read again. Pydantic would write a secret as asterisks."""
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def topic_of(region: str) -> str:
    """A region's topic, which keeps its name where it is mirrored."""
    return f"{region}.events"


def group_of(region: str) -> str:
    """The consumer group of a region's workers."""
    return f"{region}.workers"
