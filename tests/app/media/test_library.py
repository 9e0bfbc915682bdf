import os
import secrets
from asyncio import run
from itertools import count

import psutil
import pytest

from app.clock import HOUR, now_ms
from app.errors import Forbidden, TooLarge, Unavailable, WrongCall
from app.media import library as module
from app.media.library import Library
from app.stores import objects
from regions.local.ports import RegionPorts
from tests.support import eventually, http

ALICE = "../alice ?é/${filename}"
PICTURE = b"\x89PNG\r\n\x1a\n" + os.urandom(5_000)
FOLDER_IDS = count(1)


@pytest.fixture(scope="module")
def east(storage):
    return Library(storage.settings("east"))


@pytest.fixture(scope="module")
def west(storage):
    return Library(storage.settings("west"))


def begin(library, content_type="image/png", size=None):
    return run(library.begin(ALICE, content_type, size, 640, 480))


def send(upload, body=PICTURE, **changed):
    return http.post(upload.upload.url, data=upload.upload.fields | changed, files={"file": body})


def uploaded(library, body=PICTURE, content_type="image/png"):
    upload = begin(library, content_type)
    assert send(upload, body).status_code == 204
    return upload


def attach(library, upload, public=True):
    [attachment] = run(library.attach(ALICE, [upload.media_id], public, next(FOLDER_IDS)))
    return attachment


def client(storage, region):
    return objects.s3_client(storage.settings(region).media.buckets[region], 10)


def holders(storage, key):
    return [
        region
        for region in storage.topology.regions
        if client(storage, region).list_objects_v2(Bucket="media", Prefix=key).get("Contents")
    ]


def everywhere(storage, key):
    eventually(lambda: holders(storage, key), list(storage.topology.regions), 60)


def test_an_upload_made_in_one_region_is_attached_in_another_and_served(east, west):
    attachment = attach(west, uploaded(east))
    assert (attachment.media_type, attachment.width, attachment.height) == ("IMAGE", 640, 480)
    assert "alice" not in attachment.key
    assert east.url(attachment, True) == west.url(attachment, True)
    response = http.get(west.url(attachment, True))
    assert response.content == PICTURE
    assert response.headers["content-type"] == "image/png"
    assert response.headers["x-content-type-options"] == "nosniff"


def test_a_video_is_served_in_ranges(east):
    film = os.urandom(11 * 2**20)
    attachment = attach(east, uploaded(east, film, "video/mp4"))
    response = http.get(east.url(attachment, True), headers={"Range": "bytes=9000000-9000099"})
    assert (attachment.media_type, response.status_code) == ("VIDEO", 206)
    assert response.content == film[9_000_000:9_000_100]


@pytest.mark.parametrize("content_type", ["image/svg+xml", "text/html", "image/png; x", ""])
def test_only_plain_images_and_video_get_a_form(east, content_type):
    with pytest.raises(WrongCall, match="must be one of image/jpeg"):
        begin(east, content_type)


def test_a_size_past_the_limit_gets_no_form(east):
    with pytest.raises(TooLarge, match="at most 10485760 bytes"):
        begin(east, size=10 * 2**20 + 1)


def test_storage_holds_a_form_to_its_size_type_and_key(east):
    upload, unsized = begin(east, size=len(PICTURE)), begin(east)
    refused = [
        send(upload, PICTURE + b"!"),
        send(upload, PICTURE[:-1]),
        send(upload, **{"Content-Type": "text/html"}),
        send(upload, key="public/east/1/00.png"),
        send(unsized, bytes(unsized.max_bytes + 1)),
    ]
    assert not any(response.is_success for response in refused)
    with pytest.raises(WrongCall, match="has not finished"):
        attach(east, upload)
    assert send(upload).is_success


def test_only_the_authors_own_genuine_ids_are_attached(east):
    media_id = uploaded(east).media_id
    with pytest.raises(Forbidden, match="only the account that made"):
        run(east.attach("bob", [media_id], True, 1))
    for wrong in ("", "é", "\ud800", media_id[:-4], media_id[::-1], media_id + "<<<<"):
        with pytest.raises(WrongCall, match="not an id"):
            run(east.attach(ALICE, [wrong], True, 1))
    with pytest.raises(WrongCall, match="named twice"):
        run(east.attach(ALICE, [media_id] * 2, True, 1))


def test_uploads_are_attached_in_order(east):
    ids = [uploaded(east).media_id for _ in range(4)]
    assert [each.media_id for each in run(east.attach(ALICE, ids, True, 1))] == ids


def test_sending_the_form_again_does_not_change_what_was_attached(east):
    upload = uploaded(east)
    attachment = attach(east, upload)
    assert send(upload, b"something else").is_success
    assert http.get(east.url(attachment, True)).content == PICTURE


def test_an_old_upload_is_not_attached(east, monkeypatch):
    upload = uploaded(east)
    monkeypatch.setattr(module, "now_ms", lambda: now_ms() + 25 * HOUR)
    with pytest.raises(WrongCall, match="within 24 hours"):
        attach(east, upload)


def test_an_upload_expires_in_storage_and_what_was_attached_does_not(storage, east):
    upload = uploaded(east)
    attachment = attach(east, upload)
    everywhere(storage, attachment.key)

    def life(region, key):
        filer = RegionPorts(storage.topology, region).seaweed("filer")
        entry = http.get(f"http://127.0.0.1:{filer}/buckets/media/{key}?metadata=true").json()
        return entry["TtlSec"]

    for region in storage.topology.regions:
        assert (life(region, upload.upload.fields["key"]), life(region, attachment.key)) == (2 * 86_400, 0)


