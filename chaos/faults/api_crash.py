from chaos.faults.fault import Layer
from chaos.faults.processes import Crash
from chaos.history import Excuses
from regions.topology import Topology


class ApiCrash(Crash, frozen=True):
    """A region's API is killed, with whatever requests it was serving."""

    name = "api-crash"
    role = "api"
    layer = Layer.SERVICE

    def excuses(self, topology: Topology) -> Excuses:
        return Excuses(down=(self.region,), cut_off=(self.region,))
