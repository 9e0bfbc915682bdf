import pytest

from app.errors import WrongCall
from regions.topology import DEFAULT, load

TWO = DEFAULT.read_text()


def loaded(tmp_path, text):
    (tmp_path / "topology.toml").write_text(text)
    return load(tmp_path / "topology.toml")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("id = 1", "id = 0", "regions.west.id: 0 is already the id of east"),
        ("id = 1", "id = 15", "regions.west.id: .* less than or equal to 14"),
        ("id = 1", "", "regions.west.id: Field required"),
        ("id = 1", "id = 1\nnearest = ['north']", "regions.west.nearest: north is not one of"),
        ("id = 1", "id = 1\ncolour = 'red'", "regions.west.colour: Extra inputs"),
        ("regions.west", "regions.global", "regions.global: the name is taken"),
        ("regions.west", "regions.West", "regions.West.*pattern"),
        ("us-west-2", "oregon", "regions.west.aws"),
        ("base_port = 20000", "base_port = 80", "local.base_port: .* greater than or equal to 1024"),
        ("[feed]", "[feed]\nmax_video_bytes = 5_000_000_001", "feed.max_video_bytes: .* less than"),
        ("# [signals]", "[signals]\ntraced_share = 10", "signals.traced_share: .* less than or equal to 1"),
        ("id = 1", "id = ", r"topology.toml: .*line \d+"),
    ],
)
def test_a_wrong_topology_is_refused_with_the_key_and_the_reason(tmp_path, old, new, reason):
    with pytest.raises(WrongCall, match=reason):
        loaded(tmp_path, TWO.replace(old, new))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(WrongCall, match=r"absent\.toml"):
        load(tmp_path / "absent.toml")


def test_peers_are_nearest_first_and_then_in_file_order(tmp_path):
    topology = loaded(tmp_path, TWO + "\n[regions.north]\nid = 2\naws = 'eu-west-1'\nnearest = ['west']")
    assert (topology.peers_of("north"), topology.peers_of("west")) == (["west", "east"], ["east", "north"])
