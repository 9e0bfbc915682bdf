"""What comes before the load and after it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from random import Random

from app.errors import Failure, WrongCall
from chaos.checkers.clock import SKEW
from chaos.history import ROUTER, Delete, Inbox, Operation, Post, Reaction, Visibility, Write, now
from chaos.workload import pictures
from chaos.workload.belongings import Picture, Scroll
from chaos.workload.client import Client
from chaos.workload.world import World

AT_ONCE = 12
FIRST_POSTS = 60
"""More than the suite's timelines cache, so that scrolls pass the cache's end from the start."""
FIRST_TOPICS = 4
FIRST_PICTURES: tuple[tuple[Visibility, bool], ...] = (("PUBLIC", True), ("FRIENDS", True), ("PUBLIC", False))
"""For whom each is, and whether it is kept, so that even a short run has one of each kind."""
PATIENCE = 15_000
SETTLING = 60_000
RETRY_SECONDS = 0.25

Step = Callable[[], Awaitable[Operation]]


async def refuse_used_accounts(world: World) -> None:
    """The checkers would take posts from before the run for inventions."""
    for user in world.community.accounts:
        if (await world.unrecorded(user, ROUTER).read(world.scroll(), 1)).items:
            raise WrongCall(
                f"The feed of {user} is not empty. Each run needs users who have never been used."
            )


async def set_up(world: World, random: Random) -> None:
    """Make the graph and some posts, then read every feed in every region so that it is cached."""
    accounts, regions = world.community.accounts, world.regions
    visits = [world.visit(random) for _ in range(FIRST_POSTS)]
    follows: list[Step] = [
        partial(world.client(follower, random.choice(regions)).follow, followee, notify=random.random() < 0.1)
        for follower, followee in world.community.edges
    ]
    posts: list[Step] = [
        partial(visit.post, visit.at(random.choice(accounts), random.choice(regions)), visit.draft())
        for visit in visits
    ]
    scrolls = {(user, region): world.scroll() for user in accounts for region in regions}
    reads: list[Step] = [partial(world.client(*place).read, scroll, 20) for place, scroll in scrolls.items()]
    topics: list[Step] = [partial(_open_topic, world, random) for _ in range(FIRST_TOPICS)]
    uploads: list[Step] = [partial(_post_picture, world, random, *kind) for kind in FIRST_PICTURES]
    reads.append(partial(_mark_inbox, world))
    for steps in (follows, posts, topics + uploads, reads):
        if failure := await _in_parallel(partial(_insist, step) for step in steps):
            raise Failure(
                f"The workload could not set up: {failure.target}: {failure.error or failure.status}"
            )
    for user in accounts:
        if (bookmark := scrolls[user, random.choice(regions)].bookmark) is None:
            raise Failure(f"The workload could not set up: the feed of {user} came with no refresh token")
        world.bookmarks[user] = bookmark


async def _open_topic(world: World, random: Random) -> Operation:
    """Each attempt is a new post, since a retry could give it a second id. It starts with a like."""
    visit = world.visit(random)
    author, fan = visit.random.sample(world.community.accounts, 2)
    post = await visit.directly(author).post(visit.draft()._replace(visibility="PUBLIC"))
    if not post.post_id:
        return post
    world.topics.append(post)
    return await visit.at(fan, post.target).react("like", post.post_id)


async def _post_picture(world: World, random: Random, visibility: Visibility, kept: bool) -> Operation:
    """Uploaded in one region and attached in another."""
    visit = world.visit(random)
    clients = visit.everywhere(world.community.author(visit.random))
    post = await pictures.publish(visit, clients[0], clients[-1], visibility)
    if isinstance(post, Post) and post.post_id and not kept:
        return await clients[-1].delete(post.post_id)
    return post


async def _mark_inbox(world: World) -> Operation:
    """Half way, so that even a short run has notifications on both sides of a marker."""
    client = world.client(world.community.celebrities[0], world.regions[0])
    if not (notices := (inbox := await client.read_inbox(100)).notices):
        return inbox
    return await client.mark_read(notices[len(notices) // 2].notification_id)


async def settle(world: World) -> None:
    """Until every feed's `as_of` has passed the last write and deleted pictures have gone, or for a minute."""
    last_write = max((write.end for write in world.operations if isinstance(write, Write)), default=0)
    deadline = now() + SETTLING

    async def caught_up(region: str) -> None:
        # Feeds live on different shards, each with an as_of of its own.
        for user in world.community.accounts[::4]:
            client = world.unrecorded(user, region)
            while ((await client.read(world.scroll(), 1)).as_of or 0) < last_write + 2 * SKEW:
                if now() > deadline:
                    return
                await asyncio.sleep(RETRY_SECONDS)

    async def removed() -> None:
        deleted = {op.post_id for op in world.operations if isinstance(op, Delete) and op.outcome == "ok"}
        for picture in (picture for picture in world.pictures if picture.post_id in deleted):
            client = world.unrecorded(picture.user, ROUTER)
            while (await client.download(picture, picture.url)).outcome == "ok":
                if now() > deadline:
                    return
                await asyncio.sleep(RETRY_SECONDS)

    await asyncio.gather(*map(caught_up, world.regions), removed())


