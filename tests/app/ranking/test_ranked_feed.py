import json

from app.ranking.ranker import Ranker
from app.settings import Ranking
from app.timelines.pages import page
from app.timelines.scroll import Subject
from tests.support import at_once, cache, inside, settle

DEAD = Ranking(scorer_url="http://127.0.0.1:27008/")  # A spare port of the test regions.


def test_what_others_liked_comes_first(deployment, alice, bob, account):
    alice.follow(bob)
    posts = bob.post_many(10)
    at_once(lambda _: account().do("like", posts[-1]), range(8))
    settle(deployment)
    ranked = alice.page(order="ranked")
    assert (ranked["order"], ranked["items"][0]["post_id"]) == ("ranked", posts[-1])
    assert alice.page()["order"] == "latest"


def test_a_ranked_scroll_gives_each_post_once_whatever_changes(deployment, alice, bob, account):
    alice.follow(bob)
    posts = bob.post_many(61)
    alice.sees(posts)
    first = alice.page(order="ranked")
    shown = [item["post_id"] for item in first["items"]]
    deleted, *rest = [post_id for post_id in posts if post_id not in shown]
    bob.delete(deleted)
    at_once(lambda post_id: account().do("like", post_id), rest)
    settle(deployment)
    with cache(deployment, "west") as redis:
        redis.delete(f"home:{{{alice.id}}}")
    # The cursor carries the order, so the rest needs no ranker.
    assert sorted(alice.feed("west", cursor=first["pagination"]["next_cursor"])) == sorted(rest)


def test_a_failed_scorer_gives_the_newest_first_and_says_so(deployment, alice):
    posts = alice.post_many(25)

    async def read(region):
        region.ranker = Ranker(region.settings.model_copy(update={"ranking": DEAD}))
        return await page(region, Subject(alice.id), 20, order="ranked")

    first = inside(deployment, read)
    assert (first.order, [json.loads(bytes(item))["post_id"] for item in first.items]) == (
        "latest",
        posts[:20],
    )
    assert alice.feed(cursor=first.pagination.next_cursor, order="ranked") == posts[20:]
