"""What it costs to get posts into timelines."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from statistics import mean, median

from app.clock import now_ms
from app.region import Region
from app.stores.redis import command, slot_of
from app.stores.redis_connection import pack
from app.timelines.lists import home_key
from chaos.bench import baseline
from chaos.bench.crowd import FOLLOWED, Crowd, cache_timelines
from chaos.bench.figure import Figure
from chaos.bench.load import closed_loop, one
from chaos.bench.stage import cpu_seconds
from regions.waiting import wait_until

POSTS = 2_000
AUDIENCE = 24_999


def deliveries(crowd: Crowd) -> Iterator[Figure]:
    """Every region's workers start on a backlog in Kafka, so that they are never idle while they are measured."""
    stage, deployment = crowd.stage, crowd.stage.deployment
    usual, usual_kb = _usual_deliveries(crowd)
    workers, posts = deployment.processes(role="worker"), POSTS * stage.scale
    apis, shards = deployment.processes(role="api"), stage.primaries()
    delivered = partial(stage.metric, workers, "everfeed_deliveries_total")
    for worker in workers:
        worker.stop()
    try:
        spent = cpu_seconds(apis)
        urls = cycle(map(deployment.url, stage.regions))
        closed_loop(map(crowd.post, urls, islice(cycle(crowd.members), posts)), at_once=48)
        taken = posts / (cpu_seconds(apis) - spent)
    finally:
        for worker in workers:
            worker.start()
    first = wait_until(delivered, 120, "No post is delivered")
    began, by_workers, by_shards = time.perf_counter(), cpu_seconds(workers), cpu_seconds(shards)
    total = posts * FOLLOWED * len(workers)
    wait_until(lambda: _seldom(delivered) >= total, 600, "Not every post is delivered")
    by_workers, by_shards = cpu_seconds(workers) - by_workers, cpu_seconds(shards) - by_shards
    stage.catch_up()
    seconds, done = time.perf_counter() - began, total - first
    yield Figure(
        "Deliveries", done / (by_workers + by_shards), "per CPU-second", at_least=6 * usual, baseline=usual
    )
    yield Figure("Deliveries, of the workers alone", done / by_workers, "per CPU-second")
    yield Figure("Deliveries, of Redis alone", done / by_shards, "per CPU-second")
    yield Figure("Deliveries made twice", 100 * (delivered() / total - 1), "%", at_most=5)
    yield Figure("Posts taken by the API", taken, "per CPU-second")
    yield Figure("Catching up in both regions at once", done / total * posts / seconds, "posts a second")
    kb = stage.inside(stage.regions[0], partial(_kilobytes, crowd.members[:200]))
    yield Figure("Memory of a full timeline", kb, "KB", at_most=10, baseline=usual_kb)


def broadcast(crowd: Crowd) -> Iterator[Figure]:
    """From the start of the request, until the last region's worker has pushed to the last follower."""
    stage, fans = crowd.stage, [f"fan{number}" for number in range(AUDIENCE)]
    stage.import_follows((fan, "speaker") for fan in fans)
    for name in stage.regions:
        stage.inside(name, partial(cache_timelines, {fan: [] for fan in fans}, []))
    far = stage.deployment.processes(stage.regions[-1], "worker")
    timed = partial(stage.metric, far, "everfeed_delivery_seconds_sum")
    seconds = []
    for _ in range(6):
        stage.catch_up()
        before = timed()
        one(crowd.post(stage.deployment.url(stage.regions[0]), "speaker"))
        seconds.append(wait_until(lambda: timed() - before, 60, "The post is not delivered"))  # noqa: B023
    lengths = stage.redis(stage.regions[-1], [command("LLEN", home_key(fan)) for fan in fans])
    assert set(lengths) == {1 + len(seconds)}, "A follower did not get every post"
    yield Figure(f"A post to {AUDIENCE:,} followers in another region", median(seconds), "s", at_most=1)


def _seldom(look: Callable[[], float]) -> float:
    """Each look costs the workers CPU."""
    time.sleep(0.5)
    return look()


def _usual_deliveries(crowd: Crowd) -> tuple[float, float]:
    with crowd.baseline_redis() as (server, redis):
        spent = time.process_time() + cpu_seconds([server])
        posts = enumerate(crowd.members[:400], 1 << 61)
        done = sum(baseline.fan_out(redis, author, post_id, now_ms()) for post_id, author in posts)
        rate = done / (time.process_time() + cpu_seconds([server]) - spent)
        sizes = [redis.memory_usage(f"home:{member}", samples=0) for member in crowd.members[:200]]
        return rate, mean(sizes) / 1_000  # type: ignore[type-var, operator]


async def _kilobytes(readers: list[str], region: Region) -> float:
    commands = [(slot_of(key), pack("MEMORY", "USAGE", key, "SAMPLES", 0)) for key in map(home_key, readers)]
    return float(mean(await region.redis.layout.run(commands))) / 1_000
