"""What the chaos commands do before they need any server."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from random import Random
from threading import Thread

import pytest

from app.errors import Failure, WrongCall
from chaos import catalogue, faults
from chaos.checkers import PROMISES
from chaos.commands import app
from chaos.mayhem import episode
from chaos.watching import Watched, watch

DOCS = (Path(__file__).parents[2] / "docs" / "chaos.md").read_text()


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVERFEED_HOME", str(tmp_path / "home"))


def chaos(*words):
    app(words, result_action="return_value", exit_on_error=False)


def test_every_scenario_and_control_is_listed_and_documented(capsys):
    chaos("list")
    listed = capsys.readouterr().out
    for name in catalogue.SCENARIOS | catalogue.CONTROLS:
        assert name in listed and f"`{name}`" in DOCS


def test_the_controls_cover_every_checker():
    caught = {promise for control in catalogue.CONTROLS.values() for promise in control.must_fail}
    assert caught == {number for number, *_ in PROMISES}


def test_the_example_in_the_docs_is_a_scenario():
    Path("ours.py").write_text(re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1])
    [ours] = catalogue.choose([], [Path("ours.py")], with_controls=False)
    assert ours.name == "shard-loss-behind-a-slow-link"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run partitoin", "Did you mean partition"),
        ("run --file missing.py", "missing.py is not a Python file"),
        ("run --file broken.py", "broken.py:2: NameError"),
        ("run partition --out .", "not empty"),
        ("run partition --out broken.py", "broken.py"),
        ("check nowhere", "holds no run"),
        ("inject flood", "There is no fault 'flood'"),
        ("inject partition east --with mode=nibble", r"takes mode=refuse\|swallow, one_way=false"),
        ("inject api-crash east --with shard=1", "takes no options"),
        ("watch http://127.0.0.1:1 --region east --tokens broken.py", "NAME=URL"),
        (
            "watch http://127.0.0.1:1 --region east=http://127.0.0.1:1 --tokens broken.py",
            "broken.py:2: not a token",
        ),
    ],
)
def test_a_wrong_call_names_its_cause(words, message):
    Path("broken.py").write_text("\nnonsense\n")
    with pytest.raises(WrongCall, match=message):
        chaos(*words.split())


def test_a_fault_needs_running_regions_and_healing_does_not(capsys):
    with pytest.raises(Failure, match="everfeed up"):
        chaos("inject", "partition")
    chaos("heal")
    assert capsys.readouterr().out == "No fault is in force.\n"


def test_options_make_the_fault():
    made = catalogue.make_fault("partition", "west", ["mode=swallow", "one-way=true"])
    assert made == faults.Partition("west", "swallow", one_way=True)


def test_mayhem_draws_every_fault_and_never_two_in_one_region():
    random = Random(1)
    episodes = [episode(random, ["east", "west", "north"]) for _ in range(300)]
    assert {first.name for first, _ in episodes} == set(faults.FAULTS)
    assert all(first.region != second.region for first, second in episodes if second)


def test_faults_from_elsewhere_are_read_with_what_they_excuse():
    watched = Watched("", {"east": "", "west": ""}, {}, declared := Path("faults.txt"))
    declared.write_text("# A comment.\nregion-loss west 1970-01-01T00:00:01Z 1970-01-01T00:00:09Z\n")
    [fault] = watched.faults()
    assert (fault.start, fault.end, fault.excuses.down) == (1000, 9000, ("west",))
    declared.write_text("api-crash north 1970-01-01T00:00:01Z 1970-01-01T00:00:09Z\n")
    with pytest.raises(WrongCall, match=r"faults\.txt:1: expected"):
        watched.faults()


class UsedFeeds(BaseHTTPRequestHandler):
    def do_GET(self):
        post = {"post_id": "1", "author": {"user_id": "someone"}, "content": "old", "media_attachments": []}
        post |= {"metrics": {"likes": 0, "reposts": 0, "comments": 0}, "liked": False, "reposted": False}
        page = {
            "items": [post | {"quoted": None, "repost": None}],
            "pagination": {"has_more": False, "next_cursor": None},
            "freshness": {"as_of": 1, "stale": False, "behind": [], "partial": False},
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": page}).encode())


def test_a_watch_refuses_accounts_that_have_a_past(tmp_path):
    with HTTPServer(("127.0.0.1", 0), UsedFeeds) as server:
        Thread(target=server.handle_request, daemon=True).start()
        url, tokens = f"http://127.0.0.1:{server.server_port}", {f"user-{n}": "token" for n in range(28)}
        with pytest.raises(WrongCall, match="The feed of user-0 is not empty"):
            watch(Watched(url, {"east": url}, tokens, None), 1, 1, tmp_path, print)
