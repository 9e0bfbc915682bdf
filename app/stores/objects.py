"""S3 and CloudFront. boto3 is slow to import and blocks, so it is loaded and called on threads."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from app.errors import Unavailable
from app.logs import log
from app.settings import Bucket

_THREADS = 16
_MISSING = ("404", "NoSuchKey", "NoSuchVersion")
_making = threading.Lock()  # Sessions are not safe across threads, though clients are.


def s3_client(bucket: Bucket, read_seconds: float, attempts: int = 1) -> Any:
    """One attempt suits a caller that can turn to a peer's bucket, or that tries again by itself."""
    import boto3
    from botocore.config import Config

    return boto3.client(
        "s3",
        region_name=bucket.aws_region,
        endpoint_url=bucket.endpoint,
        aws_access_key_id=bucket.access_key,
        aws_secret_access_key=bucket.secret_key and bucket.secret_key.get_secret_value(),
        config=Config(
            signature_version="s3v4",
            s3={
                "addressing_style": "path" if bucket.endpoint else "virtual",
                "us_east_1_regional_endpoint": "regional",
            },
            proxies={} if bucket.endpoint else None,
            connect_timeout=1,
            read_timeout=read_seconds,
            retries={"mode": "standard", "total_max_attempts": attempts},
            max_pool_connections=_THREADS,
        ),
    )


def cloudfront_client() -> Any:
    import boto3
    from botocore.config import Config

    config = Config(connect_timeout=2, read_timeout=10, retries={"total_max_attempts": 1})
    return boto3.client("cloudfront", region_name="us-east-1", config=config)


class _Missing(Unavailable):
    """No such object. To a caller that has just seen it, that is a reason to try again."""


class _Service:
    """A client that is made at its first use, with threads of its own, so that a dead one holds up no other."""

    def __init__(self, name: str, make: Callable[[], Any]) -> None:
        self._name, self._make = name, make
        self._client: Any = None
        self._threads = ThreadPoolExecutor(_THREADS)

    async def __call__(self, operation: str, **arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, self._run, operation, arguments
        )

    def _run(self, operation: str, arguments: dict[str, Any]) -> Any:
        with _making:
            from botocore.exceptions import BotoCoreError, ClientError
        try:
            with _making:
                self._client = self._client or self._make()
            return getattr(self._client, operation)(**arguments)
        except (BotoCoreError, ClientError) as error:
            if isinstance(error, ClientError) and error.response["Error"].get("Code") in _MISSING:
                raise _Missing(f"{self._name} lacks the object") from None
            log.warning("storage failed", service=self._name, operation=operation, error=str(error))
            raise Unavailable(f"{self._name} is unavailable") from None


class Objects:
    """One region's bucket. Every failure is `Unavailable`."""

    def __init__(self, region: str, bucket: Bucket) -> None:
        self._bucket = bucket.name
        name = f"the media storage of {region}"
        self._call = _Service(name, lambda: s3_client(bucket, read_seconds=3))
        self._call_patiently = _Service(name, lambda: s3_client(bucket, read_seconds=30))

    async def form(
        self, key: str, content_type: str, sizes: range, seconds: int
    ) -> tuple[str, dict[str, str]]:
        """The URL and fields of a POST that can write this key alone, with this type and such a size."""
        form = await self._call(
            "generate_presigned_post",
            Bucket=self._bucket,
            Key=key,
            Fields={"Content-Type": content_type},
            Conditions=[{"Content-Type": content_type}, ["content-length-range", sizes[0], sizes[-1]]],
            ExpiresIn=seconds,
        )
        return form["url"], form["fields"]

    async def has(self, key: str) -> bool:
        return bool(await self._head(key))

    async def copy(self, source: str, key: str, content_type: str, cache_control: str) -> None:
        """The copy has the source's bytes, and none of its headers."""
        await self._call_patiently(
            "copy_object",
            Bucket=self._bucket,
            Key=key,
            CopySource={"Bucket": self._bucket, "Key": source},
            MetadataDirective="REPLACE",
            ContentType=content_type,
            CacheControl=cache_control,
        )

    async def purge(self, key: str) -> None:
        """Removes every version. While one is on its way to a peer, only hides them and is `Unavailable`."""
        more = True
        while more:
            page = await self._call("list_object_versions", Bucket=self._bucket, Prefix=key)
            versions, markers = page.get("Versions", []), page.get("DeleteMarkers", [])
            for version in versions:
                head = await self._head(version["Key"], VersionId=version["VersionId"])
                if head.get("ReplicationStatus") == "PENDING":
                    if any(each["IsLatest"] for each in versions):
                        await self._call("delete_object", Bucket=self._bucket, Key=key)
                    raise Unavailable(f"{key} is still being copied to another region")
            for each in versions + markers:
                await self._call(
                    "delete_object", Bucket=self._bucket, Key=each["Key"], VersionId=each["VersionId"]
                )
            more = page["IsTruncated"]

    async def _head(self, key: str, **version: str) -> dict[str, Any]:
        try:
            return dict(await self._call("head_object", Bucket=self._bucket, Key=key, **version))
        except _Missing:
            return {}


class Distribution:
    def __init__(self, distribution_id: str) -> None:
        self._id = distribution_id
        self._call = _Service("the CDN", cloudfront_client)

    async def forget(self, keys: Sequence[str], reference: str) -> None:
        """Empties the cache of these keys. Calls with one reference count, and are billed, once."""
        paths = {"Quantity": len(keys), "Items": [f"/{key}" for key in keys]}
        await self._call(
            "create_invalidation",
            DistributionId=self._id,
            InvalidationBatch={"Paths": paths, "CallerReference": reference},
        )
