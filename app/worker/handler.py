"""What a worker does with one event, and with one that keeps failing."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from app.clock import STALE_AFTER, now_ms
from app.events import journal, progress
from app.events.apply import apply, too_old
from app.events.model import Entry, Event, PostCreated
from app.ids import id_ago, origin_of, time_of
from app.logs import log
from app.posts import table as posts
from app.pressure.activity import recent_readers
from app.region import Region
from app.signals import metrics, traces
from app.tasks import patiently
from app.timelines.pushes import Push

_ATTEMPTS = 3
_READERS_KEPT_FOR = 10.0
_BULKY_BYTES = 16_384


class Handler:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._turns = asyncio.Semaphore(32)  # More would swamp a Cassandra that has just restarted.
        self._bulk_turn = asyncio.Semaphore(1)  # Imports queue apart, so that they hold up no one's post.
        self._readers: asyncio.Future[set[str]]
        self._readers_at = -_READERS_KEPT_FOR

    async def handle(self, part: int, entry: Entry, begin: Callable[[int], None]) -> None:
        """Returns once the event is in the tables and sent to the cache, or set aside. Waits out any outage."""
        async with self._bulk_turn if len(entry.payload) > _BULKY_BYTES else self._turns:
            begin(entry.id)
            later = await self._attempts(part, entry)
        if any(keys for keys, _ in later):
            async with self._turns:  # Behind every event that is waiting for its first turn.
                for push in later:
                    await self._region.fanout.pusher.to_readers(*push)

    async def _attempts(self, part: int, entry: Entry) -> list[Push]:
        for _ in range(_ATTEMPTS):
            try:
                return await patiently(lambda: self._attempt(part, entry))
            except Exception as error:
                fault = error
        log.error("event set aside as a dead letter", event_id=str(entry.id), exc_info=fault)
        name = self._region.settings.region
        await patiently(lambda: progress.set_aside(self._region.db, name, entry, repr(fault)))
        return []

    async def _attempt(self, part: int, entry: Entry) -> list[Push]:
        event = entry.event()
        origin = self._region.settings.origins[origin_of(entry.id)]
        with traces.span("fan out", event.trace, origin=origin, event_id=str(entry.id)):
            later = await self._spread(part, entry, event)
        metrics.events.labels(origin).inc()
        if isinstance(event.change, PostCreated):
            metrics.delivery_seconds.labels(origin).observe((now_ms() - time_of(entry.id)) / 1_000)
        return later

    async def _spread(self, part: int, entry: Entry, event: Event) -> list[Push]:
        db, alone = self._region.db, None
        foreign = origin_of(entry.id) != self._region.settings.region_id
        if foreign:  # Shards that fall behind are fed again from this region's journal.
            await journal.append(db, part, entry)
        # A mirrored event can outrun Cassandra's replication.
        if entry.applied == "nowhere" or (foreign and entry.applied == "at origin"):
            alone = await apply(db, event)
            if too_old(event):
                await self._note_skipped(entry.id, event)
        lagging = entry.id < id_ago(STALE_AFTER)
        return await self._region.fanout.deliver(
            event.change, await self._recent_readers() if lagging else None, alone
        )

    async def _note_skipped(self, event_id: int, event: Event) -> None:
        db, change = self._region.db, event.change
        # A retry bears its first attempt's version, and so grows too old sooner.
        if not (isinstance(change, PostCreated) and await posts.get(db, change.post.post_id)):
            await progress.note_hole(db, self._region.settings.region, event_id, origin_of(event_id))

    async def _recent_readers(self) -> set[str]:
        if time.monotonic() - self._readers_at > _READERS_KEPT_FOR:
            self._readers_at = time.monotonic()
            self._readers = asyncio.ensure_future(recent_readers(self._region.redis.layout))
        return await asyncio.shield(self._readers)

    async def count_dead_letters(self) -> None:
        """Apart from retrying them, which can take long, since an alert rests on it."""
        region = self._region
        metrics.dead_letters.set(len(await progress.dead_letter_ids(region.db, region.settings.region)))

    async def retry_dead_letters(self) -> None:
        """So that deploying a fix is enough."""
        db, name = self._region.db, self._region.settings.region
        for event_id in await progress.dead_letter_ids(db, name):
            if entry := await progress.dead_letter(db, name, event_id):
                with suppress(Exception):  # It stays a dead letter.
                    await self.replay(entry)

    async def replay(self, letter: Entry) -> None:
        """Handles a dead letter and discards it, or raises what is still wrong with it."""
        db = self._region.db
        await apply(db, event := letter.event())
        await self._region.fanout.deliver(event.change)
        if too_old(event):
            await self._note_skipped(letter.id, event)
        else:  # As a new event too, since the marks of a shard that is down now have passed the old one.
            await self._region.writer.forward(event)
        await progress.discard(db, self._region.settings.region, letter.id)
        log.info("dead letter replayed", event_id=str(letter.id))
