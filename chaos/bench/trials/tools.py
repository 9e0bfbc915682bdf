"""The command line, and the checkers."""

import time
from collections.abc import Iterator

from chaos.bench.crowd import Crowd
from chaos.bench.figure import Figure
from chaos.bench.histories import history
from chaos.checkers import judge
from regions.topology import save


def commands(crowd: Crowd) -> Iterator[Figure]:
    """The best of three."""
    stage, reader = crowd.stage, crowd.members[0]
    post_id = str(crowd.timeline(reader)[-1])
    # Or `up` would move the regions to the packaged topology's ports.
    save(stage.deployment.topology, stage.folder / "everfeed.toml")
    limits = {"--help": 0.3, "token alice": 0.3}
    others = (
        "status",
        "logs api",
        "plan --users 1M --posts 1M",
        "chaos list",
        "dead-letters list",
        "region audit",
        "up",
    )
    for line in (*limits, *others, f"explain {reader} {post_id}", f"verify {reader}"):
        seconds = min(stage.command(*line.split()) for _ in range(3))
        yield Figure(f"everfeed {line.replace(post_id, '…')}", seconds, "s", at_most=limits.get(line))


def checkers(crowd: Crowd) -> Iterator[Figure]:
    recorded = history(100_000 * crowd.stage.scale, seed=1)
    began = time.perf_counter()
    judge(recorded)
    yield Figure(f"Judging {len(recorded.operations):,} operations", time.perf_counter() - began, "s")
