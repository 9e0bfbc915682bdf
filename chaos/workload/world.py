"""What the clients of one run share, and the dice of each."""

import asyncio
import re
import secrets
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

from chaos.community import Community
from chaos.history import ROUTER, Operation, Phase, Post
from chaos.workload.belongings import Bookmark, Draft, Picture, Scroll
from chaos.workload.client import Client
from chaos.workload.transport import Caller, Transport

_MENTIONABLE = re.compile(r"[\w.|-]*\w", re.ASCII)


@dataclass
class World:
    transport: Transport
    regions: tuple[str, ...]
    community: Community
    operations: list[Operation]
    phase: Phase = "setup"
    bookmarks: dict[str, Bookmark] = field(default_factory=dict)
    recent_posts: deque[Post] = field(default_factory=lambda: deque(maxlen=100))
    topics: deque[Post] = field(default_factory=lambda: deque(maxlen=8))
    """Public posts that were sent once, and so have one id. Only these are reacted to, answered or edited."""
    pictures: list[Picture] = field(default_factory=list)
    tag: str = field(default_factory=lambda: f"chaos{secrets.token_hex(4)}")
    visits: Iterator[int] = field(default_factory=count)
    scrolls: Iterator[int] = field(default_factory=count)
    stopping: asyncio.Event = field(default_factory=asyncio.Event)

    def client(self, user: str, target: str, number: int = 0) -> Client:
        home = self.regions[self.community.accounts.index(user) % len(self.regions)]
        return Client(self.transport, self.operations, Caller(user, target, home, self.phase, number))

    def unrecorded(self, user: str, target: str) -> Client:
        return replace(self.client(user, target), operations=[])

    def visit(self, random: Random) -> "Visit":
        return Visit(self, next(self.visits), Random(random.random()))

    def scroll(
        self,
        author: str | None = None,
        since: Bookmark | None = None,
        tag: str | None = None,
        ranked: bool = False,
        replies_to: int | None = None,
    ) -> Scroll:
        return Scroll(next(self.scrolls), author, since, tag, ranked, replies_to)


@dataclass(frozen=True)
class Visit:
    """One action's turn in the world. Its choices depend on the seed, and on no other action's."""

    world: World
    number: int
    random: Random

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def anywhere(self, user: str) -> Client:
        """Through the router or straight to a region, with even odds."""
        return self.at(user, ROUTER if self.chance(0.5) else self.random.choice(self.world.regions))

    def directly(self, user: str) -> Client:
        """Never through the router, which may repeat a request."""
        return self.at(user, self.random.choice(self.world.regions))

    def at(self, user: str, target: str) -> Client:
        return self.world.client(user, target, self.number)

    def everywhere(self, user: str) -> list[Client]:
        """One client per region, in random order."""
        regions = self.world.regions
        return [self.at(user, region) for region in self.random.sample(regions, len(regions))]

    def draft(self) -> Draft:
        content = f"post {self.number}" + (f" #{self.world.tag}" if self.chance(0.25) else "")
        if self.chance(0.12) and _MENTIONABLE.fullmatch(account := self.world.community.author(self.random)):
            content += f" @{account}"
        return Draft(f"key-{self.number}", content, "FRIENDS" if self.chance(0.2) else "PUBLIC")

    def recent_post(self) -> Post:
        """An acknowledged post, more often a new one. Set-up leaves some."""
        posts = self.world.recent_posts
        return posts[-1 - int(len(posts) * self.random.random() ** 2)]

    async def post(self, client: Client, draft: Draft) -> Post:
        attempt = await client.post(draft)
        if attempt.outcome == "ok":
            self.world.recent_posts.append(attempt)
        return attempt

    async def pause(self, seconds: float) -> bool:
        """Wait as a person would. False if the run stopped first."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.world.stopping.wait(), seconds)
        return not self.world.stopping.is_set()
