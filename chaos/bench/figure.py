"""One measurement."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class Figure(Struct, frozen=True, omit_defaults=True):
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    baseline: float | None = None

    @property
    def result(self) -> Literal["pass", "fail"] | None:
        if self.at_least is None and self.at_most is None:
            return None
        return "pass" if (self.at_least or 0) <= self.value <= (self.at_most or float("inf")) else "fail"

    @property
    def target(self) -> str:
        if self.at_least:
            return f"≥ {number(self.at_least)}"
        return f"≤ {number(self.at_most)}" if self.at_most else ""


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def percentile(values: Sequence[float], percent: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * percent / 100))]
