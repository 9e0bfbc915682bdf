"""One scenario, from the first request to its report."""

from collections.abc import Callable
from pathlib import Path

from app.errors import Failure, WrongCall
from chaos.checkers import has_enough
from chaos.expectations import CatchesUp, Observed
from chaos.faults import ledger
from chaos.faults.fault import Missed
from chaos.health import wait_whole
from chaos.report import Brief, Report, publish
from chaos.report.logs import capturing_logs
from chaos.run import Options, Run, Scenario
from chaos.workload import Endpoints, Workload
from regions.local.deployment import LocalDeployment

QUIET_SECONDS = 2


def run_scenario(
    deployment: LocalDeployment,
    scenario: Scenario,
    folder: Path,
    seed: int = 1,
    options: Options = Options(),  # noqa: B008
    say: Callable[[str], None] = lambda _: None,
) -> Report:
    """Runs it on regions that are up, and writes its report into `folder`.

    However the run ends, Ctrl-C included, its faults are healed and what was recorded is reported. It
    raises a Failure only if the regions are unfit for a run, before it or after it.
    """
    if waiting := ledger.in_force(deployment):
        raise Failure(f"{waiting[0].fault} is still in force. Run `everfeed chaos heal` first.")
    urls = {region: deployment.url(region) for region in deployment.topology.regions}
    say("setting up the community")
    wait_whole(deployment)
    with Workload(Endpoints(deployment.router_url, urls, deployment.token), seed, options.rate) as workload:
        run = Run(deployment, workload, seed, options, say)
        with capturing_logs(deployment.processes(), folder / "logs"):
            workload.set_up()
            try:
                _play(run, scenario)
            except BaseException as error:
                run.expect(Observed("Ran to its end", "inconclusive", str(error) or "It was interrupted."))
                raise
            finally:
                say("judging")
                brief = Brief(
                    scenario.name, scenario.description, run.expectations, scenario.must_fail, run.rehearsal
                )
                report = publish(folder, brief, workload.history(run.faults))
    return report


def _play(run: Run, scenario: Scenario) -> None:
    run.workload.start()
    try:
        run.hold(QUIET_SECONDS)
        scenario.script(run)
        run.recover()
        run.hold(1)
        run.show(CatchesUp())
        run.until(has_enough)
    except WrongCall:
        raise
    except Missed as missed:
        run.expect(Observed("The fault bit", "inconclusive", str(missed)))
    except Failure as failure:
        run.expect(Observed("Recovers", "fail", str(failure)))
    finally:
        run.workload.stop()
        if ledger.in_force(run.deployment):
            run.say("healing what is still in force")
            ledger.heal_all(run.deployment)
    run.say("reading every feed in every region")
    run.workload.read_final()
