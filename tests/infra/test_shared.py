from fnmatch import fnmatchcase
from itertools import permutations, product

from pulumi.runtime import rpc

from app.media.layout import attached_key, upload_key
from app.schema import TABLES
from tests.infra.engine import up
from tests.infra.topologies import THREE

REGIONS = {"alpha": "us-east-1", "bravo": "us-west-2", "celtic": "eu-west-1"}
HOLD_DATA = (
    "keyspaces:Keyspace",
    "keyspaces:Table",
    "s3:Bucket",
    "ecr:Repository",
    "route53:Zone",
    "Environment",
    "KafkaCluster",
    "KafkaTopic",
    "KafkaMirrorTopic",
    "PrivateKey",
)


def holders(stack):
    secret = stack.all("Secret")["everfeed-cursor-key"]
    return {each.urn: each for kind in HOLD_DATA for each in [secret, *stack.all(kind).values()]}


def test_every_ordered_pair_has_a_one_way_link(shared):
    links = shared.all("ClusterLink")
    assert len(links) == 3 * 2
    for source, target in permutations(REGIONS, 2):
        link = links[f"{source}.{target}"]
        # So no `config`, and with it no prefix and no key that the provider refuses.
        assert set(link.inputs) == {
            "link",
            "linkMode",
            "connectionMode",
            "sourceKafkaCluster",
            "destinationKafkaCluster",
        }
        assert (link["linkMode"], link["connectionMode"]) == ("DESTINATION", "OUTBOUND")
        assert link["sourceKafkaCluster"] == {
            "id": f"{source}-id",
            "bootstrapEndpoint": f"SASL_SSL://{source}.kafka:9092",
            "credentials": {"key": f"{source}.link-id", "secret": f"s3cret-{source}.link"},
        }
        assert link["destinationKafkaCluster"] == {
            "id": f"{target}-id",
            "restEndpoint": f"{target}-restEndpoint",
            "credentials": {"key": f"{target}.admin-id", "secret": f"s3cret-{target}.admin"},
        }
        assert all(map(rpc.is_rpc_secret, link.sealed["sourceKafkaCluster"]["credentials"].values()))
        assert sum("link-" in urn for urn in link.request.dependencies) == 2  # Its two ACLs.


def test_a_mirror_keeps_its_source_s_name_and_declares_no_status(shared):
    mirrors = shared.all("KafkaMirrorTopic")
    assert len(mirrors) == 3 * 2
    for source, target in permutations(REGIONS, 2):
        mirror = mirrors[f"{source}.{target}"]
        assert mirror["mirrorTopicName"] == mirror["sourceKafkaTopic"]["topicName"] == f"{source}.events"
        assert mirror["clusterLink"] == {"linkName": shared.all("ClusterLink")[mirror.name]["link"]}
        assert mirror["kafkaCluster"]["id"] == f"{target}-id"
        assert "status" not in mirror.inputs


def test_each_kafka_account_may_do_only_its_job(shared):
    grants = {
        (acl["principal"], acl["operation"], acl["resourceName"])
        for acl in shared.all("KafkaAcl").values()
        if acl["kafkaCluster"]["id"] == "bravo-id"
    }
    assert grants == {
        ("User:bravo.api-id", "WRITE", "bravo.events"),
        ("User:bravo.link-id", "READ", "bravo.events"),
        ("User:bravo.link-id", "DESCRIBE_CONFIGS", "bravo.events"),
        ("User:bravo.worker-id", "WRITE", "bravo.events"),
        ("User:bravo.worker-id", "READ", "bravo.workers"),
        *(("User:bravo.worker-id", "READ", f"{origin}.events") for origin in REGIONS),
    }
    assert set(shared.all("RoleBinding")) == {f"{name}.admin" for name in REGIONS}
    assert not any("admin" in version["secretString"] for version in shared.all("SecretVersion").values())


def test_tables_follow_the_schema(shared):
    tables = shared.all("keyspaces:Table")
    assert set(tables) == {table.name for table in TABLES}
    for table in TABLES:
        made, definition = tables[table.name], tables[table.name]["schemaDefinition"]
        assert {column["name"]: column["type"] for column in definition["columns"]} == table.columns
        assert [key["name"] for key in definition["partitionKeys"]] == list(table.partition)
        assert [key["name"] for key in definition["clusteringKeys"]] == list(table.clustering)
        assert all((key["orderBy"] == "DESC") == table.descending for key in definition["clusteringKeys"])
        assert made["capacitySpecification"] == {"throughputMode": "PAY_PER_REQUEST"}
        assert (
            made["clientSideTimestamps"]
            == made["ttl"]
            == made["pointInTimeRecovery"]
            == {"status": "ENABLED"}
        )
        assert made.inputs.get("defaultTimeToLive", 0) == table.ttl
        assert made.request.retainOnDelete
    assert shared.one("Keyspace")["replicationSpecification"] == {
        "replicationStrategy": "MULTI_REGION",
        "regionLists": ["us-east-1", "eu-west-1", "us-west-2"],
    }


def test_a_team_s_own_cassandra_takes_the_place_of_keyspaces(own_shared):
    assert not [each for each in own_shared.resources if "keyspaces" in each.kind]


def test_whatever_holds_data_is_protected(shared):
    assert [urn for urn, each in holders(shared).items() if not each.request.protect] == []
    assert all(cluster["deletionProtection"] for cluster in shared.all("KafkaCluster").values())
    assert not any(bucket["forceDestroy"] for bucket in shared.all("Bucket").values())


