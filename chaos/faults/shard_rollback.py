from chaos.faults.cluster import nodes
from chaos.faults.fault import confirm
from chaos.faults.processes import kill
from chaos.faults.shards import ShardFault, wait_for_delivery
from regions.local.deployment import LocalDeployment
from regions.local.startup import start_all

SNAPSHOT = "dump.rdb"


class ShardRollback(ShardFault, frozen=True):
    """A shard is restarted from a snapshot that lacks its latest deliveries."""

    name = "shard-rollback"

    def inject(self, deployment: LocalDeployment) -> None:
        shard = self.victim(deployment)
        primary = shard.primary
        primary.call("SAVE")
        wait_for_delivery(primary, known=primary.deliveries())
        kill(shard.processes)
        start_all([primary.process])
        loaded = int(primary.info("INFO", "persistence")["rdb_last_load_keys_loaded"])
        confirm(loaded, f"{primary.process.name} did not load its snapshot.")

    def heal(self, deployment: LocalDeployment) -> None:
        super().heal(deployment)
        for node in nodes(deployment, self.region):  # Or the next restart would be another rollback.
            (node.process.directory / SNAPSHOT).unlink(missing_ok=True)
