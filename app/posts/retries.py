"""Retries under one idempotency key settle on one post, with no transaction."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from app.clock import HOUR
from app.events.model import Post
from app.ids import time_of
from app.posts import table
from app.posts.table import Stored
from app.stores.cassandra import Database, Write
from app.tasks import each

KEY_LIFE = 24 * HOUR


class Claim(NamedTuple):
    post_id: int
    digest: bytes


async def claims(db: Database, author_id: str, key: str | None) -> list[Claim]:
    """Oldest first."""
    if not key:
        return []
    rows = await db.rows(
        "SELECT post_id, digest FROM claims WHERE author_id = ? AND idempotency_key = ?", author_id, key
    )
    return [Claim(*row) for row in rows]


def claiming(post: Post, version: int) -> list[Write]:
    cql = "INSERT INTO claims (author_id, idempotency_key, post_id, digest) VALUES (?, ?, ?, ?) USING TIMESTAMP ?"
    key = post.idempotency_key
    return [(cql, (post.author_id, key, post.post_id, post.digest, version))] if key else []


async def family(db: Database, post_id: int, author_id: str, key: str | None) -> list[int]:
    """A post, and every other under its key. Oldest first."""
    return sorted({post_id, *(claim.post_id for claim in await claims(db, author_id, key))})


async def settle(db: Database, post_id: int, author_id: str, key: str | None, version: int) -> Stored | None:
    """Of twins, the lowest id stays and the others become its aliases; if one is deleted, all are.

    Every writer of a post calls this after its own write, so of two that race at least one sees both.
    Returns the post if there was nothing to settle, which spares the caller reading it again.
    """
    found = await each(await family(db, post_id, author_id, key), lambda member: table.get(db, member))
    if len(found) == 1 and found[0] and not found[0].deleted:
        return found[0]
    for twins in _twins(filter(None, found)):
        first, deleted = twins[0], any(twin.deleted for twin in twins)
        for earlier, twin in pairwise(twins):
            if not twin.alias_of:
                await table.make_alias(db, twin.post.post_id, earlier.post.post_id, version)
            # An edit that was made before the twins met.
            if twin.edited and twin.edited > (first.edited or 0) and not deleted:
                await table.edit(db, first.post.post_id, twin.post.content, twin.edited)
        for twin in twins if deleted else twins[1:]:
            if deleted and not twin.deleted:
                await table.delete(db, twin.post.post_id, version)
            await table.withdraw(db, twin._replace(deleted=deleted), version)
    return None


def _twins(posts: Iterable[Stored]) -> list[list[Stored]]:
    """Groups of one body under one key, within the key's life."""
    groups: list[list[Stored]] = []
    for stored in posts:
        for group in groups:
            first = group[0].post
            age = time_of(stored.post.post_id) - time_of(first.post_id)
            if first.digest == stored.post.digest and age < KEY_LIFE:
                group.append(stored)
                break
        else:
            groups.append([stored])
    return groups
