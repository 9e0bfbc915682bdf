"""The console as a process. It injects faults, so its program is `chaos.console`, which is only named here."""

from regions.local import ports
from regions.local.process import Launch, Process
from regions.local.programs import PYTHON


class WebConsole(Process):
    role = "console"
    memory_mb = 100

    @property
    def port(self) -> int:
        return ports.console(self.topology)

    def launch(self) -> Launch:
        return Launch([PYTHON, "-m", "chaos.console", str(self.port)], {"EVERFEED_HOME": str(self.home)})
