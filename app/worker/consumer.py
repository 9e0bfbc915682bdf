"""Runs a lane for each partition that the consumer group gives this worker."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from app.clock import now_ms
from app.errors import Unavailable
from app.events import progress
from app.events.model import decode_record
from app.events.progress import Source
from app.ids import time_of
from app.logs import log
from app.region import Region
from app.settings import group_of, topic_of
from app.stores.kafka import MOST_POLLED, REPLACE_CLIENT_AFTER, Consumer, Partition
from app.tasks import Background, every
from app.worker.errands import Errand, Follower
from app.worker.handler import Handler
from app.worker.lane import Lane
from app.worker.relay import Relay
from app.worker.shards import Feed, Shards

_MOST_IN_HAND = 1_000
_FINISH_WITHIN = 10.0


class Worker:
    def __init__(self, region: Region, errands: list[Errand]) -> None:
        self._region = region
        self._errands = errands
        self._handler = Handler(region)
        self._origins = {topic_of(name): origin for origin, name in region.settings.origins.items()}
        self._feeds: dict[Partition, Feed] = {}
        self._saved: dict[Source, int] = {}
        self.turned_at = time.monotonic()

    @property
    def lanes(self) -> list[Lane]:
        return [feed.lane for feed in self._feeds.values()]

    def backlog(self) -> float:
        """The age in seconds of the oldest event in hand, which a peer that is merely down does not raise."""
        oldest = min((event_id for lane in self.lanes for event_id in lane.working), default=None)
        return max(0, now_ms() - time_of(oldest)) / 1_000 if oldest else 0

    async def run(self, go_on: Callable[[], bool]) -> None:
        """Finishes the work in hand before it returns."""
        self._region.fanout.pusher.pulled.clear()  # The tables may have been lost since the last run.
        shards = Shards(self._region)
        await self._region.redis.refresh()
        async with Background() as chores:
            chores.start(every(0.25, lambda: shards.tend(list(self._feeds.values()))))
            chores.start(every(0.4, self._save_progress))
            chores.start(every(15, self._handler.retry_dead_letters))
            chores.start(every(2, self._handler.count_dead_letters))
            while go_on():
                await self._consume(go_on)

    async def _consume(self, go_on: Callable[[], bool]) -> None:
        settings = self._region.settings
        consumer = Consumer(settings.kafka, group_of(settings.region), self._origins)
        try:
            while go_on() and not self._deaf():
                await self._turn(consumer)
            if in_hand := [task for lane in self.lanes for task in lane.working.values()]:
                await asyncio.wait(in_hand, timeout=_FINISH_WITHIN)
        finally:
            await self._assign(set())
            await asyncio.wait([consumer.close()], timeout=3)

    async def _turn(self, consumer: Consumer) -> None:
        self.turned_at = time.monotonic()
        for _ in range(10):  # Pausing throws away what was fetched ahead, so first wait a little for room.
            if wanted := sum(len(lane.working) for lane in self.lanes) < _MOST_IN_HAND:
                break
            await asyncio.sleep(0.2)
            self._excuse_silence()
        held, records = await consumer.poll(wanted)
        await self._assign(held)
        if len(records) == MOST_POLLED:
            self._excuse_silence()
        for record in records:
            if feed := self._feeds.get(record.partition):
                try:
                    feed.lane.take(decode_record(record.value), partial(consumer.done, record))
                except msgspec.DecodeError as error:
                    # If it was an event, a heartbeat will name it and the journal has it.
                    log.error(
                        "record skipped", partition=record.partition, offset=record.offset, error=str(error)
                    )

    def _excuse_silence(self) -> None:
        """While records wait for us. Standing in for a peer that is not silent would double a backlog."""
        for lane in self.lanes:
            lane.heard_at = time.monotonic()

    def _deaf(self) -> bool:
        """Its own heartbeats are taken by Kafka, and do not come back."""
        silence = max((time.monotonic() - lane.heard_at for lane in self.lanes if lane.own), default=0)
        return silence > REPLACE_CLIENT_AFTER and self._region.db.up and self._region.producer.up

    async def _assign(self, held: set[Partition]) -> None:
        for partition in self._feeds.keys() - held:
            self._feeds.pop(partition).lane.background.cancel()
        if not (added := held - self._feeds.keys()):
            return
        with suppress(Unavailable):  # Records that come meanwhile are fetched from the journal.
            reached = await progress.read(self._region.db, self._region.settings.region)
            for topic, part in added:
                source = self._origins[topic], part
                lane = Lane(self._region, self._handler, source, reached.get(source))
                lane.background.start(Relay(self._region, lane).run())
                for errand in self._errands:
                    if lane.own or not errand.own_only:
                        lane.background.start(Follower(self._region, lane, errand).run())
                self._feeds[topic, part] = Feed(self._region, lane)
            log.info("partitions assigned", partitions=sorted(held))

    async def _save_progress(self) -> None:
        reached = {lane.source: lane.through for lane in self.lanes if lane.through > lane.began_at}
        if moved := {
            source: through for source, through in reached.items() if self._saved.get(source) != through
        }:
            await progress.save(self._region.db, self._region.settings.region, moved)
            self._saved = reached
