"""The stand-in for CloudFront as a process. `cdn_server` is its program."""

import json

from app.settings import Media
from regions.local import ports
from regions.local.identity import Identity
from regions.local.objects import FOLDER, Objects
from regions.local.ports import HOST, RegionPorts
from regions.local.process import Launch, Process
from regions.local.programs import PYTHON

KEY_ID = "local"


class Cdn(Process):
    role = "cdn"
    memory_mb = 50

    @property
    def port(self) -> int:
        return ports.cdn(self.topology)

    def media(self, region: str) -> Media:
        """What that region's service is told."""
        return Media(
            buckets={
                name: Objects(self.topology, self.home, name).bucket(region) for name in self.topology.regions
            },
            cdn_url=self.url,
            signing_key_id=KEY_ID,
            signing_key=Identity(self.home).cdn_private_key,
        )

    def launch(self) -> Launch:
        config = {
            "host": HOST,
            "port": self.port,
            "key_id": KEY_ID,
            "public_key": Identity(self.home).cdn_public_key,
            "origins": {
                name: f"http://{HOST}:{RegionPorts(self.topology, name).seaweed('filer')}{FOLDER}"
                for name in self.topology.regions
            },
        }
        return Launch(
            [PYTHON, "-m", "regions.local.cdn_server", "cdn.json"], files={"cdn.json": json.dumps(config)}
        )
