"""What the last writer wins, as far as a reader can be held to it: follows, reactions, barriers and edits."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, Protocol

from chaos.checkers.clock import SKEW, precedes, stamped_by
from chaos.history import Change, Write

Proof = tuple[Change, ...]

Objection = tuple[str, Proof]
"""A reason, worded to follow "although", and its proof."""


class Lull(NamedTuple):
    """A time in which no write begins. The reads that end in it, and have reached `horizon`, all find the same."""

    horizon: int
    start: int
    end: float


class EdgeState(NamedTuple):
    active: bool | None
    """Of a value that is only ever on or off. None if it may be either."""
    proof: Proof
    possible: tuple[int, ...]


NEVER_WRITTEN = EdgeState(False, (), (0,))


class Witness(Protocol):
    """A read that ended at `end`. It reflects no write that is not firm, and each firm one before `horizon`."""

    end: int
    horizon: float

    def reflects(self, write: Write) -> bool: ...


class Register:
    """The writes to one value, at first 0, that may have taken effect, added in order of their start."""

    __slots__ = ("_ended_by", "_highest", "_settled", "_stamped_by", "_starts", "_writes")

    def __init__(self) -> None:
        self._writes: list[tuple[Change, int]] = []
        self._starts: list[int] = []
        self._highest = 1
        # By the number of writes, from none:
        self._stamped_by = [0]  # The latest time that any of them can carry.
        self._ended_by = [0]
        self._settled: list[EdgeState | None] = [NEVER_WRITTEN]  # What a read that is past them all finds.

    def add(self, write: Change, value: int) -> None:
        self._writes.append((write, value))
        self._starts.append(write.start)
        self._highest = max(value, self._highest)
        self._stamped_by.append(max(stamped_by(write), self._stamped_by[-1]))
        self._ended_by.append(max(write.end, self._ended_by[-1]))
        self._settled.append(None)

    @property
    def stamped_by(self) -> int:
        return self._stamped_by[-1]

    def lull(self, time: int) -> Lull:
        begun = bisect_right(self._starts, time)
        end = self._starts[begun] if begun < len(self._starts) else math.inf
        return Lull(self._ended_by[begun] + SKEW, self._starts[begun - 1] if begun else 0, end)

    def state(self, read: Witness) -> EdgeState:
        """Any write begun by the read's end may be the winner, unless one that it reflects surely beats it."""
        begun = bisect_right(self._starts, read.end)
        if read.horizon < self._ended_by[begun] + SKEW:
            return self._state(begun, read.reflects)
        if (settled := self._settled[begun]) is None:
            settled = self._settled[begun] = self._state(begun, read.reflects)
        return settled

    def _state(self, begun: int, reflects: Callable[[Write], bool]) -> EdgeState:
        reflected: list[Change] = []
        possible: set[int] = set()
        for index in reversed(range(begun)):
            write, value = self._writes[index]
            if reflected and self._stamped_by[index + 1] + SKEW < reflected[0].start:
                break
            if len(possible) > self._highest:
                break  # It could be anything, which spares a read with no as_of the rest.
            if value not in possible and not any(precedes(write, later) for later in reflected):
                possible.add(value)
            if reflects(write):
                reflected.append(write)
        if not reflected:
            possible.add(0)
        active = None if len(possible) > 1 else any(possible)
        return EdgeState(active, tuple(reflected[:1]), tuple(possible))
