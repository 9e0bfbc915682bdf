"""A page of a timeline."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from app.posts.items import Item
from app.posts.render import render
from app.ranking.window import Window
from app.region import Region
from app.timelines.cursors import Cursor, Seal, Token
from app.timelines.freshness import Freshness, freshness
from app.timelines.scroll import BestEffort, Scroll, Subject

Order = Literal["latest", "ranked"]


@dataclass
class Pagination:
    has_more: bool
    next_cursor: str | None
    refresh_token: Annotated[
        str, Field(description="For `since`. Keep the one from the last page that you read.")
    ]
    reset: Annotated[bool, Field(description="The cursor or token was not valid, so this is page one.")]


@dataclass
class Page:
    items: list[Item]
    order: Annotated[Order, Field(description="`latest` also when ranking was asked for and failed.")]
    pagination: Pagination
    freshness: Freshness


async def page(
    region: Region, subject: Subject, limit: int, cursor: str = "", since: str = "", order: Order = "latest"
) -> Page:
    seal = Seal(region.settings, subject.reader_id, subject.listing)
    opened = open_cursor(seal, cursor, since)
    start = opened or Cursor()
    scroll = Scroll(region, subject, start)
    window = Window(region, scroll, start.window)
    items: list[Any] = []
    async with BestEffort():
        await scroll.open()
        await window.choose(limit, ranked=order == "ranked")
        items = await render(scroll.reader, region.library, window.chosen[:limit])
    if window.chosen and not items:  # What was chosen before an outage can still be shown.
        async with BestEffort():
            items = await render(scroll.reader, region.library, window.chosen[:limit])
    shown = window.chosen[: len(items)]
    top, rest, ended = window.after(shown)
    token = start.vouched(scroll.through, (sight.entry_id for sight in shown))
    reposted = (sight.post_id for sight in scroll.sights if top < sight.entry_id != sight.post_id)
    next_cursor = (
        None if ended else seal.close(Cursor(top, start.since, token, start.remembered(reposted, top), rest))
    )
    return Page(
        items,
        "ranked" if window.ranked else "latest",
        Pagination(not ended, next_cursor, seal.close(token), reset=not opened),
        freshness(region, scroll.view, partial=not ended and len(items) < limit),
    )


def open_cursor(seal: Seal, cursor: str, since: str) -> Cursor | None:
    if cursor:
        return seal.open(Cursor, cursor)
    token = seal.open(Token, since) if since else Token()
    return Cursor(since=token) if token else None
