import pytest

from app.clock import now_ms
from app.events.model import Post, PostCreated
from app.ids import first_id
from app.tasks import each
from app.timelines import listings
from tests.support import CAP, REGIONS, at_once, cache, eventually, inside, newest_first, settle


def store(deployment, author, ids, region="east"):
    """Posts under ids that the test chooses."""
    changes = [PostCreated(Post(id_, author.id, "x", "PUBLIC", b"")) for id_ in ids]
    inside(deployment, lambda opened: each(changes, opened.writer.write, at_once=16), region)


def test_an_empty_feed_says_so(alice):
    page = alice.page()
    assert (page["items"], page["pagination"]["has_more"], page["pagination"]["next_cursor"]) == (
        [],
        False,
        None,
    )
    assert page["freshness"] | {"as_of": 0} == {"as_of": 0, "stale": False, "behind": [], "partial": False}
    assert 0 < now_ms() - page["freshness"]["as_of"] < 5_000


def test_a_scroll_gets_past_a_long_run_of_deleted_posts(deployment, alice, bob):
    oldest = first_id(now_ms() - 60_000)
    store(deployment, bob, [oldest])
    gone = [(listings.of_author(bob.id), oldest + number) for number in range(1, 15_000)]
    cql = "UPDATE listings SET gone = true WHERE name = ? AND post_id = ?"
    inside(deployment, lambda region: region.db.write_many(cql, gone))
    alice.follow(bob)
    assert alice.feed(limit=1) == alice.feed(path=f"{bob.path}/posts", limit=1) == [str(oldest)]


def test_a_cursor_outlives_the_cache_and_works_in_every_region(deployment, alice, bob):
    alice.follow(bob)
    alice.cache_feed()
    posts = bob.post_many(180)
    alice.sees(posts)
    cursor = alice.page()["pagination"]["next_cursor"]
    bob.post_many(100)
    settle(deployment)
    for region in REGIONS:
        assert alice.feed(region, cursor=cursor, limit=17) == posts[20:]
    with cache(deployment) as redis:
        assert redis.llen(f"home:{{{alice.id}}}") <= 129


def test_a_refresh_pages_through_more_than_the_cache_holds(deployment, alice, bob):
    alice.follow(bob)
    bob.post("old")
    settle(deployment)
    token = alice.page()["pagination"]["refresh_token"]
    new = bob.post_many(75, "west")
    settle(deployment)
    with cache(deployment) as redis:
        redis.delete(f"home:{{{alice.id}}}")
    pages = alice.pages(since=token)
    assert [len(page["items"]) for page in pages] == [20, 20, 20, 15]
    assert [item["post_id"] for page in pages for item in page["items"]] == new
    assert alice.feed("west", since=pages[-1]["pagination"]["refresh_token"]) == []


def test_a_refresh_brings_a_post_that_the_region_lacked(damaged, alice, bob, carol):
    alice.follow(bob)
    alice.follow(carol)
    settle(damaged)
    alice.cache_feed()
    for link in damaged.wan.links():
        link.refuse()
    late, seen = bob.post("east"), carol.post("west", "west")
    eventually(lambda: alice.feed("west"), [seen])
    token = alice.page("west")["pagination"]["refresh_token"]
    damaged.wan.heal()
    settle(damaged)
    assert alice.feed("west", since=token) == [late]
    assert alice.page("west", "/v1/feed/new", since=token)["count"] == 1


def test_hidden_posts_never_end_a_feed_early(alice, bob, carol):
    alice.follow(bob)
    alice.follow(carol)
    alice.cache_feed()
    visible = bob.post_many(30)
    at_once(bob.delete, bob.post_many(60))
    carol.post_many(140)
    alice.do("mute", carol)
    alice.sees(visible)
    assert [len(page["items"]) for page in alice.pages()] == [20, 10]


def test_posts_of_one_millisecond_have_one_order(deployment, alice):
    base = first_id(now_ms())
    ids = [[base | origin << 18 | 511 << 9 | n for n in range(origin, 45, 2)] for origin in (0, 1)]
    for region, some in zip(REGIONS, ids, strict=True):
        store(deployment, alice, some, region)
    alice.sees(newest_first(map(str, ids[0] + ids[1])), limit=7)


def test_consecutive_ids_beyond_a_double_come_once_each(deployment, alice):
    alice.cache_feed()
    base = first_id(now_ms()) | 510 << 9
    ids = range(base, base + 300)
    assert ids[0] > 2**59
    store(deployment, alice, ids)
    assert alice.feed(limit=1) == newest_first(map(str, ids))


def test_a_cursor_that_is_not_the_readers_own_gives_page_one(alice, bob):
    posts = alice.post_many(3)
    own = alice.page(limit=1)["pagination"]
    bob.follow(alice)
    tampered = own["next_cursor"][:-3] + ("AAA" if not own["next_cursor"].endswith("AAA") else "BBB")
    foreign = bob.page(limit=1)["pagination"]["next_cursor"]
    for cursor in ("nonsense", "é", tampered, foreign, own["refresh_token"]):
        page = alice.page(limit=1, cursor=cursor)
        assert (page["items"][0]["post_id"], page["pagination"]["reset"]) == (posts[0], True)
    assert not own["reset"]


@pytest.mark.parametrize("limit", [0, 101, "x"])
def test_a_bad_limit_is_refused(alice, limit):
    assert "limit" in alice.call("GET", "/v1/feed", params={"limit": limit}).json()["detail"]


def test_a_wall_goes_past_the_cache(alice, bob):
    posts = alice.post_many(CAP + 15)
    bob.sees(posts, path=f"{alice.path}/posts")