def test_media_for_friends_is_served_only_signed_and_for_a_while(storage, east, monkeypatch):
    upload = uploaded(east)
    attachment, other = attach(east, upload, public=False), attach(east, upload, public=False)
    url = east.url(attachment, False)
    bare, query = url.split("?")
    assert http.get(url).content == PICTURE
    monkeypatch.setattr(module, "now_ms", lambda: now_ms() - HOUR)
    expired = east.url(attachment, False)
    for refused in (bare, expired, url.replace("Expires=", "Expires=1"), f"{east.url(other, True)}?{query}"):
        assert http.get(refused).status_code == 403
    assert http.get(bare.replace("friends", "public")).status_code == 404
    assert http.get(f"http://{storage.cdn.address}/{upload.upload.fields['key']}").status_code == 404
    assert http.get(f"{upload.upload.url}/{attachment.key}").status_code == 403


def test_removal_is_everywhere_and_spares_another_post(storage, east, west):
    upload = uploaded(east)
    gone, kept = attach(east, upload), attach(east, upload, public=False)
    everywhere(storage, gone.key)
    for library in (west, east, west):
        run(library.remove([gone]))
    assert holders(storage, gone.key) == holders(storage, upload.upload.fields["key"]) == []
    with pytest.raises(WrongCall, match="removed with a deleted post"):
        attach(east, upload)
    assert http.get(east.url(gone, True)).status_code == 404
    assert http.get(east.url(kept, False)).content == PICTURE


@pytest.mark.parametrize("remover", ["west", "north"])
def test_a_copier_that_reconnects_brings_nothing_back(storage, repair, east, remover):
    """It goes over the last changes again, and skips a deletion that came from its own region."""
    attachment = attach(east, uploaded(east))
    everywhere(storage, attachment.key)
    run(Library(storage.settings(remover)).remove([attachment]))
    for link in storage.wan.links():
        link.refuse()
    storage.wan.heal()
    everywhere(storage, attach(east, uploaded(east)).key)  # Replication has got past it.
    eventually(lambda: holders(storage, attachment.key), [], 5)


def test_removal_during_a_partition_is_finished_after_it(storage, repair, east, west):
    for link in storage.wan.links():
        link.refuse()
    [copier] = storage.processes("north", "copier")
    copier.stop()
    copier.start()  # With its peer out of reach.
    attachment = attach(east, uploaded(east))
    for library in (west, east):
        with pytest.raises(Unavailable, match="media storage of north"):
            run(library.remove([attachment]))
    assert holders(storage, attachment.key) == []
    storage.wan.heal()
    everywhere(storage, attach(east, uploaded(east)).key)  # Replication has got past it.
    run(west.remove([attachment]))
    assert holders(storage, attachment.key) == []


def test_a_peer_stands_in_for_lost_storage_which_is_filled_again(storage, repair, east, west):
    upload, unfinished = uploaded(east), begin(east)
    before = attach(east, upload)
    everywhere(storage, before.key)
    everywhere(storage, upload.upload.fields["key"])
    for process in storage.processes("east"):
        process.kill()
    storage.wipe("east")
    during = attach(west, upload)
    assert [http.get(west.url(each, True)).content for each in (before, during)] == [PICTURE] * 2
    with pytest.raises(Unavailable, match="media storage of east"):
        attach(west, unfinished)
    repair()
    for key in (before.key, during.key, attach(east, uploaded(east)).key):
        everywhere(storage, key)
        assert client(storage, "east").get_object(Bucket="media", Key=key)["Body"].read() == PICTURE


def test_objects_outlast_a_stop(storage, repair, east):
    attachment = attach(east, uploaded(east))
    storage.down()
    repair()
    assert http.get(east.url(attachment, True)).content == PICTURE
    everywhere(storage, attach(east, uploaded(east)).key)


def test_every_version_is_purged_but_only_hidden_while_one_is_being_replicated(storage, monkeypatch):
    s3, name = client(storage, "west"), f"versioned-{secrets.token_hex(4)}"
    s3.create_bucket(Bucket=name)
    s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    for body in (b"one", b"two"):
        s3.put_object(Bucket=name, Key="a/b.png", Body=body)
    status = {"ReplicationStatus": "PENDING"}  # S3 says so, and SeaweedFS does not.
    s3.meta.events.register("after-call.s3.HeadObject", lambda parsed, **_: parsed.update(status))
    bucket = storage.settings("west").media.buckets["west"].model_copy(update={"name": name})
    monkeypatch.setattr(objects, "s3_client", lambda *_, **__: s3)
    store = objects.Objects("west", bucket)
    with pytest.raises(Unavailable, match="still being copied"):
        run(store.purge("a/b.png"))
    assert not run(store.has("a/b.png"))
    assert len(s3.list_object_versions(Bucket=name)["Versions"]) == 2
    status["ReplicationStatus"] = "COMPLETED"
    run(store.purge("a/b.png"))
    assert not s3.list_object_versions(Bucket=name).keys() & {"Versions", "DeleteMarkers"}


def test_storage_keeps_to_loopback(storage):
    for process in (*storage.processes(role="objects"), *storage.processes(role="copier"), storage.cdn):
        connections = psutil.Process(process.pid).net_connections()
        hosts = {end.ip for each in connections for end in (each.laddr, each.raddr) if end}
        assert "127.0.0.1" in hosts and hosts <= {"127.0.0.1", "127.0.0.2"}, process
