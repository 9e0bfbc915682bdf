"""A timeline and its packed form: a Redis list of a head, and then whatever was pushed since.

Pushes may come twice and in any order. Folding them gives the same timeline.
"""

import secrets
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import ne

import msgspec

from app.clock import HOUR, now_us
from app.ids import LAST_ID

ID_BYTES = 8
_EDGE_MEMORY = 48 * HOUR * 1_000  # Longer than any push that was made under an older edge can be delayed.

EdgeState = tuple[int, bool]  # A version, and whether the reader follows.


class Note(msgspec.Struct, frozen=True, array_like=True):
    """A part of a timeline: its head, or any push other than one id."""

    ids: bytes = b""
    floor: int = 0
    edges: dict[str, EdgeState] = {}
    pulled: list[str] = []

    def packed(self) -> bytes:
        """Behind a random token, which tells one head from the next, and any note from an id."""
        return new_token() + _encode(self)


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Note).decode


@dataclass
class Timeline:
    ids: Sequence[int] = ()  # Oldest first, each once.
    floor: int = LAST_ID  # It is complete from this id up. Whatever is older is in Cassandra.
    edges: dict[str, EdgeState] = field(default_factory=dict)
    pulled: set[str] = field(default_factory=set)  # Authors whose posts are not pushed to it.

    @property
    def unfollowed(self) -> set[str]:
        return {author for author, (_, active) in self.edges.items() if not active}

    def head(self, size: int) -> bytes:
        """Packed, and trimmed to the newest ids, which raises the floor."""
        ids = self.ids[bisect_left(self.ids, self.floor) :]
        floor = ids[-size] if len(ids) > size else self.floor
        edges = {author: state for author, state in self.edges.items() if not state[1] or recent(state[0])}
        return Note(pack_ids(ids[-size:]), floor, edges, sorted(self.pulled)).packed()


def fold(head: bytes, pushed: Sequence[bytes]) -> Timeline:
    """Costs little more than a copy, since most pushes are newer than all of the head."""
    first = _decode(head[ID_BYTES:]) if is_built(head) else Note()
    notes, loose = [first], b"".join(pushed)
    if len(loose) > ID_BYTES * len(pushed):
        notes += [_decode(entry[ID_BYTES:]) for entry in pushed if len(entry) > ID_BYTES]
        loose = b"".join([*(note.ids for note in notes[1:]), *(e for e in pushed if len(e) == ID_BYTES)])
    ids = unpack_ids(first.ids)
    if later := unpack_ids(loose):
        start = bisect_left(ids, min(later))
        # Not through a set, where ids collide and lose their near order.
        merged = sorted(ids[start:] + later)
        ids[start:] = array("q", list(compress(merged, map(ne, merged, [None, *merged]))))
    timeline = Timeline(ids, floor=0)
    for note in notes:
        timeline.floor = max(timeline.floor, note.floor)
        timeline.pulled.update(note.pulled)
        for author, state in note.edges.items():
            timeline.edges[author] = max(state, timeline.edges.get(author, state))
    return timeline


def pack_ids(ids: Sequence[int]) -> bytes:
    """In the machine's byte order, which x86 and ARM share."""
    return array("q", ids).tobytes()


def unpack_ids(packed: bytes) -> "array[int]":
    return array("q", packed)


def new_token() -> bytes:
    """Alone, it is the head of a timeline that is open to pushes but not yet rebuilt."""
    return secrets.token_bytes(ID_BYTES)


def is_built(head: bytes) -> bool:
    return len(head) > ID_BYTES


def recent(version: int) -> bool:
    return now_us() - version < _EDGE_MEMORY
