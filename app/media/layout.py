"""What may be uploaded, and where it lies in a bucket. The CDN, the lifecycle and IAM go by these prefixes."""

UPLOADS = "uploads/"  # All that a form can write. Never served.
IMPORTS = "imports/"  # Where operators put files for `everfeed import`. Never served.
PUBLIC = "public/"
FRIENDS = "friends/"  # Served only to a signed URL.

SCRATCH = (UPLOADS, IMPORTS)
SCRATCH_DAYS = 2  # Longer than an upload can be attached.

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


def attached_key(region: str, name: str, public: bool, folder_id: int) -> str:
    """Each post has a copy of its own, so that no other post's visibility or deletion touches it."""
    return f"{PUBLIC if public else FRIENDS}{region}/{folder_id}/{name}"


def region_of(attached: str) -> str:
    return attached.split("/")[1]


def upload_key_of(attached: str) -> str:
    return upload_key(region_of(attached), attached.rpartition("/")[2])