def test_keys_can_be_rotated_and_the_operator_can_find_the_token(shared):
    values = shared.all("RandomPassword")
    assert not any(values[name].request.protect for name in ("cursor-key", "operator-token", "webhook"))
    assert shared.outputs["operatorSecret"] == shared.all("Secret")["everfeed-operator-token"].outputs["arn"]


def test_unprotecting_a_region_frees_just_what_its_removal_deletes(shared, shared_by_two):
    stack = up(THREE, "global", unprotect="celtic")
    freed = {each.urn for each in stack.resources if not each.request.protect} & set(holders(shared))
    assert freed == set(holders(shared)) - set(holders(shared_by_two))
    assert not stack.all("KafkaCluster")["celtic"]["deletionProtection"]


def test_unprotecting_global_frees_everything():
    assert not any(each.request.protect for each in up(THREE, "global", unprotect="global").resources)


def test_adding_a_region_replaces_nothing_that_holds_data(shared_by_two, shared):
    after = {each.urn: each for each in shared.resources}
    changed = {
        (before.kind, key)
        for before in shared_by_two.resources
        for key in before.inputs | after[before.urn].inputs
        if before.inputs.get(key) != after[before.urn].inputs.get(key)
        and key not in before.request.ignoreChanges
    }
    # The provider makes each of these changes in place.
    assert changed == {
        ("aws:cloudfront:Distribution", "orderedCacheBehaviors"),
        ("aws:cloudfront:Distribution", "originGroups"),
        ("aws:cloudfront:Distribution", "origins"),
        ("aws:ecr:ReplicationConfiguration", "replicationConfiguration"),
        ("aws:iam:RolePolicy", "policy"),
        ("aws:s3:BucketReplicationConfig", "rules"),
        ("aws:secretsmanager:Secret", "replicas"),
    }


def test_media_is_copied_to_every_peer_and_stays_readable(shared):
    buckets = shared.all("Bucket")
    for name, copies in shared.all("BucketReplicationConfig").items():
        peers = {buckets[f"everfeed-media-{peer}"].outputs["arn"] for peer in REGIONS if peer != name}
        assert {rule["destination"]["bucket"] for rule in copies["rules"]} == peers
        assert len({rule["priority"] for rule in copies["rules"]}) == 2
        rule, *scratch = shared.all("BucketLifecycleConfiguration")[name]["rules"]
        assert rule["transitions"] == [{"days": 90, "storageClass": "GLACIER_IR"}]
        assert "noncurrentVersionTransitions" not in rule and "days" not in rule["expiration"]
        assert rule["noncurrentVersionExpiration"] == {"noncurrentDays": 1}
        expiring = {each["filter"]["prefix"]: each["expiration"]["days"] for each in scratch}
        assert expiring == {"uploads/": 2, "imports/": 2}


def behaviour_for(cdn, key):
    """As CloudFront chooses: the first whose pattern matches, or else the default."""
    matching = (each for each in cdn["orderedCacheBehaviors"] if fnmatchcase(key, each["pathPattern"]))
    return next(matching, cdn["defaultCacheBehavior"])


def test_the_cdn_reads_a_key_from_the_region_that_took_it(shared):
    cdn = shared.one("Distribution")
    groups = {group["originId"]: group for group in cdn["originGroups"]}
    for name, public in product(REGIONS, (True, False)):
        group = groups[behaviour_for(cdn, attached_key(name, "a.png", public, 1))["targetOriginId"]]
        first, second = (member["originId"] for member in group["members"])
        assert first == name != second
        assert {403, 404, 503} <= set(group["failoverCriteria"]["statusCodes"])


def test_only_a_public_post_s_media_is_served_without_a_signature(shared):
    cdn, key = shared.one("Distribution"), shared.one("PrivateKey")
    for name in (*REGIONS, "since-removed"):
        assert behaviour_for(cdn, attached_key(name, "a.png", True, 1))["trustedKeyGroups"] == []
        for other in (attached_key(name, "a.png", False, 1), upload_key(name, "a.png"), "imports/a.csv"):
            assert behaviour_for(cdn, other)["trustedKeyGroups"] == ["everfeed-signers-id"]
    assert (key["algorithm"], key["rsaBits"]) == ("RSA", 2048)
    assert shared.one("KeyGroup")["items"] == ["everfeed-media-id"]
    assert shared.one("PublicKey")["encodedKey"] == key.outputs["publicKeyPem"]


def test_the_cdn_may_read_no_upload_and_no_import(shared):
    for name, granted in shared.all("BucketPolicy").items():
        bucket = shared.all("Bucket")[f"everfeed-media-{name}"].outputs["arn"]
        (reading,) = [each for each in granted.json("policy")["Statement"] if each["Effect"] == "Allow"]
        assert reading["Resource"] == [f"{bucket}/public/*", f"{bucket}/friends/*"]
        assert shared.all("BucketCorsConfiguration")[name]["corsRules"][0]["allowedMethods"] == ["POST"]


def test_shared_secrets_have_a_copy_in_each_region(shared):
    for name in ("cursor-key", "operator-token", "media-key", "webhook"):
        secret = shared.all("Secret")[f"everfeed-{name}"]
        assert {secret["region"], *(copy["region"] for copy in secret["replicas"])} == set(REGIONS.values())
    for name, aws in REGIONS.items():
        assert all(f":{aws}:" in arn for arn in shared.outputs["regions"][name]["secrets"]["api"].values())
