"""Taking a deleted post's objects out of every bucket and the CDN."""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence

from app.errors import Unavailable
from app.media.layout import region_of, upload_key_of
from app.stores.objects import Distribution, Objects


async def remove(buckets: Mapping[str, Objects], cdn: Distribution | None, keys: Sequence[str]) -> None:
    """Does all that can be done now, and is `Unavailable` unless that was everything.

    A bucket gives an object up only once its copies have landed. So after one sweep of all the buckets
    nothing is on its way, and a second takes what landed during the first. The buckets that took the uploads
    go before both, so that a store that repeats its changes to a peer ends with the deletion.
    """
    doomed = [*keys, *map(upload_key_of, keys)]
    troubles: dict[str, Unavailable] = {}

    async def purge(region: str, key: str) -> None:
        try:
            await buckets[region].purge(key)
        except Unavailable as error:
            troubles[region] = error

    for sweep in (buckets.keys() & map(region_of, keys), buckets, buckets):
        answering = [region for region in sweep if region not in troubles]
        await asyncio.gather(*(purge(region, key) for region in answering for key in doomed))
    if cdn:
        # Alike in every region and at every retry, until another bucket is clear.
        progress = repr((sorted(keys), sorted(troubles)))
        await cdn.forget(sorted(keys), hashlib.sha256(progress.encode()).hexdigest())
    if troubles:
        raise Unavailable("; ".join(map(str, troubles.values())))
