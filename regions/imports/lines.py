"""A file as numbered lines of text, read once, so that a pipe works too."""

import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from app.errors import Failure, WrongCall
from app.media.layout import IMPORTS
from app.settings import Settings
from app.stores.objects import s3_client

Line = tuple[int, str]

GZIP_MAGIC = b"\x1f\x8b"
HEAD_LINES = 1000
ATTEMPTS = 3  # At each request of a download: botocore's standard.


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of a UTF-8 file, gzipped or not, with their ends."""
    number = 0
    try:
        with path.open("rb") as file:
            data = gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MAGIC) else file
            with io.TextIOWrapper(data, encoding="utf-8-sig", newline="") as text:
                for number, line in enumerate(text, 1):
                    yield number, line
    except UnicodeDecodeError as error:
        number += 1 + error.object.count(b"\n", 0, error.start)
        raise WrongCall(f"line {number} is not UTF-8 text. Save the file as UTF-8.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WrongCall(f"the gzip data is damaged or cut short after line {number}: {error}") from None
    except OSError as error:
        raise WrongCall(error.strerror) from None


def read_bucket_lines(name: Path, settings: Settings) -> Iterator[Line]:
    """The lines of a file under `imports/` in the region's own bucket, where the CDN cannot read."""
    from boto3.exceptions import Boto3Error  # Slow to import.
    from botocore.exceptions import BotoCoreError, ClientError

    if not settings.media:
        raise WrongCall("this deployment has no bucket: EVERFEED_MEDIA is not set")
    bucket, key = settings.media.buckets[settings.region], IMPORTS + name.as_posix()
    url = f"s3://{bucket.name}/{key}"
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        try:
            s3_client(bucket, read_seconds=30, attempts=ATTEMPTS).download_file(bucket.name, key, str(copy))
        except (Boto3Error, BotoCoreError, ClientError, OSError) as error:
            if isinstance(error, ClientError) and error.response["Error"].get("Code") == "404":
                raise WrongCall(f"there is no {url}. Copy the file there first.") from None
            raise Failure(f"Downloading {url} failed: {error}\nNothing was imported.") from None
        yield from read_lines(copy)


def peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, by which a file's layout is judged, and all lines again."""
    head = list(islice(lines, HEAD_LINES))
    return head, chain(head, lines)
