"""A small seeded social graph, skewed as real ones are."""

from dataclasses import dataclass
from random import Random
from typing import Self

Pair = tuple[str, str]
"""A follower and a followee."""

ACCOUNTS = 28
FANS = 22
"""Followers of a celebrity at least: over the 20 from which the suite's regions pull an author."""


@dataclass(frozen=True)
class Community:
    accounts: list[str]
    """The most popular first."""
    celebrities: list[str]
    avid_readers: list[str]
    """They follow everyone, so their timelines soon outgrow the cache."""
    edges: list[Pair]
    contested: list[Pair]
    """The few edges that clients fight over. Two are each other's reverse, to make and break a friendship."""

    @classmethod
    def generate(cls, seed: int, accounts: list[str]) -> Self:
        """The same seed gives the same graph whatever the accounts are called."""
        random = Random(seed)
        celebrities, avid_readers = accounts[:2], accounts[-2:]
        edges = [(fan, star) for star in celebrities for fan in random.sample(accounts[2:], FANS)]
        edges += [(reader, author) for reader in avid_readers for author in accounts]
        for account in accounts:
            friend, other = random.choices(accounts[2:], _popularity(len(accounts) - 2), k=2)
            edges += [(account, friend), (friend, account), (account, other)]
        edges += [(star, fan) for fan, star in edges[: 2 * FANS : 5]]
        one, two, three = random.sample(accounts[2:6], 3)
        contested = [(one, two), (three, celebrities[0]), (avid_readers[0], three), (two, one)]
        distinct = [pair for pair in dict.fromkeys(edges + contested) if pair[0] != pair[1]]
        return cls(accounts, celebrities, avid_readers, distinct, contested)

    def author(self, random: Random) -> str:
        return random.choices(self.accounts, _popularity(len(self.accounts)))[0]

    def reader(self, random: Random) -> str:
        """Half of the reads go to where mistakes would show: long timelines and contested edges."""
        watched = self.avid_readers + [follower for follower, _ in self.contested]
        return random.choice(random.choice([self.accounts, watched]))


def _popularity(count: int) -> list[float]:
    return [1 / (rank + 4) for rank in range(count)]
