"""A write, from the change to its acknowledgement."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from msgspec import Raw, structs

from app.clock import WRITE_DEADLINE, now_ms, now_us
from app.errors import Unavailable
from app.events import journal
from app.events.apply import apply
from app.events.leases import Lease
from app.events.model import Applied, Change, Entry, Event, Import, encode, partition_of
from app.ids import time_of
from app.posts.table import Stored
from app.settings import Settings
from app.signals import metrics, traces
from app.stores.cassandra import Database
from app.stores.kafka import Producer


class Writer:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        peers: Mapping[str, Database],
        lease: Lease,
        producer: Producer,
        show_to_author: Callable[[Change, Stored | None], Awaitable[object]],
    ) -> None:
        self._settings = settings
        self._db = db
        self._peers = peers if settings.feed.second_copy else {}
        self._producer = producer
        self._show_to_author = show_to_author
        self.next_id = lease.next_id

    async def write(
        self, change: Change, version: int | None = None, event_id: int | None = None, copied: bool = True
    ) -> list[str]:
        """Returns the regions that hold the change. It may take effect even if this raises."""
        return await (await self.write_here(change, version, event_id, copied))

    async def write_here(
        self, change: Change, version: int | None = None, event_id: int | None = None, copied: bool = True
    ) -> Awaitable[list[str]]:
        """For a caller with work to do while the second copy crosses the WAN. It must then await the result."""
        part, entry = self._entry(
            event := Event(change, version or now_us(), trace=traces.current()), event_id
        )
        copy = asyncio.create_task(self._copy(part, entry, self._peers if copied else {}))
        try:
            await self._journal(self._db, part, entry)
            applied, alone = await self._apply(event)
            self._producer.offer(part, change.key, encode(structs.replace(entry, applied=applied)))
            await self._show_to_author(change, alone)
        except BaseException:
            copy.cancel()
            raise
        return copy

    async def forward(self, event: Event) -> None:
        """Makes another writer's event one of this region's own, so that every region will handle it."""
        part, entry = self._entry(structs.replace(event, forwarded=True))
        await self._journal(self._db, part, entry)
        self._producer.offer(part, event.change.key, encode(entry))

    async def _apply(self, event: Event) -> tuple[Applied, Stored | None]:
        """An import waits for Cassandra's own replication if it can, which spares each peer writing it all again."""
        if isinstance(event.change, Import) and all(peer.up for peer in self._peers.values()):
            with suppress(Unavailable):
                if everywhere := self._db.in_every_region():
                    return "everywhere", await apply(everywhere, event)
        return "at origin", await apply(self._db, event)

    def _entry(self, event: Event, event_id: int | None = None) -> tuple[int, Entry]:
        if not self._db.up:  # Leave no copy of a write that is bound to be refused.
            raise Unavailable("this region's Cassandra does not answer")
        part = partition_of(event.change, self._settings.feed.partitions)
        return part, Entry(event_id or self.next_id(), Raw(encode(event)))

    async def _copy(self, part: int, entry: Entry, peers: Mapping[str, Database]) -> list[str]:
        """Returns this region, and the peer that holds the copy if one does."""
        answering = [name for name, peer in peers.items() if peer.up]
        for tried, name in enumerate(answering):
            with suppress(Unavailable):
                await self._journal(peers[name], part, entry, shared_by=len(answering) - tried)
                metrics.second_copies.labels("held").inc()
                return [self._settings.region, name]
        if peers:
            metrics.second_copies.labels("missed").inc()
        return [self._settings.region]

    @staticmethod
    async def _journal(db: Database, part: int, entry: Entry, shared_by: int = 1) -> None:
        """A row that comes after the deadline may be missed by the relay, so it must not be acknowledged."""
        deadline = time_of(entry.id) + WRITE_DEADLINE
        with suppress(TimeoutError):
            async with asyncio.timeout((deadline - now_ms()) / 1_000 / shared_by):
                await journal.append(db, part, entry)
            if now_ms() <= deadline:
                return
        raise Unavailable("Cassandra did not take the write in time")
