import asyncio

from app.events import journal
from app.ids import id_ago
from app.worker import consumer
from regions.waiting import wait_until
from tests.support import inside


def test_a_worker_with_its_hands_full_does_not_stand_in_for_a_live_peer(damaged, alice, monkeypatch):
    """Or it would publish the peer's backlog again, for every region to handle twice."""
    damaged.processes("east", "worker")[0].stop()
    parts = range(damaged.topology.feed.partitions)

    def post_while_full(worker):
        def take_turns(count):
            seen = set()
            wait_until(lambda: seen.add(worker.turned_at) or len(seen) > count, 60, "The worker stands still")

        wait_until(lambda: len(worker.lanes) == 2 * len(parts), 60, "The worker gets no lanes")
        monkeypatch.setattr(consumer, "_MOST_IN_HAND", 0)
        take_turns(1)
        since = id_ago(0)
        alice.post("x", "west")
        take_turns(3)  # Of two seconds each, which is twice what it takes to call a peer silent.
        return since

    async def published(region):
        worker, running = consumer.Worker(region, []), True
        task = region.background.start(worker.run(lambda: running))
        since = await asyncio.to_thread(post_while_full, worker)
        running = False
        await task
        return [
            entry.event().change.key
            for part in parts
            async for entries, _ in journal.slices(region.db, 0, part, since, id_ago(0))
            for entry in entries
        ]

    assert alice.id not in inside(damaged, published)
