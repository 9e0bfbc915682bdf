"""docs/commands.md, from the commands' own help. `make reference` writes it."""

from pathlib import Path

from everfeed import COMMANDS, command_line

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
HEAD = """\
# Commands

<!-- Written by `make reference` from the commands' help. -->

A command exits with 0 on success, with 1 on a failure or a verdict that is no pass, and with 2 on a wrong call.
`--help` after any command prints its entry below. `everfeed --install-completion` sets up bash, zsh or fish to
complete commands and options; run it again after an upgrade.
"""


def whole_command_line():
    app = command_line(names := [name for group in COMMANDS.values() for name in group])
    for name in names:  # Cyclopts hands it down to every command, but in its docs only one level.
        app[name].default_parameter = app.default_parameter
    return app


def render():
    rows = [
        f"| {'' if place else group} | [`{name}`](#everfeed-{name}) | {summary} |"
        for group, commands in COMMANDS.items()
        for place, (name, (_, summary)) in enumerate(commands.items())
    ]
    table = "\n".join(["| For | Command | Does |", "|---|---|---|", *rows])
    entries = whole_command_line().generate_docs()
    return "\n".join([HEAD, table, entries[entries.index("\n## everfeed ") :].rstrip(), ""])


if __name__ == "__main__":
    PAGE.write_text(render())
