"""Walks a timeline from a cursor, past what the reader may not or need not see."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from app.cache.view import View
from app.clock import STALE_AFTER
from app.errors import Unavailable
from app.ids import LAST_ID, id_ago, origin_of
from app.posts.visibility import Reader, Sight, open_reader
from app.region import Region
from app.timelines import listings, merge, sources
from app.timelines.cursors import Cursor
from app.timelines.sources import Source
from app.timelines.timeline import Timeline

_DEADLINE = 4.0
_MOST_AT_ONCE = 512
_TOP_UP = 20


class Subject(NamedTuple):
    """Which timeline: a listing, or else the reader's home feed."""

    reader_id: str
    listing: str = ""
    tag: str | None = None  # An edit can take a post's tag away.
    mutes: bool = True


class BestEffort:
    """Ends the block at an outage or the deadline. A scroll always stands where it is safe to go on from."""

    async def __aenter__(self) -> None:
        self._deadline = await asyncio.timeout(_DEADLINE).__aenter__()

    async def __aexit__(self, *ending: Any) -> bool:
        try:
            await self._deadline.__aexit__(*ending)
        except TimeoutError:
            return True
        return isinstance(ending[1], Unavailable | TimeoutError)


class Scroll:
    def __init__(self, region: Region, subject: Subject, cursor: Cursor) -> None:
        self._region = region
        self._subject = subject
        self._since = cursor.since
        self._shown = set(cursor.reposted)
        self._sources: list[Source] = []
        self._unfollowed: Collection[str] = ()
        self._early: Collection[int] = ()
        self.view: View = region.lookout.view
        self.reader: Reader
        self.sights: list[Sight] = []
        self.top = cursor.top
        self.ended = False

    @property
    def keys(self) -> list[str]:
        return [source.key for source in self._sources]

    @property
    def through(self) -> dict[int, int]:
        """For each origin, the id below which this scroll has passed over nothing that a refresh should bring."""
        early = {origin_of(entry_id): entry_id for entry_id in sorted(self._early, reverse=True)}
        return {origin: min(id_, early.get(origin, id_)) for origin, id_ in self.view.through.items()}

    async def open(self) -> None:
        region, view, subject = self._region, self.view, self._subject
        user_id = subject.reader_id
        self.reader = await open_reader(region.shelf, view, user_id, subject.mutes, hot=True)
        self._early = self.reader.early
        if subject.listing:
            # Only another author's wall is sure to hold none of the reader's own writes.
            hot = not subject.mutes and subject.listing != listings.of_author(user_id)
            self._sources = await sources.walls(view, region.rebuilder, [subject.listing], hot)
            return
        self._sources = await sources.home(view, region.rebuilder, user_id)
        self._unfollowed = self._sources[0].timeline.unfollowed
        if (fed := view.through[region.settings.region_id]) < min(id_ago(STALE_AFTER), self.top):
            with suppress(Unavailable):
                await self._top_up(fed)

    async def fill(self, count: int) -> None:
        """Looks one post further than it takes, to know whether there are more."""
        top = min(self.top, LAST_ID - 1)  # Below the floor of a timeline that could not be read.
        bottom, batch = self._since.bottom(self.view.through), count + 1
        while top >= bottom:
            ids, top = await merge.next_ids(self._sources, top, bottom, batch)
            new = list(filter(self._since.lacks, ids)) if self._since.through else ids
            verdicts = await self.reader.judge(new)
            for entry_id in new:
                if entry_id not in verdicts:
                    return
                sight = self._wanted(verdicts[entry_id])
                if len(self.sights) < count:
                    self.top = entry_id - 1
                    if sight:
                        self.sights.append(sight)
                        self._shown.add(sight.post_id)
                elif sight:
                    return
            batch = min(2 * batch, _MOST_AT_ONCE)
            if len(self.sights) < count:
                self.top = top
        self.ended = True

    async def judge_again(self, ids: list[int]) -> dict[int, Sight | None]:
        """Entries that an earlier page of this scroll has already passed."""
        verdicts = await self.reader.judge(ids)
        return {
            id_: None if sight and sight.bearer in self._unfollowed else sight
            for id_, sight in verdicts.items()
        }

    def _wanted(self, sight: Sight | None) -> Sight | None:
        if not sight or sight.bearer in self._unfollowed or sight.post_id in self._shown:
            return None
        return None if self._subject.tag and self._subject.tag not in sight.post.tags else sight

    async def _top_up(self, fed: int) -> None:
        """While fan-out lags, straight from Cassandra."""
        region, user_id = self._region, self._subject.reader_id
        affinity = await region.shelf.affinity.one(self.view, user_id)
        ids = await region.rebuilder.top_up(user_id, affinity.scores if affinity else {}, _TOP_UP, fed)
        self._sources.append(self._sources[0]._replace(timeline=Timeline(sorted(ids), floor=0)))
