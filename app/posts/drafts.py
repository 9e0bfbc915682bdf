"""A post as clients send it."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from app.events.model import Visibility
from app.ids import LAST_ID
from app.posts import content as rules


def _check_id(digits: str) -> str:
    if int(digits) > LAST_ID:
        raise ValueError("an id is below 2^63")
    return digits


GivenId = Annotated[str, Field(pattern=r"^[0-9]{1,19}$"), AfterValidator(_check_id)]


class Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)  # A misspelt `visibility` must not publish to all.


class Edit(Sent):
    content: Annotated[str, AfterValidator(rules.check_content)] = Field(
        description=f"At most {rules.MAX_GRAPHEMES} grapheme clusters and {rules.MAX_CONTENT_BYTES} bytes.",
        examples=["Hello from the east"],
    )


class Upload(Sent):
    media_id: str = Field(max_length=1_024)


class NewPost(Edit):
    visibility: Visibility = Field("PUBLIC", description="`FRIENDS` is for mutual followers.")
    reply_to: GivenId | None = Field(None, description="A reply is seen only by those who may see this post.")
    quote_of: GivenId | None = None
    media_attachments: list[Upload] = Field([], max_length=4)
    metadata: Annotated[dict[str, Any], AfterValidator(rules.check_metadata)] = Field(
        {},
        description=f"Yours, returned with the post: at most {rules.MAX_METADATA_BYTES} bytes,"
        f" nested at most {rules.MAX_METADATA_DEPTH} deep.",
    )

    @property
    def digest(self) -> bytes:
        """Stored. It leaves out defaults, so that a retry still matches after a release has added a field."""
        return rules.digest_of(self.model_dump(exclude_defaults=True))
