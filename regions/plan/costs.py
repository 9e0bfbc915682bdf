"""Every unit cost behind `everfeed plan`. docs/capacity.md says where each comes from."""

KB, MB, GB = 10**3, 10**6, 10**9
GIB = 2**30

# Measured by `everfeed bench`.
PAGES_PER_CPU_SECOND = 550  # Of pages that share no post, as in a large community.
POSTS_PER_CPU_SECOND = 165
DELIVERIES_PER_WORKER_SECOND = 80_000  # With all else that a post costs a worker.
FOLLOWERS_MEASURED = 300
DELIVERIES_PER_SHARD_SECOND = 220_000
BYTES_PER_TIMELINE_ENTRY = 7.6 * KB / 800

# Assumed.
POSTS_PER_PAGE = 20
BYTES_PER_POST = 1 * KB  # As a row, an event, a cached body or an item of a page.
BYTES_PER_STORED_EDGE = 200  # Two rows, with their timestamps.
BYTES_PER_CACHED_EDGE = 20
DAYS_OF_POSTS_CACHED = 2
WEEKLY_PER_DAILY_USER = 1.5  # A timeline stays cached for a week after it is read.
PAGES_PER_SHARD_SECOND = 10_000

# Taken to be the vendors' figures.
CACHE_NODES = {
    "cache.r7g.large": 13.07 * GIB,
    "cache.r7g.xlarge": 26.32 * GIB,
    "cache.r7g.2xlarge": 52.82 * GIB,
    "cache.r7g.4xlarge": 105.81 * GIB,
    "cache.r7g.8xlarge": 209.55 * GIB,
    "cache.r7g.16xlarge": 419.09 * GIB,
}
CACHE_USABLE = 0.75  # ElastiCache reserves the rest.
BYTES_PER_CKU_SECOND = 50 * MB

# Chosen.
BUSY = 0.7  # The most of anything that is used at the peak, with a region lost.
GROWTH = 2  # How far tasks can scale past the plan.
FEW_SHARDS = 32  # Past this many, larger nodes are preferred.
