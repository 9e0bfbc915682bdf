"""`everfeed affinity`: the offline job behind ranking."""

from regions.arguments import TopologyFile


def affinity(*, topology: TopologyFile = None, region: str | None = None) -> None:
    """Work out how much each reader cares for each author, from likes, reposts and replies.

    Schedule it in one region, daily for instance. The result replicates to the others.

    Example: `everfeed affinity --region west`

    Parameters
    ----------
    region
        The region to run in. By default the first.
    """
    # Imported late to keep --help quick.
    import asyncio
    from functools import partial

    from app.errors import Failure
    from app.membership import State
    from app.ranking.job import compute_affinity
    from app.region import open_region
    from regions.current import current_settings

    settings = current_settings(topology, region)

    async def run() -> int:
        async with open_region(settings) as opened:
            await opened.reach_cassandra()
            if opened.membership.own not in (State.SERVING, State.EVACUATED):
                raise Failure(f"{settings.region} is being restored: run this in another region")
            return await compute_affinity(opened, partial(print, flush=True))

    print(f"Wrote the affinities of {asyncio.run(run()):,} readers.")
