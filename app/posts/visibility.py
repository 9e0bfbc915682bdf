"""The one place that decides what a reader may see."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from app.cache.shelf import Shelf
from app.cache.view import View
from app.errors import Unavailable
from app.graph.barriers import Barriers
from app.posts.records import PostRecord, Stage
from app.reactions.table import period_of


class Sight(NamedTuple):
    """A post that the reader may see, and the entry that brought it: its own id, or a repost's."""

    post_id: int
    post: PostRecord
    entry_id: int
    bearer: str  # Its author, or who reposted it.


@dataclass(slots=True)
class Reader:
    shelf: Shelf
    view: View
    user_id: str
    blocked: frozenset[str]
    hidden: frozenset[str]  # Accounts of which the reader sees nothing here.
    hot_for: str | None  # See `Records.get`.
    early: set[int] = field(default_factory=set)  # Reposts hidden since their post may be on its way.

    async def judge(self, ids: Collection[int]) -> dict[int, Sight | None]:
        """None for what is hidden, gone or not here yet. No entry if that cannot be established now."""
        if not self.hot_for:
            return await self._judge(ids)
        # Most posts are hidden from no one but those who hide their author.
        plain: dict[int, Sight] = self.view.memory[Sight]
        me, hidden = self.user_id, self.hidden
        verdicts: dict[int, Sight | None] = {
            id_: None if sight.bearer in hidden else sight
            for id_ in ids
            if (sight := plain.get(id_)) and sight.bearer != me
        }
        if len(verdicts) < len(ids):
            verdicts |= (rest := await self._judge([id_ for id_ in ids if id_ not in verdicts]))
            for id_, sight in rest.items():
                if sight and sight.post_id == id_ and sight.post.live and not sight.post.guards:
                    plain[id_] = sight
        return verdicts

    async def _judge(self, ids: Collection[int]) -> dict[int, Sight | None]:
        entries = await self.shelf.posts.get(self.view, ids, self.hot_for)
        verdicts: dict[int, Sight | None] = dict.fromkeys(entries)
        shown = {id_: post for id_, post in entries.items() if post and self._stands(post)}
        guards = {guard for post in shown.values() if post.owner != self.user_id for guard in post.guards}
        friends = await self._friendships(guards - {self.user_id}) | {self.user_id: True} if guards else {}
        reposts = {}
        for post_id, post in shown.items():
            if post.links.repost_of:
                reposts[post_id] = post.links.repost_of, post.owner
            elif not post.guards or post.owner == self.user_id or all(map(friends.get, post.guards)):
                verdicts[post_id] = Sight(post_id, post, post_id, post.owner)
            elif False not in map(friends.get, post.guards):
                del verdicts[post_id]
        if reposts:
            await self._judge_reposts(reposts, verdicts)
        return verdicts

    async def resolved(self, ids: Collection[int]) -> dict[int, Sight | None]:
        """Like `judge`, but an alias stands for the post on which its retries settled."""
        posts = await self.shelf.posts.get(self.view, ids, self.hot_for)
        aliases = {id_: post.alias_of for id_, post in posts.items() if post and post.alias_of}
        verdicts = await self.judge(posts.keys() - aliases.keys())
        if aliases:
            settled = await self.resolved(set(aliases.values()))
            verdicts |= {id_: settled[target] for id_, target in aliases.items() if target in settled}
        return verdicts

    def _stands(self, post: PostRecord) -> bool:
        """An alias stays until its twin is sure to be in the timeline, or a reader could see neither."""
        if post.stage is Stage.DELETED or post.owner in self.hidden:
            return False
        return not (post.alias_of and self.view.covers(post.alias_of))

    async def _judge_reposts(
        self, reposts: dict[int, tuple[int, str]], verdicts: dict[int, Sight | None]
    ) -> None:
        periods = {entry: period_of(user_id, post_id) for entry, (post_id, user_id) in reposts.items()}
        reactions = await self.shelf.reactions.get(self.view, set(periods.values()), self.hot_for)
        originals = await self.resolved({post_id for post_id, _ in reposts.values()})
        for entry, (post_id, user_id) in reposts.items():
            if not (theirs := reactions.get(periods[entry])) or post_id not in originals:
                del verdicts[entry]
            elif theirs.repost.get(post_id) == entry and (original := originals[post_id]):
                verdicts[entry] = Sight(original.post_id, original.post, entry, user_id)
            elif not originals[post_id] and not self.view.covers(post_id):
                self.early.add(entry)

    async def _friendships(self, others: Collection[str]) -> dict[str, bool]:
        """Whether each follows the reader and is followed back. No entry if that cannot be established now."""
        me = self.user_id
        edges = await self.shelf.edges.get(
            self.view, [pair for other in others for pair in ((me, other), (other, me))]
        )
        return {
            other: there.edge.active and back.edge.active and other not in self.blocked
            for other in others
            if (there := edges.get((me, other))) and (back := edges.get((other, me)))
        }


async def open_reader(shelf: Shelf, view: View, user_id: str, mutes: bool, hot: bool) -> Reader:
    """Mutes hide what comes unasked, and blocks hide everything."""
    barriers: Barriers | None = await shelf.barriers.one(view, user_id)
    if not barriers:
        raise Unavailable("the reader's blocks cannot be established now")
    hidden = barriers.blocked | barriers.muted if mutes else barriers.blocked
    return Reader(shelf, view, user_id, barriers.blocked, hidden, user_id if hot else None)
