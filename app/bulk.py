"""Storing an import: events of many rows, on the same path as any other write."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from app.errors import Failure
from app.events.model import (
    Change,
    End,
    FollowsImported,
    Post,
    PostsImported,
    Visibility,
    encode,
)
from app.events.pace import Pace
from app.graph import table as graph
from app.graph.records import Pair
from app.ids import id_ago, imported_id
from app.membership import State
from app.posts import table as posts
from app.posts.content import digest_of
from app.region import Region, open_region
from app.settings import Settings
from app.tasks import each, patiently

T = TypeVar("T")

BATCH = 3_000
_EVENT_BYTES = 400_000  # Well below the megabyte that Kafka and Keyspaces allow.
_PATIENCE = 60.0
_MOST_LAG = 4_000  # An import slows down rather than make live feeds stale.
_WRITES_AHEAD = 2  # So that one is prepared while others wait for the peers.
_PLACES_TRIED = 200


class PostRow(NamedTuple):
    author_id: str
    content: str
    created_at: int
    visibility: Visibility


Refused = dict[int, str]  # The reason, by the row's place in its batch.


class Importer:
    """Adds only what has never been stored, so it undoes no unfollow and no delete."""

    def __init__(self, region: Region, followers: set[str] | None) -> None:
        self._region = region
        self._followers = followers  # All who followed anyone at the start, if they are few.
        self._pace = Pace(region)
        # The last follower, who may go on in the next batch.
        self._sifting: dict[str, dict[str, graph.Edge]] = {}
        self._writing: deque[asyncio.Task[list[str]]] = deque()
        self.added = self.present = 0
        self.behind: list[str] = []  # Regions that did not answer in the end. They catch up by themselves.

    async def sift_follows(self, pairs: Sequence[Pair]) -> tuple[list[Pair], Refused]:
        """Which to store, of pairs that come in order of follower."""
        db, most = self._region.db, self._region.settings.feed.max_following
        users = list({user_id for user_id, _ in pairs} - self._sifting.keys())
        known = [user_id for user_id in users if self._followers is None or user_id in self._followers]
        stored = await patiently(lambda: each(known, partial(graph.edges_from, db)), _PATIENCE)
        edges: dict[str, dict[str, graph.Edge]] = {user_id: {} for user_id in users}
        edges |= dict(zip(known, stored, strict=True)) | self._sifting
        room = {user_id: most - sum(edge.active for edge in some.values()) for user_id, some in edges.items()}
        new, refused = [], {}
        for index, (user_id, target_id) in enumerate(pairs):
            if target_id in edges[user_id]:
                self.present += 1
                if edges[user_id][target_id] == graph.IMPORTED:  # An interrupted run may have stored one end.
                    new.append((user_id, target_id))
            elif room[user_id] <= 0:
                refused[index] = f"an account may follow at most {most} others"
            else:
                room[user_id] -= 1
                self.added += 1
                edges[user_id][target_id] = graph.IMPORTED
                new.append((user_id, target_id))
        self._sifting = {user_id: edges[user_id] for user_id, _ in pairs[-1:]}
        return new, refused

    async def add_follows(self, ends: list[End]) -> None:
        """Both ends of every sifted pair must come, and best in order of account."""
        for some in _fitting(ends):
            await self._write(FollowsImported(some))

    async def add_posts(self, rows: Sequence[PostRow]) -> Refused:
        await self._finish_writing()  # Or two posts could be given one id.
        refused = {}
        new: dict[int, Post] = {}

        async def place(index: int) -> None:
            """The id comes from the row, so a second run finds the post again, even a deleted one."""
            author_id, content, created_at, visibility = rows[index]
            digest = digest_of(author_id, content, created_at)
            for attempt in range(_PLACES_TRIED):
                post_id = imported_id(created_at, int.from_bytes(digest_of(digest.hex(), attempt)))
                stored = await patiently(partial(posts.get, self._region.db, post_id), _PATIENCE)
                if not (holder := stored.post if stored else new.get(post_id)):
                    new[post_id] = Post(post_id, author_id, content, visibility, digest)
                    return
                if holder.digest == digest:
                    self.present += 1
                    return
            refused[index] = "too many posts have this very time"

        await each(range(len(rows)), place)
        for some in _fitting(list(new.values())):
            await self._write(PostsImported(some))
        self.added += len(new)
        return refused

    async def finish(self) -> None:
        await self._finish_writing()
        self.behind = await self._pace.wait_for(id_ago(0))

    async def _write(self, change: Change) -> None:
        await self._pace.wait_for(id_ago(_MOST_LAG))
        write = patiently(lambda: self._region.writer.write(change), _PATIENCE)
        self._writing.append(self._region.background.start(write))
        await self._finish_writing(but=_WRITES_AHEAD)

    async def _finish_writing(self, but: int = 0) -> None:
        while len(self._writing) > but:
            await self._writing.popleft()


def _fitting(rows: list[T]) -> list[list[T]]:
    if len(rows) > 1 and len(encode(rows)) > _EVENT_BYTES:
        return _fitting(rows[: len(rows) // 2]) + _fitting(rows[len(rows) // 2 :])
    return [rows] if rows else []


@asynccontextmanager
async def importer(settings: Settings) -> AsyncIterator[Importer]:
    """On leaving, waits until the import has reached the cache of every region that answers."""
    async with open_region(settings) as region:
        await region.reach_cassandra()
        if region.membership.own not in (State.SERVING, State.EVACUATED):
            raise Failure(f"{settings.region} is being restored: import through another region")
        followers = await patiently(lambda: region.db.keys_if_few("following", "user_id", 100_000), _PATIENCE)
        yield (running := Importer(region, followers))
        await running.finish()
