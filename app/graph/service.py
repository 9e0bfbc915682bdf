"""Following, blocking and muting."""

from dataclasses import dataclass

from app.clock import now_us
from app.errors import Conflict, Forbidden, WrongCall
from app.events.model import Barrier, BarrierChanged, FollowChanged
from app.graph import barriers, table
from app.ids import time_of
from app.region import Region
from app.timelines import listings

MOST_BARRIERS = 10_000
# An undoing keeps its row, and each change reads all of a user's. So rows are limited, at this times the above.
EVER = 4


@dataclass
class Relationship:
    target_user_id: str
    is_following: bool
    is_friend: bool
    target_is_celebrity: bool
    followed_at: int | None
    notify: bool


async def set_following(
    region: Region, user_id: str, target_id: str, active: bool, notify: bool | None = None
) -> tuple[Relationship, list[str]]:
    """Written even if nothing changes here, since another region may hold an earlier, contrary write."""
    _check_other(user_id, target_id)
    edge, back = (
        await table.edge(region.db, user_id, target_id),
        await table.edge(region.db, target_id, user_id),
    )
    if active and target_id in (await barriers.load(region.db, user_id))[1].blocked:
        raise Forbidden("one of the two accounts has blocked the other")
    if not edge.version or (active and not edge.active):
        await _check_room_to_follow(region, user_id, target_id, active)
    event_id = region.writer.next_id()
    change = FollowChanged(user_id, target_id, active=False)
    if active:
        kept = edge if edge.active else table.Edge()
        notify_from = kept.notify_from if notify is None else (kept.notify_from or event_id) * notify
        change = FollowChanged(user_id, target_id, True, kept.entry or event_id, notify_from)
    # The version passes the last one whatever the clock of the process that wrote it.
    held_by = await region.writer.write(change, max(now_us(), edge.version + 1), event_id)
    pulled = await listings.is_pulled(region.db, target_id)
    followed_at = time_of(change.entry) if active else None
    return Relationship(
        target_id, active, active and back.active, pulled, followed_at, bool(change.notify_from)
    ), held_by


async def _check_room_to_follow(region: Region, user_id: str, target_id: str, active: bool) -> None:
    edges, most = await table.edges_from(region.db, user_id), region.settings.feed.max_following
    if active and sum(edge.active for edge in edges.values()) >= most:
        raise Conflict(f"an account may follow at most {most} others")
    if target_id not in edges and len(edges) >= EVER * most:
        # Another's block makes a row too, and must not use up the room.
        theirs = await barriers.states(region.db, user_id, barriers.BLOCKED_BY)
        if len(edges.keys() - theirs.keys()) >= EVER * most:
            raise Conflict(f"an account may follow or unfollow at most {EVER * most} different others, ever")


async def set_barrier(region: Region, user_id: str, target_id: str, kind: Barrier, active: bool) -> list[str]:
    _check_other(user_id, target_id)
    change = BarrierChanged(user_id, target_id, kind, active)
    before = await barriers.states(region.db, user_id, kind)
    was_active, version = before.get(target_id, (False, 0))
    if active and not was_active and sum(is_active for is_active, _ in before.values()) >= MOST_BARRIERS:
        raise Conflict(f"an account may {kind} at most {MOST_BARRIERS} others")
    if not version and len(before) >= EVER * MOST_BARRIERS:
        raise Conflict(
            f"an account may {kind} or un{kind} at most {EVER * MOST_BARRIERS} different others, ever"
        )
    versions = [
        (await table.edge(region.db, each.user_id, each.target_id)).version for each in change.unfollows
    ]
    return await region.writer.write(change, max(now_us(), max([version, *versions]) + 1))


def _check_other(user_id: str, target_id: str) -> None:
    if user_id == target_id:
        raise WrongCall("an account cannot follow, block or mute itself")
