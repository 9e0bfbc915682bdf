"""A region's Apache Cassandra: one node, and a data centre of the cluster that spans the regions."""

import json
from collections.abc import Mapping
from pathlib import Path

from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile
from cassandra.policies import DCAwareRoundRobinPolicy

from regions.local.files import write
from regions.local.ports import BEHIND_WAN, HOST, Address
from regions.local.process import Launch, RegionalProcess
from regions.local.programs import CASSANDRA, LIGHT_JVM, java
from regions.local.tasks import run
from regions.waiting import wait_until

KEYSPACE = "everfeed"

# The JDK's internals that Cassandra reaches into.
INTERNALS = [
    f"--add-opens={module}/{package}=ALL-UNNAMED"
    for module, packages in {
        "java.base": "java.io java.lang java.lang.module java.lang.reflect java.math java.net java.nio "
        "java.util java.util.concurrent java.util.concurrent.atomic jdk.internal.loader jdk.internal.math "
        "jdk.internal.misc jdk.internal.module jdk.internal.ref jdk.internal.reflect jdk.internal.util.jar "
        "sun.nio.ch",
        "java.management.rmi": "com.sun.jmx.remote.internal.rmi",
        "java.management": "com.sun.jmx.remote.security",
        "java.rmi": "sun.rmi.registry sun.rmi.server",
        "java.sql": "java.sql",
        "jdk.management": "com.sun.management.internal",
        "jdk.unsupported": "sun.misc",
    }.items()
    for package in packages.split()
]

# Its idle threads look for work every 10 µs, which takes a third of its CPU here. Linux can space their looks out.
SLACK_TIMERS = ("sh", "-c", 'echo 600000 > /proc/self/timerslack_ns; exec "$@"', "sh")

LOGBACK = """<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date{ISO8601} %level %logger{0} %msg%n</pattern></encoder>
  </appender>
  <logger name="org.apache.cassandra.service.StorageService" level="INFO"/>
  <logger name="org.apache.cassandra.gms" level="INFO"/>
  <logger name="org.apache.cassandra.service.GCInspector" level="INFO"/>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>
"""


