import pytest

from app.errors import WrongCall
from regions.local.deployment import LocalDeployment
from regions.local.record import Record
from regions.topology import Topology


def topology(feed=None, **ids):
    regions = {name: {"id": number, "aws": f"us-east-{number % 9 + 1}"} for name, number in ids.items()}
    return Topology.model_validate({"regions": regions, "feed": feed or {}})


STARTED = Record.first(topology(east=0, west=1))


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (topology(east=0, west=2), "regions.west.id: it was 1"),
        (topology(east=0, pacific=1), "regions.pacific.id: 1 is part of the ids of west's posts"),
        (topology({"partitions": 8}, east=0, west=1), "feed.partitions: it was 4"),
        (topology(north=2), "regions: none is left of east, west"),
    ],
)
def test_an_edit_that_would_harm_data_is_refused_before_anything_starts(edit, reason, tmp_path):
    STARTED.save(tmp_path)
    with pytest.raises(WrongCall, match=reason):
        LocalDeployment(edit, tmp_path).up()
    assert Record.read(tmp_path) == STARTED and not (tmp_path / "logs").exists()


def test_regions_come_and_go_but_an_id_is_never_reused():
    record = STARTED.edited(topology(east=0, west=1, north=2)).edited(topology(east=0, north=2))
    assert record.edited(topology(east=0, west=1)).ids == {"east": 0, "west": 1, "north": 2}
    with pytest.raises(WrongCall, match="west's posts"):
        record.edited(topology(east=0, south=1))


def test_no_two_processes_of_the_largest_topology_share_an_address(tmp_path):
    largest = topology(**{f"r{number}": number for number in range(15)})
    addresses = [at for process in LocalDeployment(largest, tmp_path).processes() for at in process.listens]
    assert len(addresses) == len(set(addresses))
    assert max(port for _, port in addresses) < largest.local.base_port + 910


def test_later_commands_get_the_scorers_token_as_it_was_given(tmp_path):
    given = Topology.model_validate(STARTED.topology.model_dump() | {"ranking": {"scorer_token": "s3cret"}})
    Record(topology=given, file=tmp_path / "ours.toml", ids=STARTED.ids).save(tmp_path)
    assert LocalDeployment.open(home=tmp_path).topology.ranking.scorer_token.get_secret_value() == "s3cret"
