"""What is sent to AWS, checked without sending it."""

import base64
import json
import subprocess
import sys
from asyncio import run
from datetime import UTC, datetime

import boto3
import pytest
from botocore.signers import CloudFrontSigner
from botocore.stub import Stubber
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from app.errors import TooLarge, Unavailable, WrongCall
from app.media import removal
from app.media.library import Library
from app.media.urls import Signer
from app.settings import Bucket, Feed, Settings
from app.stores import objects
from regions.local.deployment import LocalDeployment
from regions.local.identity import Identity
from regions.topology import DEFAULT, load

URL = "https://d1.cloudfront.net/friends/east/1/00.png"
NOON = 1_800_000_000_000


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    home = tmp_path_factory.mktemp("keys")
    Identity(home).create()
    return LocalDeployment(load(DEFAULT), home).settings("east")


def test_a_signed_url_is_the_one_that_the_aws_sdk_makes(settings):
    key = serialization.load_pem_private_key(settings.media.signing_key.get_secret_value().encode(), None)
    sdk = CloudFrontSigner("local", lambda policy: key.sign(policy, padding.PKCS1v15(), hashes.SHA1()))
    expiry = datetime.fromtimestamp(NOON // 1_000 + 3_600, UTC)
    assert Signer(settings.media).signed(URL, NOON) == sdk.generate_presigned_url(URL, expiry)


def test_a_url_is_signed_once_a_window(settings):
    signer = Signer(settings.media)
    assert signer.signed(URL, NOON) is signer.signed(URL, NOON + 899_999)
    assert signer.signed(URL, NOON) != signer.signed(URL, NOON + 900_000)


@pytest.mark.parametrize("aws_region", ["us-east-1", "us-west-2"])
def test_a_form_for_s3_is_regional_virtual_and_sigv4(aws_region):
    bucket = Bucket(name="pictures", aws_region=aws_region, access_key="test", secret_key="test")
    url, fields = run(objects.Objects("east", bucket).form("uploads/a", "image/png", range(1, 11), 60))
    assert url == f"https://pictures.s3.{aws_region}.amazonaws.com/"
    assert fields["x-amz-algorithm"] == "AWS4-HMAC-SHA256"
    conditions = json.loads(base64.b64decode(fields["policy"]))["conditions"]
    for condition in ({"key": "uploads/a"}, {"Content-Type": "image/png"}, ["content-length-range", 1, 10]):
        assert condition in conditions


@pytest.mark.parametrize(("content_type", "limit"), [("image/png", 100), ("video/mp4", 200)])
def test_a_form_is_held_to_the_topology_s_limit(settings, content_type, limit):
    library = Library(settings.model_copy(update={"feed": Feed(max_image_bytes=100, max_video_bytes=200)}))
    assert run(library.begin("alice", content_type, None, None, None)).max_bytes == limit
    with pytest.raises(TooLarge, match=f"at most {limit} bytes"):
        run(library.begin("alice", content_type, limit + 1, None, None))


def test_the_cdn_is_told_to_forget_and_its_refusal_is_tried_again(monkeypatch):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    client = boto3.client("cloudfront", "us-east-1", endpoint_url="http://127.0.0.1:1", **keys)
    monkeypatch.setattr(objects, "cloudfront_client", lambda: client)
    sent = []
    client.meta.events.register("provide-client-params.*.*", lambda params, **_: sent.append(params))
    cdn = objects.Distribution("E1")
    with Stubber(client) as answers:
        answers.add_client_error("create_invalidation", "TooManyInvalidationsInProgress")
        answers.add_response("create_invalidation", {})
        with pytest.raises(Unavailable, match="the CDN"):
            run(removal.remove({}, cdn, ["public/east/1/00.png"]))
        run(removal.remove({}, cdn, ["public/east/1/00.png"]))
    assert sent[0] == sent[1]
    assert sent[0]["InvalidationBatch"]["Paths"]["Items"] == ["/public/east/1/00.png"]


def test_the_signing_key_can_come_from_a_variable_of_its_own(settings, monkeypatch):
    blank = settings.model_copy(update={"media": settings.media.model_copy(update={"signing_key": None})})
    pem = settings.media.signing_key.get_secret_value()
    for name, value in (blank.environment() | {"EVERFEED_MEDIA__SIGNING_KEY": pem}).items():
        monkeypatch.setenv(name, value)
    assert Settings().media == settings.media


def test_without_storage_media_is_refused(settings):
    library = Library(settings.model_copy(update={"media": None}))
    with pytest.raises(WrongCall, match="EVERFEED_MEDIA is not set"):
        run(library.attach("alice", ["any"], True, 1))
    with pytest.raises(WrongCall, match="EVERFEED_MEDIA is not set"):
        run(library.begin("alice", "image/png", None, None, None))


def test_a_library_is_made_without_boto3(settings):
    code = (
        "import sys; from app.media.library import Library; from app.settings import Settings;"
        "Library(Settings()); assert 'botocore' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], env=settings.environment(), check=True)
