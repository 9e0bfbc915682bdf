"""Joins items from their cached parts."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TypeVar

from msgspec import Raw

from app.errors import Unavailable
from app.ids import time_of
from app.media.library import Library
from app.posts.records import PostRecord, media_json
from app.posts.visibility import Reader, Sight
from app.reactions.table import Period, Reactions, period_of, periods_of

T = TypeVar("T")

_ITEM = (
    b'%b,"quoted":%b,"metrics":{"likes":%d,"reposts":%d,"comments":%d},"liked":%b,"reposted":%b,"repost":%b}'
)
_REPOST = b'{"repost_id":"%d","created_at":%d,"user":%b}'
_BOOLEAN = b"false", b"true"


async def render(reader: Reader, library: Library, sights: Sequence[Sight]) -> list[Raw]:
    """In order, up to the first of which a part cannot be read now."""
    me, ids = reader.user_id, [sight.post_id for sight in sights]
    own = await reader.shelf.reactions.get(reader.view, periods := periods_of(me, ids))
    touched = {
        id_ for mine in own.values() if mine and mine.touched for id_ in mine.touched.intersection(ids)
    }
    # A plain item is the same for every reader who has had no hand in it.
    plain: dict[int, Raw] = reader.view.memory[Raw] if reader.hot_for and len(own) == len(periods) else {}
    items = {
        entry_id: plain[entry_id]
        for _, _, entry_id, bearer in sights
        if entry_id in plain and bearer != me and entry_id not in touched
    }
    if len(items) == len(sights):
        return list(items.values())
    rest = [sight for sight in sights if sight.entry_id not in items]
    joined = await _join(reader, library, rest, own, touched)
    for (post_id, post, entry_id, _), item in zip(rest, joined, strict=False):
        items[entry_id] = item
        if entry_id == post_id and post_id not in touched and not post.links.quote_of:
            plain[entry_id] = item
    return [items[sight.entry_id] for sight in takewhile(lambda sight: sight.entry_id in items, sights)]


async def _join(
    reader: Reader,
    library: Library,
    sights: Sequence[Sight],
    own: Mapping[Period, Reactions | None],
    touched: Collection[int],
) -> list[Raw]:
    shelf, view, me = reader.shelf, reader.view, reader.user_id
    quotes = {quote for sight in sights if (quote := sight.post.links.quote_of)}
    quoted = await reader.resolved(quotes) if quotes else {}
    users = {
        user for sight in (*sights, *quoted.values()) if sight for user in (sight.post.owner, sight.bearer)
    }
    profiles = await shelf.profiles.get(view, users, reader.hot_for)
    ids = {sight.post_id for sight in sights}
    counts = await shelf.metrics.records.get(view, ids.difference(touched), reader.hot_for)
    if touched:
        counts |= await shelf.metrics.records.get(view, touched)

    def opening(post: PostRecord) -> bytes:
        media = post.media or media_json(library, post.links.media, public=False)
        return b'%b,"author":%b,"media_attachments":%b' % (
            post.body,
            _had(profiles.get(post.owner)).json,
            media,
        )

    def item(sight: Sight) -> Raw:
        post_id, quote = sight.post_id, sight.post.links.quote_of
        if quote and quote not in quoted:
            raise Unavailable
        inner = opening(seen.post) + b"}" if quote and (seen := quoted[quote]) else b"null"
        repost = b"null"
        if sight.entry_id != post_id:
            repost = _REPOST % (
                sight.entry_id,
                time_of(sight.entry_id),
                _had(profiles.get(sight.bearer)).json,
            )
        totals, mine = _had(counts.get(post_id)).totals, _had(own.get(period_of(me, post_id)))
        metrics = totals.get("like", 0), totals.get("repost", 0), totals.get("reply", 0)
        flags = _BOOLEAN[post_id in mine.like], _BOOLEAN[post_id in mine.repost]
        return Raw(_ITEM % (opening(sight.post), inner, *metrics, *flags, repost))

    items = []
    with suppress(Unavailable):
        for sight in sights:
            items.append(item(sight))
    return items


def _had(part: T | None) -> T:
    if part is None:
        raise Unavailable
    return part
