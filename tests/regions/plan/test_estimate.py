import pytest

from regions.cloud import Size
from regions.plan import costs
from regions.plan.estimate import Demand, estimate
from regions.topology import Topology

LARGE = Demand(users=300e6, posts=100e6, reads=5, followers=300, peak=3)


def regions(*shares):
    return Topology(
        regions={
            f"r{id_}": {"id": id_, "aws": "us-east-1", "share": share} for id_, share in enumerate(shares)
        }
    )


def test_a_large_network_s_peak():
    plan = estimate(LARGE, regions(1, 1))
    assert (round(plan.load.posts, -2), round(plan.load.reads, -3)) == (3_500, 52_000)
    assert plan.deliveries_per_second == pytest.approx(1_041_667)
    assert plan.post_bytes_per_year == 36.5e12


@pytest.mark.parametrize(
    ("shares", "inherited"),
    [((1,), [1]), ((1, 1), [1, 1]), ((1, 1, 1), [2 / 3] * 3), ((6, 3, 1), [0.9, 0.9, 0.7])],
)
def test_a_region_is_sized_for_its_users_and_its_largest_peer_s(shares, inherited):
    plan = estimate(LARGE, regions(*shares))
    assert [region.inherited.reads / plan.load.reads for region in plan.regions.values()] == pytest.approx(
        inherited
    )
    assert sum(region.usual.reads for region in plan.regions.values()) == pytest.approx(plan.load.reads)


def test_the_sizes_carry_the_load_with_room_to_spare():
    plan = estimate(LARGE, regions(1, 1))
    region = plan.regions["r0"]
    # 52,083 / 550 cores for reads and 3,472 / 165 for posts make 115.7, which is 70% of 165.3.
    assert region.size.api_tasks == 166
    held = region.size.cache_shards * costs.CACHE_NODES[region.size.cache_node] * costs.CACHE_USABLE
    assert 0.65 < region.cache_bytes / held <= 0.7
    assert plan.partitions >= 2 * region.size.worker_tasks


def test_more_regions_share_the_reads_but_not_the_deliveries():
    two, three = (estimate(LARGE, regions(*shares)).regions["r0"].size for shares in ((1, 1), (1, 1, 1)))
    assert three.api_tasks < two.api_tasks
    assert three.worker_tasks == two.worker_tasks


def test_a_small_community_gets_the_default_size():
    plan = estimate(Demand(users=1_000, posts=0, reads=5, followers=0, peak=3), regions(1, 1))
    assert (plan.regions["r0"].size, plan.partitions) == (Size(), 4)
