"""Which regions a run strikes: the user's running ones, or scratch ones that last as long as the command."""

import fcntl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from app.errors import Failure
from regions.local.deployment import NOT_RUNNING, LocalDeployment
from regions.topology import Topology

PORTS_APART = 1000  # More than the ports of the most regions that there can be.
# So small that a short run has celebrities, full timelines and pages past the cache's end.
SMALL_FEED = {"celebrity_followers": 20, "timeline_size": 50}


def scratch_of(user: LocalDeployment, feed: Mapping[str, int] = SMALL_FEED) -> LocalDeployment:
    """The same regions as the user's, with ports and disks of their own."""
    return LocalDeployment(_scratch_topology(user.topology, feed), user.home / "scratch")


@contextmanager
def scratch_regions(
    user: LocalDeployment, say: Callable[[str], None], feed: Mapping[str, int] = SMALL_FEED
) -> Iterator[LocalDeployment]:
    """New regions for the block. Their servers' logs outlast it only in the runs' folders."""
    scratch = scratch_of(user, feed)
    with _alone(user.home):
        scratch.down(wipe=True)  # A run that was killed leaves its regions behind.
        scratch.up(say)
        try:
            yield scratch
        finally:
            say("Removing the scratch regions")
            scratch.down(wipe=True)


@contextmanager
def running_regions(user: LocalDeployment) -> Iterator[LocalDeployment]:
    if not user.running:
        raise Failure(NOT_RUNNING)
    with _alone(user.home):
        yield user


def remove_leftovers(user: LocalDeployment) -> bool:
    """Removes the scratch regions of a run that was killed, and says whether there were any."""
    scratch = LocalDeployment.open(home=home) if (home := scratch_of(user).home).exists() else None
    if not scratch or not scratch.running:
        return False
    with _alone(user.home):
        scratch.down(wipe=True)
    return True


def _scratch_topology(topology: Topology, feed: Mapping[str, int]) -> Topology:
    port = topology.local.base_port
    port += PORTS_APART if port <= 30_000 else -PORTS_APART
    return topology.model_copy(
        update={
            "feed": topology.feed.model_copy(update=feed),
            "local": topology.local.model_copy(update={"base_port": port}),
        }
    )


@contextmanager
def _alone(home: Path) -> Iterator[None]:
    home.mkdir(parents=True, exist_ok=True)
    with (home / "chaos.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(
                "`everfeed chaos run` is already at work here. Ctrl-C there heals and ends it."
            ) from None
        yield
