"""An import from start to end: read all, sort, store in batches, sum up."""

import heapq
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import uvloop

from app import bulk
from app.errors import WrongCall
from app.events.model import End
from app.settings import Settings
from regions.imports.report import Report
from regions.imports.staging import staging
from regions.imports.table import Skip

T = TypeVar("T")
Row = tuple[Any, ...]  # Its identity first, and its line last.

SHOWN_ROWS = 3


@dataclass(frozen=True)
class Kind:
    name: str
    width: int
    identity: int  # How many leading values make two rows the same.
    verb: str  # What is done with the rows as they come in order.
    describe: Callable[[Row], str]
    store: Callable[[bulk.Importer, Iterator[Row], Report], Awaitable[None]]


def _describe_post(row: Row) -> str:
    author, created_at, content, visibility, _ = row
    when = datetime.fromtimestamp(created_at / 1000, UTC).isoformat(timespec="milliseconds")
    return f"{author!r} at {when}, {visibility}: {content[:60]!r}"


async def _store_follows(importer: bulk.Importer, rows: Iterator[Row], report: Report) -> None:
    """An edge is stored from both its ends. They go in order of account, which Cassandra takes several times faster."""
    with staging(2) as new:
        for batch in _batches(rows, bulk.BATCH):
            pairs, refused = await importer.sift_follows([row[:2] for row in batch])
            new.add(pairs)
            _skip(batch, refused, report)
        by_follower = report.track(new.ordered(), "Storing follows", new.count)
        ends = heapq.merge(
            (End(user_id, True, target_id) for user_id, target_id in by_follower),
            (End(target_id, False, user_id) for user_id, target_id in new.ordered(1, 0)),
        )
        for some in _batches(ends, bulk.BATCH):
            await importer.add_follows(some)


async def _store_posts(importer: bulk.Importer, rows: Iterator[Row], report: Report) -> None:
    for batch in _batches(rows, 100):
        posts = [
            bulk.PostRow(author, content, at, visibility) for author, at, content, visibility, _ in batch
        ]
        _skip(batch, await importer.add_posts(posts), report)


def _batches(rows: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(rows)
    return iter(lambda: list(islice(rest, size)), [])


def _skip(batch: list[Row], refused: bulk.Refused, report: Report) -> None:
    for index, reason in refused.items():
        report.skip(batch[index][-1], reason, batch[index][:-1])


FOLLOWS = Kind(
    "follows",
    width=3,
    identity=2,
    verb="Checking",
    describe=lambda row: f"{row[0]!r} follows {row[1]!r}",
    store=_store_follows,
)
# Of two posts that differ only in visibility, FRIENDS sorts first and is kept.
POSTS = Kind("posts", width=5, identity=3, verb="Storing", describe=_describe_post, store=_store_posts)


def load(
    kind: Kind,
    file: Path,
    rows: Iterator[Row],
    settings: Settings | None,
    report: Report,
    mirrored: bool = False,
) -> None:
    """Stores nothing until the whole file is read, and nothing at all without `settings`."""
    started = time.monotonic()
    with ExitStack() as stack:
        stack.callback(report.list_skipped)
        stage = stack.enter_context(staging(kind.width))
        try:
            stage.add(report.track(_shown(kind, rows, report), f"Reading {kind.name}"))
        except WrongCall as error:
            raise WrongCall(f"{file}: {error}\nNothing was imported.") from None
        if not stage.count:
            raise WrongCall(f"{file}: it holds no {kind.name} that can be imported.")
        tracked = report.track(
            stage.ordered(), f"{kind.verb if settings else 'Checking'} {kind.name}", stage.count
        )
        distinct = _distinct(kind, tracked, report.skip, mirrored)
        if settings:
            added, present = uvloop.run(_store(kind, distinct, settings, report))
            done, summary = added + present, f"Added {added:,} {kind.name}, {present:,} already there"
        else:
            done = sum(1 for _ in distinct)
            summary = f"Dry run, nothing stored: {done:,} {kind.name} to import"
    seconds = time.monotonic() - started
    report.note(
        f"{summary}, {report.skipped.total():,} skipped, in {seconds:.1f} s ({done / seconds:,.0f} a second)."
    )


def _shown(kind: Kind, rows: Iterator[Row], report: Report) -> Iterator[Row]:
    """The rows, the first few in words, so that a file read the wrong way round is seen at once."""
    for row in islice(rows, SHOWN_ROWS):
        report.note(f"  line {row[-1]}: {kind.describe(row)}")
        yield row
    yield from rows


def _distinct(kind: Kind, ordered: Iterable[Row], skip: Skip, mirrored: bool) -> Iterator[Row]:
    """If `mirrored`, each line came both ways round, and its repeat is reported once."""
    kept: Row = ()
    for row in ordered:
        if row[: kind.identity] != kept[: kind.identity]:
            yield (kept := row)
        elif not mirrored or row[0] < row[1]:
            skip(row[-1], "repeats another line", row[:-1])


async def _store(kind: Kind, rows: Iterator[Row], settings: Settings, report: Report) -> tuple[int, int]:
    async with bulk.importer(settings) as importer:
        await kind.store(importer, rows, report)
        report.note("Stored. Waiting until every region's cached timelines have it.")
    for name in importer.behind:
        report.note(f"Region {name} did not answer. It will catch up by itself.")
    return importer.added, importer.present
