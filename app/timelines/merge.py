"""Walks several timelines as one, newest first."""

from bisect import bisect_left, bisect_right

from app.timelines.sources import Source


async def next_ids(sources: list[Source], top: int, bottom: int, count: int) -> tuple[list[int], int]:
    """Up to `count` ids from `top` down, with no gap, and the top from which to go on.

    There may be none before `bottom`, in a run of deleted posts. A source that has run out is replaced in the
    list by its continuation.
    """
    for place, source in enumerate(sources):
        if source.timeline.floor > top:
            sources[place] = source._replace(timeline=await source.load(2 * count, top, bottom))
    lowest = floor = max(bottom, *[source.timeline.floor for source in sources])
    found: set[int] = set()
    for source in sources:
        if (ids := source.timeline.ids) and ids[-1] >= lowest:
            end = bisect_right(ids, top)
            found.update(taken := ids[max(end - count, bisect_left(ids, lowest)) : end])
            if len(taken) == count:
                lowest = taken[0]
    newest = sorted(found, reverse=True)[:count]
    return newest, (newest[-1] if len(newest) == count else floor) - 1
