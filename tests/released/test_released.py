"""What users have stored must open in every later release. Add to these samples, and change none."""

import json
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from app.counts.buckets import bucket_of
from app.events.model import Change, Entry, NotificationsRead, decode_record, encode, partition_of
from app.ids import imported_id
from app.posts.content import digest_of
from app.posts.drafts import NewPost
from app.reactions.table import period_of
from app.schema import TABLES
from regions.topology import Topology

HERE = Path(__file__).parent
RECORDS = (HERE / "events.jsonl").read_bytes().splitlines()


def within(old, new):
    """Whether all of the old is in the new, which may have more keys."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("line", RECORDS, ids=range(len(RECORDS)))
def test_a_record_is_read_whole(line):
    record = decode_record(line)
    if isinstance(record, Entry):
        record = msgspec.structs.replace(record, payload=msgspec.Raw(encode(record.event())))
    assert within(json.loads(line), json.loads(encode(record)))


def test_every_change_has_a_sample():
    entries = [record for record in map(decode_record, RECORDS) if isinstance(record, Entry)]
    assert {type(entry.event().change) for entry in entries} == set(get_args(Change))


def test_tables_keep_their_keys_and_columns():
    tables = {t.name: [list(t.partition), list(t.clustering), t.descending, t.columns] for t in TABLES}
    assert within(json.loads((HERE / "schema.json").read_text()), tables)


def test_a_topology_with_every_key_is_read_whole():
    topology = json.loads((HERE / "topology.json").read_text())
    assert within(topology, Topology.model_validate(topology).model_dump(mode="json"))


def test_what_is_hashed_into_stored_keys_stays():
    assert NewPost(content="Hi").digest.hex() == "e7d16e90bae1fc8423a978a06c1ff2cf"
    assert digest_of("ann", "Hi", 1).hex() == "f200fb87723eb0eb49f8052926941ad9"
    assert imported_id(1_700_000_000_000, 123_456_789) == 3_159_632_956_624_981_269
    assert (bucket_of("ann"), period_of("ann", 1 << 60)) == (115, ("ann", 2_048))
    assert partition_of(NotificationsRead("ann", 8), 64) == 51
