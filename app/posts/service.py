"""Publishing, reading, editing and deleting a post."""

from msgspec import Raw, structs

from app.clock import now_ms, now_us
from app.errors import Conflict, Forbidden, NotFound, Unavailable, WrongCall
from app.events.model import Links, Post, PostCreated, PostDeleted, PostEdited, Ref
from app.ids import time_of
from app.posts import retries, table
from app.posts.content import canonical
from app.posts.drafts import NewPost
from app.posts.records import record_of
from app.posts.render import render
from app.posts.table import Stored
from app.posts.visibility import Reader, Sight, open_reader
from app.region import Region

_MOST_GUARDS = 20


async def publish(region: Region, author_id: str, new: NewPost, key: str | None) -> tuple[Raw, list[str]]:
    """A retry writes the first attempt's post again, which finishes that attempt wherever it stopped."""
    digest, reader = new.digest, await direct_reader(region, author_id)
    if first := await _first_attempt(region, author_id, key, digest):
        post = structs.replace(first, content=new.content, metadata=canonical(new.metadata))
        event_id = None
    else:
        links = await _links(region, reader, new)
        visibility = "FRIENDS" if links.guards else new.visibility
        media_ids = [medium.media_id for medium in new.media_attachments]
        if media_ids:  # Under an id of its own, since a post's id may be no older than its write.
            media = await region.library.attach(
                author_id, media_ids, visibility == "PUBLIC", region.writer.next_id()
            )
            links = structs.replace(links, media=media)
        event_id = region.writer.next_id()
        post = Post(event_id, author_id, new.content, visibility, digest, canonical(new.metadata), key, links)
    holding = await region.writer.write_here(PostCreated(post), table.version_of(post.post_id), event_id)
    record = record_of(Stored(post, None, False, None), region.library)
    return await _item(region, reader, Sight(post.post_id, record, post.post_id, author_id)), await holding


async def _first_attempt(region: Region, author_id: str, key: str | None, digest: bytes) -> Post | None:
    claims = [
        claim
        for claim in await retries.claims(region.db, author_id, key)
        if now_ms() - time_of(claim.post_id) < retries.KEY_LIFE
    ]
    same = [claim.post_id for claim in claims if claim.digest == digest]
    if claims and not same:
        raise Conflict("this idempotency key was used for a post with another body")
    # A claim can be replicated ahead of its post. Then this attempt becomes an alias.
    return stored.post if same and (stored := await table.get(region.db, same[0])) else None


async def _links(region: Region, reader: Reader, new: NewPost) -> Links:
    links = Links()
    if new.quote_of:
        links = Links(quote_of=(await find_shareable(reader, int(new.quote_of))).post_id)
    if new.reply_to:
        parent = await find(reader, int(new.reply_to))
        own = [reader.user_id] if parent.post.guards and new.visibility == "FRIENDS" else []
        if len(guards := tuple(dict.fromkeys([*parent.post.guards, *own]))) > _MOST_GUARDS:
            raise WrongCall(f"a thread can be narrowed to the friends of at most {_MOST_GUARDS} accounts")
        links = structs.replace(links, reply_to=Ref(parent.post_id, parent.post.owner), guards=guards)
    return links


async def read(region: Region, reader_id: str, post_id: int) -> Raw:
    reader = await direct_reader(region, reader_id)
    return await _item(region, reader, await find(reader, post_id))


async def edit(region: Region, user_id: str, post_id: int, content: str) -> tuple[Raw, list[str]]:
    stored = await _own(region, user_id, post_id)
    if stored.deleted:
        raise NotFound(f"there is no post {post_id}")
    post = stored.post
    version = max(now_us(), (stored.edited or table.version_of(post.post_id)) + 1)
    held_by = await region.writer.write(
        PostEdited(post.post_id, user_id, post.idempotency_key, content, post.links.reply_to), version
    )
    record = record_of(Stored(structs.replace(post, content=content), None, False, version), region.library)
    sight = Sight(post.post_id, record, post.post_id, user_id)
    return await _item(region, await direct_reader(region, user_id), sight), held_by


async def delete(region: Region, user_id: str, post_id: int) -> list[str]:
    post = (await _own(region, user_id, post_id)).post
    return await region.writer.write(PostDeleted(post.post_id, user_id, post.idempotency_key))


async def _own(region: Region, user_id: str, post_id: int) -> Stored:
    stored = await table.get(region.db, post_id)
    if not stored or stored.post.author_id != user_id or stored.post.links.repost_of:
        # What the caller may not see is not found.
        if (await find(await direct_reader(region, user_id), post_id)).post.owner != user_id:
            raise Forbidden("only its author may change a post")
        if not (stored := await table.get(region.db, post_id)):  # It has arrived since the first look.
            raise Unavailable("this post is still on its way to this region")
    while stored.alias_of and (earlier := await table.get(region.db, stored.alias_of)):
        stored = earlier
    return stored


async def direct_reader(region: Region, user_id: str) -> Reader:
    """For what is asked for by its id."""
    return await open_reader(region.shelf, region.lookout.view, user_id, mutes=False, hot=False)


async def find(reader: Reader, post_id: int) -> Sight:
    verdicts = await reader.resolved([post_id])
    if post_id not in verdicts:
        raise Unavailable("the right to see this post cannot be established now")
    if not (sight := verdicts[post_id]) or sight.entry_id != sight.post_id:
        raise NotFound(f"there is no post {post_id}")
    return sight


async def find_shareable(reader: Reader, post_id: int) -> Sight:
    if (sight := await find(reader, post_id)).post.guards:
        raise Forbidden("a FRIENDS post cannot be reposted or quoted")
    return sight


async def _item(region: Region, reader: Reader, sight: Sight) -> Raw:
    if not (items := await render(reader, region.library, [sight])):
        raise Unavailable("a part of this post is not cached, and this region's Cassandra does not answer")
    return items[0]
