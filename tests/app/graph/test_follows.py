import pytest

from app.errors import Conflict
from app.graph import service
from app.timelines.timeline import pack_ids
from tests.support import at_once, cache, inside, newest_first, settle


def test_a_follow_brings_earlier_posts_at_once_and_an_unfollow_takes_them(alice, bob):
    posts = bob.post_many(3)
    alice.cache_feed()
    followed = alice.follow(bob)
    assert followed == {
        "target_user_id": bob.id,
        "is_following": True,
        "is_friend": False,
        "target_is_celebrity": False,
        "notify": False,
        "followed_at": alice.follow(bob)["followed_at"],
    }
    assert alice.feed() == posts
    alice.sees(posts)
    assert not alice.unfollow(bob)["is_following"]
    assert alice.feed() == []
    alice.sees([])


def test_an_account_cannot_follow_itself(alice):
    assert alice.call("POST", f"{alice.path}/follow").status_code == 400


def test_follows_are_limited(deployment, alice):
    async def follow_three(region):
        feed = region.settings.feed.model_copy(update={"max_following": 2})
        region.settings = region.settings.model_copy(update={"feed": feed})
        for target in ("a", "b", "b"):
            await service.set_following(region, alice.id, f"{alice.id}{target}", True)
        with pytest.raises(Conflict, match="at most 2"):
            await service.set_following(region, alice.id, f"{alice.id}c", True)

    inside(deployment, follow_three)


def test_unfollows_cannot_grow_an_account_s_rows_for_ever(deployment, alice, bob):
    bob.do("block", alice)

    async def churn(region):
        feed = region.settings.feed.model_copy(update={"max_following": 1})
        region.settings = region.settings.model_copy(update={"feed": feed})
        for target in "abcd":
            await service.set_following(region, alice.id, f"{alice.id}{target}", False)
        for active in (True, False):
            with pytest.raises(Conflict, match="at most 4 different"):
                await service.set_following(region, alice.id, f"{alice.id}e", active)
        await service.set_following(region, alice.id, f"{alice.id}a", True)

    inside(deployment, churn)


def test_mutes_are_limited_however_they_are_made(deployment, alice, monkeypatch):
    monkeypatch.setattr(service, "MOST_BARRIERS", 1)

    async def churn(region):
        def mute(target, active):
            return service.set_barrier(region, alice.id, f"{alice.id}{target}", "mute", active)

        for target in "abcd":
            await mute(target, False)
        await mute("a", True)
        await mute("a", True)
        with pytest.raises(Conflict, match="at most 1 others"):
            await mute("b", True)
        with pytest.raises(Conflict, match="at most 4 different"):
            await mute("e", False)

    inside(deployment, churn)


def test_a_follow_that_races_a_post_does_not_miss_it(deployment, account):
    pairs = [(account(), account()) for _ in range(12)]
    for reader, _ in pairs:
        reader.cache_feed()
    steps = [
        step for r, a in pairs for step in (lambda r=r, a=a: r.follow(a, "west"), lambda a=a: a.post("x"))
    ]
    posts = at_once(lambda step: step(), steps)[1::2]
    settle(deployment)
    for (reader, _), post_id in zip(pairs, posts, strict=True):
        assert reader.feed("east") == reader.feed("west") == [post_id]


@pytest.mark.parametrize("rebuilt_between", [False, True])
def test_a_push_from_before_an_unfollow_is_not_shown(deployment, alice, bob, rebuilt_between):
    """As from a worker that had loaded the followers already."""
    alice.follow(bob)
    alice.cache_feed()
    first = bob.post("first")
    alice.unfollow(bob)
    second = bob.post("second")
    with cache(deployment) as redis:
        if rebuilt_between:
            redis.delete(f"home:{{{alice.id}}}")
            alice.page()
        assert redis.rpushx(f"home:{{{alice.id}}}", pack_ids([int(second)]))
    assert alice.feed() == []
    alice.follow(bob)
    alice.sees(newest_first([first, second]))
