import json

import pytest

from app.errors import WrongCall
from regions.plan.commands import plan
from regions.topology import DEFAULT, load

LARGE = {"users": "300M", "posts": "100M", "topology": DEFAULT}


def test_the_table_has_the_peak_and_each_region(capsys):
    plan(**LARGE)
    shown = capsys.readouterr().out
    assert "3,472 posts and 52,083 reads a second" in shown
    assert "east" in shown and "west" in shown


@pytest.mark.parametrize("users", ["300M", "0.3b", "300000k", "300,000,000", "300_000_000", "3e8"])
def test_a_number_may_be_written_in_many_ways(capsys, users):
    plan(**LARGE | {"users": users}, json=True)
    assert round(json.loads(capsys.readouterr().out)["load"]["reads"]) == 52_083


def test_the_sizes_can_be_appended_to_the_topology(capsys, tmp_path):
    plan(**LARGE, sizes=True)
    file = tmp_path / "everfeed.toml"
    file.write_text(DEFAULT.read_text() + capsys.readouterr().out)
    assert load(file).regions["west"].size.api_tasks == 166


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"users": "many"}, "users: Input should be a valid number"),
        ({"users": ""}, "users: Input should be a valid number"),
        ({"users": "0"}, "users: Input should be greater than 0"),
        ({"posts": "-1"}, "posts: Input should be greater"),
        ({"reads": "nan"}, "reads: Input should be a finite number"),
        ({"peak": "0.5"}, "peak: Input should be greater"),
        ({"users": "9B"}, "more than a region can be given: api_tasks"),
        ({"sizes": True, "json": True}, "one of --sizes and --json"),
    ],
)
def test_bad_input_is_named(wrong, words):
    with pytest.raises(WrongCall, match=words):
        plan(**LARGE | wrong)
