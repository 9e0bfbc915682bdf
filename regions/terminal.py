"""What commands print. Users' text stays text: it can neither style a line nor steer the terminal."""

import re
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    made = Table(box=None, pad_edge=False, show_header=any(headers))
    for header in headers:
        made.add_column(header, overflow="fold")
    for row in rows:
        made.add_row(*(Text(plain(cell)) if isinstance(cell, str) else cell for cell in row))
    return made


def show(*parts: Table | str) -> None:
    """A pipe gets lines that are not wrapped."""
    console = Console(width=None if sys.stdout.isatty() else 1_000)
    for part in parts:
        if isinstance(part, str):
            print(plain(part), flush=True)
        else:
            with console.capture() as drawn:
                console.print(part)
            print(*(line.rstrip() for line in drawn.get().splitlines()), sep="\n", flush=True)


def show_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def show_rows(headers: Sequence[str], rows: Sequence[Sequence[str]], json: bool, if_none: str) -> None:
    if json:
        show_json([dict(zip(headers, row, strict=True)) for row in rows])
    else:
        show(table(headers, rows) if rows else if_none)


def moment(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1_000, UTC):%Y-%m-%d %H:%M:%S}Z"


@contextmanager
def interruptible() -> Iterator[None]:
    """Meanwhile SIGTERM and SIGHUP act as Ctrl-C does, so the block tidies up. Under `nohup` it goes on."""
    before = {
        number: signal.signal(number, signal.default_int_handler)
        for number in (signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A line for each step, under a spinner on a terminal."""
    console = Console(stderr=True)
    with interruptible(), console.status(""):
        yield lambda step: console.print(Text(plain(step)), soft_wrap=True)


@contextmanager
def latest_step(console: Console) -> Iterator[Callable[[str], None]]:
    """On a terminal, each step replaces the last beside a spinner. Elsewhere it gets a line, with its time."""
    began = time.monotonic()
    with interruptible(), console.status("") as spinner:
        if console.is_terminal:
            yield lambda step: spinner.update(Text(step))
        else:
            yield lambda step: console.out(f"{time.monotonic() - began:6.1f} s  {step}", highlight=False)
