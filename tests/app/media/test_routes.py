import pytest

from tests.support import REGIONS, data, eventually, http, settle

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(100)


def upload(account, region="east"):
    wanted = {"content_type": "image/png", "size": len(PICTURE), "width": 4, "height": 3}
    begun = data(account.call("POST", "/v1/media", region, json=wanted), 201)
    form = begun["upload"]
    assert http.post(form["url"], data=form["fields"], files={"file": PICTURE}).is_success
    return [{"media_id": begun["media_id"]}]


def test_a_picture_is_posted_across_regions_and_goes_with_its_post(deployment, alice, bob):
    post_id = alice.post("Look", "west", media_attachments=upload(alice, "east"))
    settle(deployment)
    for region in REGIONS:
        [shown] = data(bob.get(post_id, region))["media_attachments"]
        assert (shown["media_type"], shown["width"], shown["height"]) == ("IMAGE", 4, 3)
        assert http.get(shown["url"]).content == PICTURE
    alice.delete(post_id)
    eventually(lambda: http.get(shown["url"]).status_code, 404)


def test_a_retry_of_a_deleted_post_brings_no_file_back(deployment, alice):
    media = upload(alice)
    first = data(alice.try_post("Once", key="k", media_attachments=media), 201)
    [shown] = first["media_attachments"]
    assert http.get(shown["url"]).content == PICTURE
    settle(deployment)
    alice.delete(first["post_id"])
    eventually(lambda: http.get(shown["url"]).status_code, 404)
    retry = data(alice.try_post("Once", key="k", media_attachments=media), 201)
    assert (retry["post_id"], retry["media_attachments"]) == (first["post_id"], [shown])
    eventually(lambda: http.get(shown["url"]).status_code, 404)  # A replica may have been on its way.


def test_a_picture_for_friends_needs_its_signature(alice):
    post_id = alice.post("Ours", visibility="FRIENDS", media_attachments=upload(alice))
    [shown] = data(alice.get(post_id))["media_attachments"]
    assert http.get(shown["url"]).content == PICTURE
    assert http.get(shown["url"].partition("?")[0]).status_code == 403


def test_a_post_attaches_only_its_authors_finished_upload(alice, bob):
    assert bob.try_post("Mine", media_attachments=upload(alice)).status_code == 403
    begun = data(alice.call("POST", "/v1/media", json={"content_type": "video/mp4"}), 201)
    assert alice.try_post("Soon", media_attachments=[{"media_id": begun["media_id"]}]).status_code == 400


def test_five_attachments_are_too_many(alice):
    response = alice.try_post("Many", media_attachments=[{"media_id": str(n)} for n in range(5)])
    assert response.status_code == 400 and "at most 4" in response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"content_type": "image/svg+xml"}, 400, "content_type"),
        ({"content_type": "image/png", "size": 0}, 400, "size"),
        ({"content_type": "image/png", "width": -1}, 400, "width"),
        ({"content_type": "image/png", "size": 10**9}, 413, "at most"),
    ],
)
def test_a_wrong_upload_is_refused_with_the_cause(alice, body, status, cause):
    response = alice.call("POST", "/v1/media", json=body)
    assert response.status_code == status and cause in response.json()["detail"]
