"""What the faults share that kill processes."""

import signal
from collections.abc import Sequence
from typing import ClassVar

from chaos.faults.fault import Fault, confirm
from regions.local.deployment import LocalDeployment
from regions.local.process import Process
from regions.local.startup import start_all


class Crash(Fault, frozen=True):
    """A region's processes of one role are killed, and later restarted on their disks."""

    role: ClassVar[str]

    def inject(self, deployment: LocalDeployment) -> None:
        kill(deployment.processes(self.region, self.role))

    def heal(self, deployment: LocalDeployment) -> None:
        start_all(deployment.processes(self.region, self.role))


def kill(processes: Sequence[Process]) -> None:
    """Kills all in the same instant, as a power cut would."""
    confirm(processes, "There is no such process to kill.")
    for process in processes:
        confirm(process.running, f"{process.name} was not running.")
    for process in processes:
        process.signal(signal.SIGKILL)
    for process in processes:
        process.kill()
        confirm(not process.running, f"{process.name} survived.")


def destroy(processes: Sequence[Process]) -> None:
    kill(processes)
    for process in processes:
        process.wipe()
