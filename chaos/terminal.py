"""What the chaos commands print."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from app.errors import Failure
from chaos.report import Report
from chaos.report.words import describe, duration
from regions.terminal import latest_step

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
_console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress() -> AbstractContextManager[Callable[[str], None]]:
    return latest_step(_console)


def note(text: str) -> None:
    _console.print(text)


def show(report: Report) -> None:
    """A line for the run, and under it whatever did not pass."""
    figures = [
        f"{report.requests:,} requests",
        f"{report.failed_requests:,} failed ({report.failed_through_router:,} through the router)",
        f"{report.writes_lost} writes lost",
    ]
    if len(report.recoveries) == 1:
        figures.append(f"fresh after healing: {duration(report.recoveries[0].fresh_ms)}")
    _line("", report.result, f"{report.scenario}, seed {report.seed}: {', '.join(figures)}")
    for verdict in report.deciding:
        if verdict.result != "pass":
            _line("  ", verdict.result, f"{verdict.name}: {verdict.sentence}")
            for step in verdict.counter_example:
                note(f"    {describe(step, report.started)}")


def conclude(reports: Sequence[Report], folder: Path) -> None:
    """Says where the report is, and raises a Failure unless every run passed."""
    note(f"Report: {folder / 'report.html'}")
    results = Counter(report.result for report in reports)
    if results["pass"] < len(reports):
        raise Failure(
            f"{results['pass']} passed, {results['fail']} failed, {results['inconclusive']} inconclusive."
        )


def show_list(title: str, entries: Mapping[str, str]) -> None:
    table = Table(box=None, show_header=False)
    table.add_column(style="bold", no_wrap=True, min_width=17)
    for name, description in entries.items():
        table.add_row(name, description)
    _console.print(title, style="underline")
    _console.print(table, "", soft_wrap=False)


def _line(indent: str, result: str, text: str) -> None:
    _console.print(Text.assemble(indent, (result.upper(), f"bold {_COLOURS[result]}"), " ", text))
