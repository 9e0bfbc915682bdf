"""The timelines from which a page is merged."""

from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import NamedTuple

from app.cache.view import View
from app.tasks import each
from app.timelines import listings, lists
from app.timelines.rebuild import Rebuilder
from app.timelines.timeline import Timeline, fold, is_built


class Source(NamedTuple):
    key: str
    timeline: Timeline
    load: Callable[[int, int, int], Awaitable[Timeline]]  # From Cassandra: a count, a top and a bottom.


async def home(view: View, rebuilder: Rebuilder, user_id: str) -> list[Source]:
    """The reader's own timeline first, and then the walls of the authors who are pulled."""
    key = lists.home_key(user_id)
    (elements,) = await lists.read(view.layout, [key])
    timeline = await _timeline(view, rebuilder, key, elements, partial(rebuilder.home, user_id))
    own = Source(key, timeline, partial(rebuilder.home, user_id, without=timeline.pulled))
    pulled = list(map(listings.of_author, timeline.pulled - timeline.unfollowed))
    return [own, *await walls(view, rebuilder, pulled, hot=True)]


async def walls(view: View, rebuilder: Rebuilder, names: Collection[str], hot: bool) -> list[Source]:
    """The timelines of those listings. If `hot`, they may be as old as the view."""
    known: dict[str, Source] = view.memory[Source]
    keys = list(map(lists.wall_key, names))
    found = list(filter(None, map(known.get, keys))) if hot else []
    if len(found) == len(keys):
        return found
    cold = {key: name for key, name in zip(keys, names, strict=True) if not hot or key not in known}

    async def open_wall(read: tuple[str, list[bytes] | None]) -> Source:
        key, elements = read
        load = partial(rebuilder.wall, cold[key])
        known[key] = source = Source(key, await _timeline(view, rebuilder, key, elements, load), load)
        return source

    return found + await each(zip(cold, await lists.read(view.layout, list(cold)), strict=True), open_wall)


async def _timeline(
    view: View,
    rebuilder: Rebuilder,
    key: str,
    elements: list[bytes] | None,
    load: Callable[[int], Awaitable[Timeline]],
) -> Timeline:
    if not elements:
        return Timeline()  # Its shard is down: the merge will read just what the page needs.
    head, *pushed = elements
    return fold(head if is_built(head) else await rebuilder.head(view.layout, key, head, load), pushed)
