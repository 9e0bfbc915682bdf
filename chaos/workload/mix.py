"""Which actions make up the load, and the open loop that starts them."""

import asyncio
from collections.abc import Callable, Coroutine
from random import Random
from typing import NamedTuple

from chaos.workload import pictures, reading, social, writing
from chaos.workload.world import Visit, World


class Action(NamedTuple):
    perform: Callable[[Visit], Coroutine[None, None, None]]
    weight: int
    requests: float
    """How many it makes on average, so that the rate can be stated in requests."""


MIX = (
    Action(writing.post, 24, 3),
    Action(writing.race_retries, 3, 3),
    Action(writing.retry_late, 3, 1),
    Action(writing.reuse_key, 2, 1),
    Action(writing.delete, 4, 2),
    Action(writing.contest_post, 2, 3),
    Action(writing.change_edge, 6, 2),
    Action(writing.contest_edge, 2, 4),
    Action(reading.glance, 17, 1),
    Action(reading.scroll_feed, 13, 2.5),
    Action(reading.refresh, 16, 1.3),
    Action(reading.visit_profile, 4, 1.4),
    Action(reading.open_post, 4, 1),
    Action(social.start_topic, 2, 1.8),
    Action(social.like, 7, 1),
    Action(social.contest_like, 1, 2),
    Action(social.repost, 3, 1.8),
    Action(social.reply_or_quote, 4, 1.3),
    Action(social.edit, 2, 2),
    Action(social.fall_out, 2, 3.5),
    Action(reading.scroll_ranked, 2, 2),
    Action(reading.scroll_tag, 2, 1.5),
    Action(reading.count_new, 3, 1),
    Action(reading.scroll_replies, 2, 1.1),
    Action(social.read_inbox, 2, 1.8),
    Action(pictures.post_picture, 1, 4.4),
    Action(pictures.revisit_picture, 1, 2.8),
)


async def run(world: World, random: Random, rate: float) -> None:
    """Start actions on a fixed schedule, however slowly they end, until the world stops; then let them end."""
    weights = [action.weight for action in MIX]
    interval = sum(action.weight * action.requests for action in MIX) / sum(weights) / rate
    clock = asyncio.get_running_loop().time
    due = clock()
    async with asyncio.TaskGroup() as visits:
        for reader in (world.community.avid_readers[0], world.community.contested[0][0]):
            visit = world.visit(random)
            visits.create_task(reading.follow_stream(visit, reader))
        while not world.stopping.is_set():
            [action] = random.choices(MIX, weights)
            visits.create_task(action.perform(world.visit(random)))
            due += interval
            await asyncio.sleep(due - clock())
