"""A task, started as ECS would start it."""

import json
import os
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.validate import validate_parameters

from app.settings import Settings
from tests.infra.engine import unsealed, up
from tests.infra.topologies import OWN_CASSANDRA_BY_GEOGRAPHY

JOBS = ["api", "worker"]


def containers(stack, job):
    return stack.all("TaskDefinition")[job].json("containerDefinitions")


def secret_values(*stacks):
    """By ARN, replicas included."""
    values = {}
    for stack in stacks:
        for name, version in stack.all("SecretVersion").items():
            secret = stack.all("Secret")[f"everfeed-{name}"]
            for region in (secret["region"], *(copy["region"] for copy in secret["replicas"])):
                values[secret.outputs["arn"].replace(secret["region"], region)] = version["secretString"]
    return values


@pytest.fixture
def start(monkeypatch):
    def settings_of(container, secrets):
        for name in [name for name in os.environ if name.startswith("EVERFEED_")]:
            monkeypatch.delenv(name)
        for pair in container["environment"]:
            monkeypatch.setenv(pair["name"], pair["value"])
        for pair in container["secrets"]:
            parts = pair["valueFrom"].split(":")
            value = secrets[":".join(parts[:6])]
            monkeypatch.setenv(pair["name"], json.loads(value)[parts[6]] if parts[6:] else value)
        return Settings()

    return settings_of


@pytest.mark.parametrize("job", JOBS)
def test_each_container_s_environment_loads_as_the_settings(shared, bravo, start, job):
    for container in containers(bravo, job):
        settings = start(container, secret_values(shared, bravo))
        assert (settings.region, settings.region_id, settings.cloudwatch_region) == ("bravo", 1, "us-west-2")
        assert (settings.host, settings.port) == ("0.0.0.0", bravo.one("TargetGroup")["port"])
        assert settings.cassandra.hosts == ["cassandra.us-west-2.amazonaws.com"]
        assert {peer.cassandra.keyspaces_region for peer in settings.peers} == {"us-east-1", "eu-west-1"}
        assert settings.cassandra.keyspace == shared.one("Keyspace")["name"]
        assert (settings.kafka.bootstrap, settings.kafka.username) == ("bravo.kafka:9092", f"bravo.{job}-id")
        assert settings.kafka.password.get_secret_value() == f"s3cret-bravo.{job}"
        assert settings.redis.password.get_secret_value() == bravo.one("ReplicationGroup")["authToken"]
        assert settings.cursor_key.get_secret_value().startswith("s3cret-cursor-key")
        assert settings.operator_token.get_secret_value().startswith("s3cret-operator-token")
        assert settings.auth.jwks_url == "https://id.example.com/jwks.json"
        assert settings.cassandra.tls.enabled and settings.kafka.tls.enabled and settings.redis.tls.enabled
        assert settings.feed.partitions == shared.all("KafkaTopic")["bravo"]["partitionsCount"]
        media = settings.media
        assert {name: (bucket.name, bucket.aws_region) for name, bucket in media.buckets.items()} == {
            name.removeprefix("everfeed-media-"): (bucket.outputs["bucket"], bucket["region"])
            for name, bucket in shared.all("Bucket").items()
        }
        assert media.cdn_url == shared.outputs["mediaUrl"] == "https://everfeed-domainName"
        assert (media.distribution_id, media.signing_key_id) == ("everfeed-id", "everfeed-media-id")
        key = unsealed(shared.one("PrivateKey").outputs["privateKeyPem"])
        assert media.signing_key.get_secret_value() == key


def test_every_task_can_sign_webhooks_and_only_the_api_has_the_scorer_s_token(own_shared, own_alpha, start):
    secrets = secret_values(own_shared, own_alpha)
    api, worker = (start(containers(own_alpha, job)[0], secrets) for job in JOBS)
    assert api.feed.webhook_url and api.webhook_secret == worker.webhook_secret
    assert api.webhook_secret.get_secret_value() == secrets[own_shared.outputs["webhookSecret"]]
    assert api.ranking.scorer_token.get_secret_value() == "s3cret-in-the-topology"
    assert worker.ranking.scorer_token is None


def test_upload_limits_and_the_traced_share_come_from_the_topology(own_shared, own_alpha, start):
    settings = start(containers(own_alpha, "api")[0], secret_values(own_shared, own_alpha))
    assert (settings.feed.max_image_bytes, settings.signals.traced_share) == (1_000, 0.5)


def test_the_scorer_s_token_can_be_kept_out_of_the_topology():
    topology = OWN_CASSANDRA_BY_GEOGRAPHY.partition("scorer_token")[0]
    stack = up(topology, "global", cassandraPassword="s3cret", scorerToken="s3cret-set")
    assert stack.all("SecretVersion")["scorer"]["secretString"] == "s3cret-set"


def rights(stack, job):
    """The resources of each action that the task's role may take."""
    statements = stack.all("RolePolicy")[f"bravo-{job}"].json("policy")["Statement"]
    return {action: set(each["Resource"]) for each in statements for action in each["Action"]}


