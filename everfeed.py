"""The one command line. A command's module is imported only when it runs."""

import atexit
import gc
import os
import signal
import sys

from cyclopts import App, CycloptsError, Group, Parameter

from app.errors import Failure, WrongCall

COMMANDS = {
    "Regions on this machine": {
        "up": ("regions.local.commands.up:up", "Start the local regions."),
        "down": ("regions.local.commands.down:down", "Stop the local regions."),
        "restart": ("regions.local.commands.restart:restart", "Restart the service, failing no request."),
        "keys": ("regions.local.commands.keys:app", "Rotate the local regions' keys."),
        "logs": ("regions.local.commands.logs:logs", "Show the logs of the local processes."),
        "token": ("regions.local.commands.token:token", "Print a bearer token for each user."),
    },
    "Operating": {
        "status": ("regions.operating.commands.status:status", "Show each region's state, traffic and lag."),
        "region": ("regions.operating.commands.region:app", "Evacuate or restore a region."),
        "explain": (
            "regions.operating.commands.explain:explain",
            "Say why a reader does or does not see a post.",
        ),
        "verify": ("regions.operating.commands.verify:verify", "Compare cached feeds with Cassandra."),
        "dead-letters": (
            "regions.operating.commands.dead_letters:app",
            "List or replay events that keep failing.",
        ),
        "runbook": ("regions.signals.commands:runbook", "Show what to do about an alert."),
        "drill": ("chaos.drills.commands:drill", "Run a runbook against its fault, under load."),
        "monitoring": ("regions.signals.commands:app", "Export the alerts and the dashboard."),
        "init": ("regions.init.commands:init", "Start a repository of your own to deploy from."),
        "import": ("regions.imports.commands:app", "Bring in an existing community's follows and posts."),
        "affinity": ("regions.affinity:affinity", "Work out whom each reader cares for, for ranking."),
        "plan": ("regions.plan.commands:plan", "Size a deployment."),
        "chaos": ("chaos.commands:app", "Break the regions, and check that the promises hold."),
        "bench": ("chaos.bench.commands:bench", "Measure Everfeed beside the usual recipe."),
    },
    "What a container runs": {
        "api": ("app.commands:api", "Serve the HTTP API of one region."),
        "worker": ("app.commands:worker", "Run one region's worker."),
        "migrate": ("app.commands:migrate", "Create or update the keyspace and its tables."),
    },
}
COMPLETION = (
    "Set up your shell to complete commands.\n\nExample: `everfeed --install-completion --shell bash`"
)


def command_line(in_full: list[str]) -> App:
    """Commands that are not `in_full` have only their summary for help."""
    app = App(
        name="everfeed",
        help="A news feed that runs active-active in several regions.",
        help_format="markdown" if in_full else "plaintext",  # Markdown takes a tenth of a second to import.
        default_parameter=Parameter(negative=()),  # No flag has a --no-flag.
    )
    for title, commands in COMMANDS.items():
        group = Group.create_ordered(title)
        for place, (name, (target, summary)) in enumerate(commands.items()):
            # A summary spares the import, but would hide the help that the command has of its own.
            brief = None if name in in_full else summary
            app.command(target, name=name, help=brief, group=group, sort_key=place)
    app.register_install_completion_command(help=COMPLETION)
    return app


def main() -> None:
    """Exits with 0 on success, 1 on a failure and 2 on a wrong call."""
    # The default of 700 would collect several times in one fan-out or batch of rows.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Collecting garbage at the exit would take a sixth of a short command.
    arguments = sys.argv[1:]
    named = [word for word in arguments[:1] if not word.startswith("-")]
    try:
        command_line(named)(arguments, exit_on_error=False)
    except CycloptsError:  # It has been printed.
        sys.exit(2)
    except Failure as failure:
        print(failure, file=sys.stderr)
        sys.exit(2 if isinstance(failure, WrongCall) else 1)
    except ImportError as error:
        if not isinstance(cause := error.__cause__ or error, ModuleNotFoundError):
            raise
        sys.exit(f"{cause}. This command needs Everfeed installed with its extra, as `everfeed[local]`.")
    except BrokenPipeError:  # As after `| head`. Python would try to flush once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


if __name__ == "__main__":
    main()
