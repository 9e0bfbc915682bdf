"""The life of an upload: a form, a copy for each post that attaches it, a URL, and its removal."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from app.clock import HOUR, now_ms
from app.errors import Failure, TooLarge, Unavailable, WrongCall
from app.events.model import Attachment
from app.media import layout, removal
from app.media.tickets import Ticket, Tickets
from app.media.urls import WINDOW, Signer
from app.settings import Media, Settings
from app.stores.objects import Distribution, Objects
from app.tasks import each

FORM_SECONDS = 600  # A form dies with the role session that signed it, which has at least this long.
UPLOAD_LIFE = 24 * HOUR


@dataclass
class Form:
    url: str
    fields: dict[str, str]


@dataclass
class Upload:
    media_id: str
    upload: Form
    expires_at: int
    max_bytes: int


class Library:
    """Making one does no I/O."""

    def __init__(self, settings: Settings) -> None:
        self._region, self._feed, self._media = settings.region, settings.feed, settings.media
        self._tickets = Tickets(settings.cursor_key.get_secret_value())
        if media := settings.media:
            self._buckets = {name: Objects(name, media.buckets[name]) for name in settings.origins.values()}
            self._cdn = Distribution(media.distribution_id) if media.distribution_id else None
            self._signer = Signer(media)

    async def begin(
        self, owner_id: str, content_type: str, size: int | None, width: int | None, height: int | None
    ) -> Upload:
        """A form for one file of this type, and of this size if one is given."""
        self._required(WrongCall)
        if content_type not in layout.EXTENSIONS:
            raise WrongCall(f"content_type: must be one of {', '.join(layout.EXTENSIONS)}")
        ticket = Ticket(secrets.token_bytes(16), self._region, content_type, now_ms(), width, height)
        limit = self._feed.max_image_bytes if ticket.media_type == "IMAGE" else self._feed.max_video_bytes
        if size and size > limit:
            raise TooLarge(f"size: {content_type} may be at most {limit} bytes")
        key, sizes = layout.upload_key(ticket.region, ticket.name), range(size or 1, (size or limit) + 1)
        form = Form(*await self._buckets[self._region].form(key, content_type, sizes, FORM_SECONDS))
        expires_at = (ticket.issued_at // 1_000 + FORM_SECONDS) * 1_000
        return Upload(self._tickets.close(ticket, owner_id), form, expires_at, sizes[-1])

    async def attach(
        self, author_id: str, media_ids: Sequence[str], public: bool, folder_id: int
    ) -> tuple[Attachment, ...]:
        """Copies the author's finished uploads to where no form can write.

        `folder_id` must be new at each call, so that no copy is ever overwritten or brought back.
        """
        self._required(WrongCall)
        if len(set(media_ids)) < len(media_ids):
            raise WrongCall("media_attachments: one upload is named twice")
        tickets = {media_id: self._tickets.open(media_id, author_id) for media_id in media_ids}
        if any(now_ms() - ticket.issued_at > UPLOAD_LIFE for ticket in tickets.values()):
            raise WrongCall(f"media_id: an upload must be attached within {UPLOAD_LIFE // HOUR} hours")

        async def attached(media_id: str) -> Attachment:
            ticket = tickets[media_id]
            key = layout.attached_key(ticket.region, ticket.name, public, folder_id)
            await self._place(ticket, key, public)
            return Attachment(media_id, ticket.media_type, key, ticket.width, ticket.height)

        return tuple(await each(media_ids, attached))

    def url(self, attachment: Attachment, public: bool) -> str:
        """A public URL never changes. Any other is signed, and expires within the hour."""
        url = f"{self._required(Unavailable).cdn_url}/{attachment.key}"
        return url if public else self._signer.signed(url, now_ms())

    async def remove(self, attachments: Sequence[Attachment]) -> None:
        """Once it returns, they and their uploads are gone everywhere. Repeat it while `Unavailable`."""
        self._required(Unavailable)
        await removal.remove(self._buckets, self._cdn, [attachment.key for attachment in attachments])

    async def _place(self, ticket: Ticket, key: str, public: bool) -> None:
        """In the bucket that took the upload, where the CDN looks first, or else in any with a replica."""
        source, outage = layout.upload_key_of(key), None
        caching = "public, max-age=3600, s-maxage=604800" if public else f"private, max-age={WINDOW}"
        for region in sorted(self._buckets, key=lambda name: name != ticket.region):
            try:
                if await self._buckets[region].has(source):
                    await self._buckets[region].copy(source, key, ticket.content_type, caching)
                    return
            except Unavailable as error:
                if region == ticket.region:  # Only that one can say that there is no upload.
                    outage = error
        if outage:
            raise outage
        raise WrongCall("media_id: its upload has not finished, or was removed with a deleted post")

    def _required(self, error: type[Failure]) -> Media:
        if not self._media:
            raise error("this deployment has no media storage: EVERFEED_MEDIA is not set")
        return self._media
