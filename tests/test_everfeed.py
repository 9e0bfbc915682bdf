import re
import shlex
import subprocess
import sys

import pytest

from everfeed import COMMANDS
from regions.local.identity import Identity
from tests import reference

LOCAL_EXTRA = ["aiohttp", "jinja2", "psutil", "rattler", "redis", "toxiproxy"]


def everfeed(*arguments, without=()):
    """Runs the command line where the named packages cannot be imported."""
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({list(without)})); import everfeed; everfeed.main()"
    )
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


def test_help_imports_no_command():
    result = everfeed("--help", without=["regions", "chaos", "pydantic", "markdown_it"])
    assert result.returncode == 0 and "migrate" in result.stdout


def test_a_token_needs_nothing_that_is_slow_to_import(tmp_path, monkeypatch):
    monkeypatch.setenv("EVERFEED_HOME", str(tmp_path))
    Identity(tmp_path).create()
    assert everfeed("token", "alice", without=["rich", "httpx", "app.settings"]).stdout.count(".") == 2


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_is_mounted(name):
    result = everfeed(name, "--help")
    assert result.returncode == 0 and f"everfeed {name}" in result.stdout


@pytest.mark.parametrize("name", ["api", "worker", "migrate"])
def test_a_container_needs_no_extra(name):
    result = everfeed(name, without=LOCAL_EXTRA)
    assert result.returncode == 2 and "region: Field required" in result.stderr


def test_a_missing_extra_is_named():
    result = everfeed("up", without=LOCAL_EXTRA)
    assert result.returncode == 1 and "everfeed[local]" in result.stderr


def test_an_unknown_option_is_a_wrong_call():
    assert everfeed("down", "--everything").returncode == 2


def commands_under(app, words=()):
    if app.default_command:
        yield " ".join(("everfeed", *words)), app
    for name in app:
        if not name.startswith("-"):
            yield from commands_under(app[name], (*words, name))


def test_each_commands_help_has_an_example_that_parses():
    app = reference.whole_command_line()
    commands = dict(commands_under(app))
    examples = {
        name: re.search(rf"Examples?:\s+`[^`]*?({name}\b[^`|>]*)", command.help)
        for name, command in commands.items()
    }
    assert "everfeed chaos heal" in commands
    assert [name for name, example in examples.items() if not example] == []
    for name, example in examples.items():
        called, *_ = app.parse_args(shlex.split(example[1])[1:], exit_on_error=False)
        assert called is commands[name].default_command


def test_the_reference_says_what_the_commands_say():
    assert reference.PAGE.read_text() == reference.render(), "`make reference` writes docs/commands.md anew"


def test_bash_completes_commands_and_options(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert everfeed("--install-completion", "--shell", "bash").returncode == 0

    def completed(line):
        script = f"""
            source ~/.bashrc
            COMP_LINE="{line}" COMP_POINT={len(line)} COMP_WORDS=({line}) COMP_CWORD={len(line.split()) - 1}
            $(complete -p everfeed | sed 's/.*-F \\([^ ]*\\).*/\\1/')
            echo "${{COMPREPLY[@]}}"
        """
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split()

    assert completed("everfeed cha") == ["chaos"]
    assert completed("everfeed region evac") == ["evacuate"]
    assert completed("everfeed chaos run --on scr") == ["scratch"]
    assert completed("everfeed down --wi") == ["--wipe"]
