"""Blocks and mutes: their table, and their cached form."""

from app.cache.records import Record, Records
from app.events.model import BarrierChanged
from app.stores.cassandra import Database
from app.stores.redis import Cluster

BLOCKED_BY = "blocked by"  # A block's other end.


class Barriers(Record, frozen=True):
    """All of one user's, so that a page needs one look."""

    blocked: frozenset[str]  # In either direction.
    muted: frozenset[str]


async def states(db: Database, user_id: str, kind: str) -> dict[str, tuple[bool, int]]:
    """For each other account, whether the barrier stands, and the version of its last change."""
    cql = "SELECT other_id, active, WRITETIME(active) FROM barriers WHERE user_id = ? AND kind = ?"
    return {other: (active, version) for other, active, version in await db.rows(cql, user_id, kind)}


async def change(db: Database, barrier: BarrierChanged, version: int) -> None:
    ends: list[tuple[str, str, str]] = [(barrier.user_id, barrier.kind, barrier.target_id)]
    if barrier.kind == "block":
        ends.append((barrier.target_id, BLOCKED_BY, barrier.user_id))
    await db.write_many(
        "UPDATE barriers USING TIMESTAMP ? SET active = ? WHERE user_id = ? AND kind = ? AND other_id = ?",
        [(version, barrier.active, *end) for end in ends],
    )


async def load(db: Database, user_id: str) -> tuple[int, Barriers]:
    rows = await db.rows(
        "SELECT kind, other_id, active, WRITETIME(active) FROM barriers WHERE user_id = ?", user_id
    )
    blocked = frozenset(other for kind, other, active, _ in rows if active and kind != "mute")
    muted = frozenset(other for kind, other, active, _ in rows if active and kind == "mute")
    return sum(row[-1] + row[-2] for row in rows), Barriers(user_id, blocked, muted)


def barrier_records(db: Database, redis: Cluster) -> Records[str, Barriers]:
    return Records(db, redis, Barriers, "barriers:{}".format, load)
