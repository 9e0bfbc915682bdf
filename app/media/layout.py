"""What may be uploaded, and where it lies in a bucket. The CDN, the lifecycle and IAM go by these prefixes."""

UPLOADS = "uploads/"  # All that a form can write. Never served.
REMOVED = "removed/"  # Empty marks, which stop a late retry of a deleted post from attaching again.
IMPORTS = "imports/"  # Where operators put files for `everfeed import`. Never served.
PUBLIC = "public/"
FRIENDS = "friends/"  # Served only to a signed URL.

SCRATCH = (UPLOADS, REMOVED, IMPORTS)
SCRATCH_DAYS = 2  # Longer than an upload can be attached, and than a post can be retried.

# Nothing that a browser would run: no SVG, no HTML.
EXTENSIONS = {
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/avif": "avif",
    "image/heic": "heic",
    "video/mp4": "mp4",
    "video/webm": "webm",
    "video/quicktime": "mov",
}


def upload_key(region: str, name: str) -> str:
    return f"{UPLOADS}{region}/{name}"


def attached_key(region: str, name: str, public: bool, post_id: int) -> str:
    """Each post has a copy of its own, so that no other post's visibility or deletion touches it."""
    return f"{PUBLIC if public else FRIENDS}{region}/{post_id}/{name}"


def upload_key_of(attached: str) -> str:
    _, region, _, name = attached.split("/")
    return upload_key(region, name)


def removed_key_of(attached: str) -> str:
    return REMOVED + attached
