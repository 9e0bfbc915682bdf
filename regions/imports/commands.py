"""`everfeed import`: bringing an existing community."""

import time
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from app.errors import WrongCall

app = App(name="import", help="Bring in the follows and posts of an existing community.")


@app.command
def follows(
    file: Path,
    /,
    *,
    mutual: bool = False,
    dry_run: bool = False,
    from_bucket: bool = False,
    header: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    columns: tuple[int, int] | None = None,
    delimiter: Literal["comma", "tab", "semicolon", "pipe", "space"] | None = None,
    topology: Path | None = None,
    region: str | None = None,
) -> None:
    """Import an edge list. The follower comes first, unless a header says otherwise.

    Example: `everfeed import follows friends.csv.gz --mutual`

    Parameters
    ----------
    file
        SNAP text, CSV or TSV in UTF-8, gzipped or not.
    mutual
        Each line is a friendship: follow both ways.
    dry_run
        Only read the file, and report what would be imported.
    from_bucket
        The file is under `imports/` in the region's bucket, as for a task in the cloud.
    header
        The header's line, or 0 for none, where the file leaves it open.
    columns
        The follower's column and the followed account's, counted from 1.
    delimiter
        What separates the columns, where the file leaves it open.
    topology
        The topology file of the local regions.
    region
        The region to write through. By default the first.
    """
    # Here and below, imported late to keep --help quick.
    from regions.current import current_settings
    from regions.imports.follows import read_follows
    from regions.imports.layout import Hints
    from regions.imports.lines import read_bucket_lines, read_lines
    from regions.imports.loading import FOLLOWS, load
    from regions.imports.report import Report
    from regions.imports.table import DELIMITERS

    if columns and (min(columns) < 1 or columns[0] == columns[1]):
        raise WrongCall("--columns: give two different columns, counted from 1")
    hints = Hints(delimiter and DELIMITERS[delimiter], header, columns and (columns[0] - 1, columns[1] - 1))
    settings = None if dry_run else current_settings(topology, region)
    lines = read_bucket_lines(file, current_settings(topology, region)) if from_bucket else read_lines(file)
    with Report() as report:
        rows = read_follows(lines, hints, report.skip, report.note, mutual=mutual)
        load(FOLLOWS, file, rows, settings, report, mirrored=mutual)


@app.command
def posts(
    file: Path,
    /,
    *,
    dry_run: bool = False,
    from_bucket: bool = False,
    default_visibility: Literal["PUBLIC", "FRIENDS"] | None = None,
    topology: Path | None = None,
    region: str | None = None,
) -> None:
    """Import posts, keeping their times.

    The fields are `author_id`, `content`, `created_at` (ISO 8601, UTC if it has no zone, or epoch
    milliseconds) and optionally `visibility` (PUBLIC or FRIENDS).

    Example: `everfeed import posts posts.jsonl --dry-run`

    Parameters
    ----------
    file
        CSV with a header, or JSON Lines, in UTF-8, gzipped or not.
    dry_run
        Only read the file, and report what would be imported.
    from_bucket
        The file is under `imports/` in the region's bucket, as for a task in the cloud.
    default_visibility
        For posts that give none. Left out, they are PUBLIC, unless another field suggests otherwise.
    topology
        The topology file of the local regions.
    region
        The region to write through. By default the first.
    """
    from regions.current import current_settings
    from regions.imports.lines import read_bucket_lines, read_lines
    from regions.imports.loading import POSTS, load
    from regions.imports.posts import read_posts
    from regions.imports.report import Report

    settings = None if dry_run else current_settings(topology, region)
    lines = read_bucket_lines(file, current_settings(topology, region)) if from_bucket else read_lines(file)
    with Report() as report:
        rows = read_posts(lines, report.skip, int(time.time() * 1000), default_visibility)
        load(POSTS, file, rows, settings, report)
