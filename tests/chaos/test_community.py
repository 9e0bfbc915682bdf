from collections import Counter

import pytest

from chaos.community import ACCOUNTS, Community


def generate(seed):
    return Community.generate(seed, [f"user-{number}" for number in range(ACCOUNTS)])


def test_the_seed_decides_the_graph():
    assert generate(1) == generate(1) != generate(2)


@pytest.mark.parametrize("seed", range(5))
def test_it_has_celebrities_ordinary_authors_and_friends(seed):
    community = generate(seed)
    followers = Counter(followee for _, followee in community.edges)
    assert all(followers[star] > 20 for star in community.celebrities)
    assert sum(count < 20 for count in followers.values()) == ACCOUNTS - 2
    assert any(edge[::-1] in community.edges for edge in community.edges)


@pytest.mark.parametrize("seed", range(5))
def test_nobody_follows_themselves(seed):
    community = generate(seed)
    assert all(follower != followee for follower, followee in community.edges + community.contested)