class Cassandra(RegionalProcess):
    role = "cassandra"
    memory_mb = 600

    @property
    def port(self) -> int:
        return self.ports.cql

    @property
    def listens(self) -> list[Address]:
        return [*super().listens, Address(BEHIND_WAN, self.ports.gossip), Address(HOST, self.ports.jmx)]

    @property
    def replacing(self) -> bool:
        """Whether it lost its disk and a peer remembers it. It can then start only while that peer runs."""
        return self._joined.exists() and not self._intact.exists() and self._cluster_survives

    def launch(self) -> Launch:
        properties = {
            "cassandra-foreground": "yes",
            "cassandra.config": (self.config / "cassandra.yaml").as_uri(),
            "cassandra.storagedir": self.directory,
            "cassandra.jmx.local.port": self.ports.jmx,
            "cassandra.skip_wait_for_gossip_to_settle": 0,
            "cassandra.shutdown_announce_in_ms": 200,
            "cassandra.approximate_time_precision_ms": 10,  # The default wakes a thread 500 times a second.
            "cassandra.set_sep_thread_name": "false",
            "cassandra.reset_bootstrap_progress": "true",  # Or a second rebuild would stream nothing.
            "java.rmi.server.hostname": HOST,
        }
        command = java(
            1024,
            # The optimising compiler would take a core for minutes after every start.
            *("-Xms512m", "-Xmn192m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", *INTERNALS),
            *(f"-javaagent:{jar}" for jar in (CASSANDRA.path / "lib").glob("jamm-*.jar")),
            *(f"-D{name}={value}" for name, value in properties.items()),
            *("-cp", f".:{CASSANDRA.class_path}", "org.apache.cassandra.service.CassandraDaemon"),
        )
        files = {
            "cassandra.yaml": json.dumps(self._settings(), indent=2, ensure_ascii=False),
            "cassandra-rackdc.properties": f"dc={self.region}\nrack=rack1\n",
            "logback.xml": LOGBACK,
            "triggers/.keep": "",
        }
        return Launch([*SLACK_TIMERS, *command], files=files)

    def prepare(self) -> Mapping[str, str]:
        if not self._cluster_survives:  # A new cluster remembers no one.
            for node in self._nodes:
                node._joined.unlink(missing_ok=True)
        # The ring delay is how long a starting node listens for peers, and a replacement must hear one.
        options = "-Dcassandra.ring_delay_ms=1000"
        if self.replacing:
            options = (
                "-Dcassandra.ring_delay_ms=20000 -Dcassandra.allow_unsafe_replace=true "
                f"-Dcassandra.replace_address_first_boot={HOST}:{self.ports.gossip}"
            )
        return {"JDK_JAVA_OPTIONS": options}

    def wait_ready(self) -> None:
        super().wait_ready()
        write(self._joined, "")
        write(self._intact, "")

    def wait_for_peers(self) -> None:
        """Returns once it knows every data centre, which a keyspace needs before it can name them."""
        profile = ExecutionProfile(DCAwareRoundRobinPolicy(self.region))
        with Cluster(
            [HOST],
            self.port,
            protocol_version=4,
            execution_profiles={EXEC_PROFILE_DEFAULT: profile},
            schema_metadata_enabled=False,
            connect_timeout=30,
            control_connection_timeout=30,
        ) as cluster:
            session = cluster.connect()

            def known() -> set[str]:
                rows = session.execute("SELECT data_center, tokens FROM system.peers_v2")
                return {row.data_center for row in rows if row.tokens}

            wait_until(lambda: known() >= set(self.peers), 60, f"{self.name} has not heard from its peers")

    def rebuild(self, source: str) -> None:
        """Streams every row of the keyspace from the source region."""
        nodetool = java(128, *LIGHT_JVM, *INTERNALS, "-cp", f".:{CASSANDRA.class_path}")
        nodetool += ["org.apache.cassandra.tools.NodeTool", "-h", HOST, "-p", str(self.ports.jmx)]
        command = [*nodetool, "rebuild", "-ks", KEYSPACE, "--", source]
        run(f"Rebuilding {self.name} from {source}", command, directory=self.config)

    @property
    def _nodes(self) -> list["Cassandra"]:
        return [Cassandra(self.topology, self.home, name) for name in sorted(self.topology.regions)]

    @property
    def _cluster_survives(self) -> bool:
        return any(node._intact.exists() for node in self._nodes)

    @property
    def _joined(self) -> Path:
        return self.home / "run" / f"{self.name}.joined"

    @property
    def _intact(self) -> Path:
        return self.directory / "joined"

    def _settings(self) -> dict[str, object]:
        seeds = (f"{HOST}:{node.ports.gossip}" for node in self._nodes)
        return {
            "cluster_name": "everfeed",
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "GossipingPropertyFileSnitch",
            "seed_provider": [
                {
                    "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
                    "parameters": [{"seeds": ",".join(seeds)}],
                }
            ],
            "num_tokens": 1,
            "initial_token": str(self.topology.regions[self.region].id << 59),
            "auto_bootstrap": False,
            "auto_snapshot": False,
            "storage_compatibility_mode": "NONE",
            "listen_address": BEHIND_WAN,
            "broadcast_address": HOST,
            "storage_port": self.ports.gossip,
            "rpc_address": HOST,
            "native_transport_port": self.port,
            "commitlog_sync": "batch",  # The default loses acknowledged writes to a SIGKILL.
            "commitlog_total_space": "96MiB",  # What a restart after a kill must replay.
            "flush_compression": "none",
            "commitlog_segment_size": "8MiB",
            "batch_size_warn_threshold": "1024KiB",  # Imports write in unlogged batches.
            "batch_size_fail_threshold": "4096KiB",
            "unlogged_batch_across_partitions_warn_threshold": 1000,
        }
