"""The order in which processes start: side by side, except where one needs another."""

from collections.abc import Iterable, Sequence

import psutil

from app.errors import Failure
from app.schema import TABLES
from regions.local import pidfile
from regions.local.files import write
from regions.local.process import Process
from regions.local.redis import form_cluster
from regions.local.region import LocalRegion
from regions.local.service import EVERFEED
from regions.local.tasks import run
from regions.operating.fleet import Report


def check_room(processes: Iterable[Process]) -> None:
    """Fails before anything starts if the machine lacks the ports or the memory."""
    stopped = [process for process in processes if not process.running]
    for process in stopped:
        process.check_ports()
    needed = sum(process.memory_mb for process in stopped)
    if needed > (available := psutil.virtual_memory().available >> 20):
        largest = max(stopped, key=lambda process: process.memory_mb)
        raise Failure(
            f"Too little memory: {largest.name} and the rest need {needed:,} MB to start, and "
            f"{available:,} MB is available. Close something, or take a region out of the topology."
        )


def start_servers(wan: Process, regions: Sequence[LocalRegion], report: Report) -> None:
    """Returns when Cassandra, Kafka and Redis serve. Object storage and the links are then starting."""
    report("Starting Cassandra, Kafka and Redis")
    start_all([wan])
    replacing = [region.cassandra for region in regions if region.cassandra.replacing]
    intact = [region.cassandra for region in regions if region.cassandra not in replacing]
    for process in (*intact, *(node for r in regions for node in r.redis), *(r.kafka for r in regions)):
        process.start()
    for region in regions:
        region.objects.start()
    for region in regions:
        start_all(region.redis)
        form_cluster(region.redis)
    start_all([region.kafka for region in regions])
    for link in (link for region in regions for link in region.links):
        stop_outdated([link])  # Its Kafka may have been formatted just now.
        link.start()
    start_all(intact)
    start_all(replacing)


def migrate(regions: Sequence[LocalRegion], report: Report) -> None:
    """Runs `everfeed migrate`, unless it has run for these tables and regions."""
    wanted = repr((sorted(region.name for region in regions), TABLES))
    stamps = {region: region.cassandra.directory / "migrated" for region in regions}
    # To a region with no data the deployment looks new, and it would be admitted empty.
    region = next((region for region, stamp in stamps.items() if stamp.exists()), regions[0])
    if not stamps[region].exists() or stamps[region].read_text() != wanted:
        report("Creating the tables")
        for node in regions:
            node.cassandra.wait_for_peers()
        run("Creating the tables", [*EVERFEED, "migrate"], region.api.settings().environment())
    for stamp in stamps.values():
        write(stamp, wanted)


def start_all(processes: Sequence[Process]) -> None:
    for process in processes:
        process.start()
    for process in processes:
        process.wait_ready()


def stop_outdated(processes: Iterable[Process]) -> None:
    pidfile.stop(*(process.pidfile for process in processes if process.outdated))
