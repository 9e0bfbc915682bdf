"""What the API and the worker may ask of AWS while they run."""

import pulumi

from app.media.layout import FRIENDS, PUBLIC, UPLOADS
from app.signals.series import NAMESPACE
from infra.config import uses_keyspaces
from infra.iam import Statement, allow
from infra.region.place import Place
from infra.shared.keyspace import KEYSPACE


def rights(place: Place, job: str) -> list[Statement]:
    reporting = allow(["cloudwatch:PutMetricData"], "*", when={"cloudwatch:namespace": NAMESPACE})
    return [*_rows(place), reporting, *{"api": _api, "worker": _worker}[job](place)]


def _api(place: Place) -> list[Statement]:
    media = [f"/{prefix}*" for prefix in (UPLOADS, PUBLIC, FRIENDS)]
    return [
        allow(["s3:ListBucket"], *_buckets(place, "")),  # Without it, a missing object is a 403.
        allow(["s3:GetObject", "s3:PutObject"], *_buckets(place, *media)),  # Not the files of imports.
        *_scorer(place),
    ]


def _worker(place: Place) -> list[Statement]:
    purging = ["s3:GetObject", "s3:GetObjectVersion", "s3:DeleteObject", "s3:DeleteObjectVersion"]
    return [
        allow(["s3:ListBucket", "s3:ListBucketVersions"], *_buckets(place, "")),
        allow(purging, *_buckets(place, "/*")),
        allow(["cloudfront:CreateInvalidation"], place.shared["media"]["distributionArn"]),
    ]


def _buckets(place: Place, *paths: str) -> list[pulumi.Output[str]]:
    """Every region's: an upload is attached where it was taken, and S3 replicates no purge."""
    return [
        pulumi.Output.concat("arn:aws:s3:::", place.shared["media"]["buckets"][region], path)
        for region in place.origins
        for path in paths
    ]


def _rows(place: Place) -> list[Statement]:
    if not uses_keyspaces(place.topology):
        return []
    # In any AWS region: a write's second copy goes to a peer's replica.
    keyspaces = place.arn("cassandra", "/keyspace/", region="*")
    actions = ["Select", "SelectMultiRegionResource", "Modify", "ModifyMultiRegionResource"]
    return [
        allow([f"cassandra:{each}" for each in actions], pulumi.Output.concat(keyspaces, KEYSPACE, "/*")),
        allow(["cassandra:Select"], pulumi.Output.concat(keyspaces, "system*")),
    ]


def _scorer(place: Place) -> list[Statement]:
    ranking = place.topology.ranking
    if not (endpoint := ranking.sagemaker_endpoint):
        return []
    names = sorted({endpoint, endpoint.lower()})  # SageMaker ignores a name's case, and IAM does not.
    arns = [place.arn("sagemaker", "endpoint/", name, region=ranking.sagemaker_region) for name in names]
    return [allow(["sagemaker:InvokeEndpoint"], *arns)]
