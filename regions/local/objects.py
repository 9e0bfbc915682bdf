"""SeaweedFS, which stands in for S3: a server a region, and a copier that brings it its peers' objects."""

import json
from contextlib import suppress
from pathlib import Path

from app.errors import Failure
from app.media.layout import SCRATCH, SCRATCH_DAYS
from app.settings import Bucket
from regions.local.identity import Identity
from regions.local.ports import BEHIND_WAN, HOST, SEAWEED_PARTS, SEAWEED_SOCKETS, Address, RegionPorts
from regions.local.process import Launch, RegionalProcess
from regions.local.programs import PYTHON, SEAWEED
from regions.status import succeeds

BUCKET = "media"
FOLDER = f"/buckets/{BUCKET}"  # The bucket, to the filer.
ACCESS_KEY = "everfeed"


class Objects(RegionalProcess):
    role = "objects"
    memory_mb = 120

    @property
    def port(self) -> int:
        return self.ports.seaweed("s3")

    @property
    def listens(self) -> list[Address]:
        kinds = (self.ports.seaweed, self.ports.seaweed_grpc)
        return [Address(HOST, port(part)) for part in SEAWEED_PARTS for port in kinds]

    def check_ports(self) -> None:
        super().check_ports()
        for part in SEAWEED_PARTS:
            socket = Path(f"{SEAWEED_SOCKETS}{part}-grpc-{self.ports.seaweed_grpc(part)}.sock")
            try:
                socket.unlink(missing_ok=True)
            except PermissionError:
                raise Failure(
                    f"{self.name} cannot start: another user has left {socket}."
                    f" Have {SEAWEED_SOCKETS}* removed, or set another local.base_port."
                ) from None

    def bucket(self, seen_from: str) -> Bucket:
        return Bucket(
            name=BUCKET,
            aws_region=self.topology.regions[self.region].aws,
            endpoint=f"http://{HOST if seen_from == self.region else BEHIND_WAN}:{self.port}",
            access_key=ACCESS_KEY,
            secret_key=Identity(self.home).storage_key,
        )

    def launch(self) -> Launch:
        options: dict[str, object] = {
            "ip": HOST,  # Or it would advertise and dial the machine's outside address.
            "ip.bind": HOST,
            "dir": self.directory,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.preStopSeconds": 0,
            "volume.minFreeSpace": "100MiB",
            "filer.allowedOrigins": self.url,  # It has no password: keep web pages out.
            "s3.config": "s3.json",
            "s3.port.iceberg": 0,
            # Relative, since a socket's path must be short.
            "filer.localSocket": "filer.sock",
            "s3.localSocket": "s3.sock",
        }
        for part in SEAWEED_PARTS:
            options[f"{part}.port"] = self.ports.seaweed(part)
            options[f"{part}.port.grpc"] = self.ports.seaweed_grpc(part)
        credentials = {"accessKey": ACCESS_KEY, "secretKey": Identity(self.home).storage_key}
        service = {"name": ACCESS_KEY, "credentials": [credentials], "actions": ["Admin"]}
        return Launch(
            _weed("server", {"filer": "true", "s3": "true"} | options),
            {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"},
            {"s3.json": json.dumps({"identities": [service]})},
        )

    def answers(self) -> bool:
        """Its master takes no writes for its first 15 seconds."""
        room = f"http://{HOST}:{self.ports.seaweed('master')}/dir/assign?collection={BUCKET}"
        return succeeds(room) and super().answers()

    def wait_ready(self) -> None:
        """Returns once it has its bucket."""
        super().wait_ready()
        if not (stamp := self.directory / "bucket-made").exists():
            self._make_bucket()
            stamp.touch()

    def _make_bucket(self) -> None:
        from app.stores.objects import s3_client

        client = s3_client(self.bucket(self.region), read_seconds=30)
        # The copier may have been first.
        with suppress(client.exceptions.BucketAlreadyExists, client.exceptions.BucketAlreadyOwnedByYou):
            client.create_bucket(Bucket=BUCKET)
        rules = [
            {
                "ID": prefix,
                "Status": "Enabled",
                "Filter": {"Prefix": prefix},
                "Expiration": {"Days": SCRATCH_DAYS},
            }
            for prefix in SCRATCH
        ]
        client.put_bucket_lifecycle_configuration(Bucket=BUCKET, LifecycleConfiguration={"Rules": rules})


class Copier(RegionalProcess):
    """Follows one peer across the WAN. Copies are passed on, so a ring of copiers reaches every region."""

    role = "copier"
    memory_mb = 60

    @property
    def port(self) -> int:
        return self.ports.copier

    def launch(self) -> Launch:
        ring = sorted(self.topology.regions)
        source = RegionPorts(self.topology, ring[ring.index(self.region) - 1])
        options: dict[str, object] = {"isActivePassive": "true", "metricsIp": HOST, "metricsPort": self.port}
        filers = []
        for side, host, ports in (("a", BEHIND_WAN, source), ("b", HOST, self.ports)):
            options[side] = f"{host}:{ports.seaweed('filer')}.{ports.seaweed_grpc('filer')}"
            options[f"{side}.path"] = FOLDER
            filers.append(f"http://{host}:{ports.seaweed('filer')}/healthz")
        sync = _weed("filer.sync", options | {"a.filerProxy": "true"})
        # Once running it waits out any outage, but one at its start would end it.
        return Launch([PYTHON, "-m", "regions.local.when_up", *filers, "--", *sync])

    def answers(self) -> bool:
        """A region starts without its peers."""
        return True


def _weed(command: str, options: dict[str, object]) -> list[str]:
    flags = (f"-{name}={value}" for name, value in options.items())
    return [str(SEAWEED.program("weed")), "-logtostderr=true", command, *flags]
