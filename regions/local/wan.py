"""Toxiproxy as the network between the regions. Its client hides errors, so every change is read back."""

import json
import os
from dataclasses import dataclass
from typing import Any, Literal

from app.errors import Failure
from regions.local import ports
from regions.local.ports import BEHIND_WAN, HOST, Address, RegionPorts
from regions.local.process import Launch, Process
from regions.local.programs import TOXIPROXY

Kind = Literal["gossip", "copy", "mirror", "objects", "changes", "chunks"]
Stream = Literal["upstream", "downstream"]  # From the source to the target, and back.
Toxic = tuple[str, Stream, dict[str, int]]  # Its type, stream and attributes.


@dataclass(frozen=True)
class Link:
    """The connections that `source` opens to `target`. With no source, all the target's peers share it."""

    wan: "Wan"
    kind: Kind
    source: str | None
    target: str
    listen: Address
    upstream: Address

    @property
    def name(self) -> str:
        return "_".join(filter(None, (self.kind, self.source, self.target)))

    @property
    def healthy(self) -> bool:
        return bool(self._proxy().enabled) and self._toxics() == self._distance()

    def refuse(self) -> None:
        """Closes its connections and refuses new ones."""
        self._proxy().disable()
        self._confirm(not self._proxy().enabled)

    def swallow(self, stream: Stream = "upstream") -> None:
        """Keeps its connections open and drops their bytes in one direction."""
        self._set(self._toxics() | {f"swallow_{stream}": ("timeout", stream, {"timeout": 0})})

    def delay(self, ms: int) -> None:
        """Lengthens the round trip."""
        self._set(self._toxics() | {"delay": _latency("upstream", ms)})

    def heal(self) -> None:
        self._set(self._distance())
        if not (proxy := self._proxy()).enabled:
            proxy.enable()
        self._confirm(self.healthy)

    def lay(self) -> None:
        """Gives it the WAN's latency, and leaves any fault in place."""
        self._set(self._toxics() | self._distance())

    def _distance(self) -> dict[str, Toxic]:
        there, odd = divmod(self.wan.topology.local.wan_round_trip_ms, 2)
        return {"there": _latency("upstream", there), "back": _latency("downstream", there + odd)}

    def _set(self, wanted: dict[str, Toxic]) -> None:
        proxy, present = self._proxy(), self._toxics()
        if present == wanted:
            return
        for name, toxic in present.items():
            if wanted.get(name) != toxic:
                proxy.destroy_toxic(name)
        for name, toxic in wanted.items():
            if present.get(name) != toxic:
                proxy.add_toxic(name=name, type=toxic[0], stream=toxic[1], attributes=toxic[2])
        self._confirm(self._toxics() == wanted)

    def _toxics(self) -> dict[str, Toxic]:
        return {name: (t.type, t.stream, t.attributes) for name, t in self._proxy().toxics().items()}

    def _proxy(self) -> Any:
        if (proxy := self.wan.client().get_proxy(self.name)) is None:
            raise self.wan.failure(f"has no link {self.name}")
        return proxy

    def _confirm(self, done: bool) -> None:
        if not done:
            raise self.wan.failure(f"did not change {self.name}")


class Wan(Process):
    role = "wan"

    @property
    def port(self) -> int:
        return ports.wan(self.topology)

    @property
    def listens(self) -> list[Address]:
        return [*super().listens, *(link.listen for link in self.links())]

    def links(
        self, kind: str | None = None, source: str | None = None, target: str | None = None
    ) -> list[Link]:
        return [
            link
            for region in self.topology.regions
            for link in self._links_to(region)
            if kind in (None, link.kind) and source in (None, link.source) and target in (None, link.target)
        ]

    def heal(self) -> None:
        for link in self.links():
            link.heal()

    def launch(self) -> Launch:
        proxies = [
            {"name": x.name, "listen": str(x.listen), "upstream": str(x.upstream)} for x in self.links()
        ]
        command = [
            str(TOXIPROXY.path / "server"),
            f"-host={HOST}",
            f"-port={self.port}",
            "-config=links.json",
        ]
        return Launch(command, {"LOG_LEVEL": "fatal"}, {"links.json": json.dumps(proxies, indent=2)})

    def wait_ready(self) -> None:
        super().wait_ready()
        for link in self.links():
            link.lay()

    def client(self) -> Any:
        from toxiproxy import Toxiproxy  # Imported late to keep operators' commands quick.

        if not self.running:
            raise Failure("The WAN is not running. `everfeed up` starts it.")
        # The client takes no options: its address is global, and it would go through $http_proxy.
        if HOST not in (direct := os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")):
            os.environ["no_proxy"] = f"{direct},{HOST}".lstrip(",")
        client = Toxiproxy()
        client.update_api_consumer(HOST, self.port)
        return client

    def _links_to(self, target: str) -> list[Link]:
        at = RegionPorts(self.topology, target)
        links = [Link(self, "gossip", None, target, Address(HOST, at.gossip), Address(BEHIND_WAN, at.gossip))]
        storage: dict[Kind, int] = {
            "objects": at.seaweed("s3"),
            "changes": at.seaweed_grpc("filer"),
            "chunks": at.seaweed("filer"),
        }
        for kind, port in storage.items():
            links.append(Link(self, kind, None, target, Address(BEHIND_WAN, port), Address(HOST, port)))
        for source in sorted(self.topology.peers_of(target)):
            cql, kafka = at.cql_from(source), at.kafka_from(source)
            links += [
                Link(self, "copy", source, target, Address(HOST, cql), Address(HOST, at.cql)),
                Link(self, "mirror", source, target, Address(HOST, kafka), Address(BEHIND_WAN, kafka)),
            ]
        return links


def _latency(stream: Stream, ms: int) -> Toxic:
    return "latency", stream, {"latency": ms, "jitter": 0}