def test_the_api_attaches_media_in_any_bucket_and_only_the_worker_removes_it(shared, bravo):
    def under(*paths):
        names = [bucket.outputs["bucket"] for bucket in shared.all("Bucket").values()]
        return {f"arn:aws:s3:::{name}{path}" for name in names for path in paths}

    api, worker = (
        {action: where for action, where in rights(bravo, job).items() if action.startswith(("s3", "cloudf"))}
        for job in JOBS
    )
    assert api == {
        "s3:ListBucket": under(""),
        "s3:GetObject": under("/uploads/*", "/public/*", "/friends/*"),
        "s3:PutObject": under("/uploads/*", "/public/*", "/friends/*"),
    }
    assert worker == {
        "s3:ListBucket": under(""),
        "s3:GetObject": under("/*"),
        "s3:ListBucketVersions": under(""),
        "s3:GetObjectVersion": under("/*"),
        "s3:DeleteObject": under("/*"),
        "s3:DeleteObjectVersion": under("/*"),
        "cloudfront:CreateInvalidation": {shared.one("Distribution").outputs["arn"]},
    }


def test_a_one_off_task_may_read_the_folder_of_imports_and_the_api_may_not(shared, bravo, start):
    settings = start(containers(bravo, "worker")[0], secret_values(shared, bravo))
    folder = f"{settings.media.buckets['bravo'].name}/imports/"
    assert bravo.outputs["importFolder"] == f"s3://{folder}"
    file = f"arn:aws:s3:::{folder}follows.csv"
    readers = [job for job in JOBS for arn in rights(bravo, job)["s3:GetObject"] if fnmatchcase(file, arn)]
    assert readers == ["worker"]


def test_the_api_may_call_the_sagemaker_endpoint_that_the_topology_names(bravo, own_alpha):
    assert rights(bravo, "api")["sagemaker:InvokeEndpoint"] == {
        f"arn:aws:sagemaker:us-west-2:111122223333:endpoint/{name}" for name in ("Ranker", "ranker")
    }
    assert not any("sagemaker" in granted["policy"] for granted in own_alpha.all("RolePolicy").values())


def test_the_task_that_evacuates_a_region_can_call_neither_route_53_nor_iam(bravo):
    assert json.loads(bravo.outputs["runTask"])["taskDefinition"].endswith(":worker")
    services = {action.split(":")[0] for action in rights(bravo, "worker")}
    assert services == {"cassandra", "s3", "cloudfront", "cloudwatch"}


def test_a_command_can_write_to_the_image_s_tmpdir(bravo):
    (mount,) = containers(bravo, "worker")[0]["mountPoints"]
    assert bravo.all("TaskDefinition")["worker"]["volumes"] == [{"name": mount["sourceVolume"]}]
    path, image = mount["containerPath"], (Path(__file__).parents[2] / "Dockerfile").read_text()
    assert f"TMPDIR={path} " in image and f'VOLUME ["{path}"]' in image


def test_a_team_s_own_cassandra_is_reached_with_its_password(own_shared, own_alpha, start):
    settings = start(containers(own_alpha, "api")[0], secret_values(own_shared, own_alpha))
    assert (settings.cassandra.datacenter, settings.cassandra.keyspaces_region) == ("dc-a", None)
    assert settings.cassandra.password.get_secret_value() == "s3cret-cassandra"
    assert [(peer.cassandra.hosts, peer.cassandra.username) for peer in settings.peers] == [
        (["b.db.example.com"], "everfeed")
    ]
    assert not any("cassandra:" in granted["policy"] for granted in own_alpha.all("RolePolicy").values())


@pytest.mark.parametrize("job", JOBS)
def test_a_task_may_read_its_own_secrets_and_no_others(bravo, job):
    statements = bravo.all("RolePolicy")[f"bravo-{job}-start"].json("policy")["Statement"]
    (reading,) = [each for each in statements if each["Action"] == ["secretsmanager:GetSecretValue"]]
    used = {":".join(pair["valueFrom"].split(":")[:6]) for pair in containers(bravo, job)[0]["secrets"]}
    assert set(reading["Resource"]) == used


@pytest.mark.parametrize("job", JOBS)
def test_a_task_migrates_first_and_runs_the_image_by_digest(bravo, job):
    main, migrate = containers(bravo, job)
    assert (main["command"], migrate["command"]) == (["everfeed", job], ["everfeed", "migrate"])
    assert main["dependsOn"] == [{"containerName": migrate["name"], "condition": "SUCCESS"}]
    assert main["essential"] and not migrate["essential"] and main["healthCheck"]
    assert main["image"] == migrate["image"] == "us-west-2-repositoryUrl@sha256:abc"


def test_json_that_pulumi_passes_on_unread_fits_the_api_of_ecs(bravo):
    ecs = ServiceModel(Loader().load_service_model("ecs", "service-2"))
    daily = {"overrides": json.loads(bravo.one("Schedule")["target"]["input"])}
    validate_parameters(
        json.loads(bravo.outputs["runTask"]) | daily, ecs.operation_model("RunTask").input_shape
    )
    for job in JOBS:
        request = {"family": job, "containerDefinitions": containers(bravo, job)}
        validate_parameters(request, ecs.operation_model("RegisterTaskDefinition").input_shape)