async def read_final(world: World) -> None:
    """In each region: every feed and every author's posts to the end, every id, and a share of last refreshes.

    Also every account's counts and notifications, each post as seen by those who reacted to it, and for a few
    readers the tag, the ranked feed and the replies to the last topics. Then every picture.
    """
    accounts = world.community.accounts
    handed_out = {(op.user, op.post_id) for op in world.operations if isinstance(op, Post) and op.post_id}
    handed_out |= {(op.user, op.post_id) for op in world.operations if isinstance(op, Reaction)}
    few = [accounts[2], accounts[-1]]

    async def read_region(turn: int, region: str) -> None:
        scrolls = [(user, world.scroll(author)) for user in accounts for author in (None, user)]
        scrolls += [(u, world.scroll(since=world.bookmarks[u])) for u in accounts[turn :: len(world.regions)]]
        scrolls += [(user, world.scroll(tag=world.tag)) for user in few]
        scrolls += [(user, world.scroll(ranked=True)) for user in few]
        scrolls += [(few[0], world.scroll(replies_to=topic.post_id)) for topic in world.topics]
        lookups: list[Step] = [
            partial(world.client(user, region).look_up, post_id) for user, post_id in sorted(handed_out)
        ]
        lookups += [world.client(user, region).read_profile for user in accounts]
        lookups += [partial(world.client(user, region).read_inbox, 100) for user in accounts]
        await _in_parallel(
            [
                *(partial(_read_to_end, world.client(user, region), scroll) for user, scroll in scrolls),
                *(partial(_insist, lookup) for lookup in lookups),
            ],
            AT_ONCE // len(world.regions) or 1,
        )

    await asyncio.gather(*(read_region(turn, region) for turn, region in enumerate(world.regions)))
    await _in_parallel(partial(_insist, partial(_fetch_afresh, world, one)) for one in world.pictures)


async def _fetch_afresh(world: World, picture: Picture) -> Operation:
    client = world.client(picture.user, world.regions[0])
    lookup = await client.look_up(picture.post_id, picture)
    return await pictures.fetch(client, picture) if lookup.served else lookup


async def _read_to_end(client: Client, scroll: Scroll) -> Operation | None:
    """Returns the last page if the scroll stopped moving."""
    seen, deadline = set[int](), now() + PATIENCE
    while not scroll.finished:
        page = await client.read(scroll, 100)
        if new := {item.place for item in page.items} - seen:
            seen, deadline = seen | new, now() + PATIENCE
        elif not scroll.finished:
            if now() > deadline:
                return page
            await asyncio.sleep(RETRY_SECONDS)
    return None


async def _insist(step: Step) -> Operation | None:
    """Returns the last attempt if none was served."""
    deadline = now() + PATIENCE
    while not (attempt := await step()).served or (isinstance(attempt, Inbox) and attempt.partial):
        if now() > deadline or 400 <= (attempt.status or 0) < 429:
            return attempt
        await asyncio.sleep(RETRY_SECONDS)
    return None


async def _in_parallel(
    jobs: Iterable[Callable[[], Awaitable[Operation | None]]], at_once: int = AT_ONCE
) -> Operation | None:
    """Start no more jobs once one has given up, and return the operation on which it did."""
    waiting = iter(jobs)
    failures: list[Operation] = []

    async def work() -> None:
        while not failures and (job := next(waiting, None)):
            if failure := await job():
                failures.append(failure)

    await asyncio.gather(*(work() for _ in range(at_once)))
    return failures[0] if failures else None
