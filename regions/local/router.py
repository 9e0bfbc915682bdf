"""Caddy, which stands in for DNS: it sends a client to the nearest healthy region."""

from regions.local import ports
from regions.local.ports import HOST, RegionPorts
from regions.local.process import Launch, Process
from regions.local.programs import TOOLS
from regions.status import probe

CLIENT_REGION = "X-Client-Region"

SITE = """{{
	admin off
	auto_https off
	persist_config off
	grace_period 2s
	log {{
		level WARN
	}}
}}

http://:{port} {{
	bind {host}
{routes}}}
"""

# A request that could not connect is tried again, and `fail_duration` makes that go elsewhere.
# Idle connections are dropped before the API would drop them.
ROUTE = """
	@{region} {matcher}
	reverse_proxy @{region} {upstreams} {{
		lb_policy first
		lb_try_duration 3s
		lb_try_interval 20ms
		fail_duration 1s
		health_uri /health/region
		health_interval 500ms
		health_timeout 2s
		transport http {{
			keepalive 4s
			compression off
		}}
	}}
"""


class Router(Process):
    role = "router"

    @property
    def port(self) -> int:
        return ports.router(self.topology)

    def launch(self) -> Launch:
        """A client that names no region, or an unknown one, is in the first."""
        first, *others = self.topology.regions
        routes = [self._route(name, f"header {CLIENT_REGION} {name}") for name in others]
        routes.append(self._route(first, "path *"))
        site = SITE.format(host=HOST, port=self.port, routes="\troute {" + "".join(routes) + "\t}\n")
        return Launch(
            [str(TOOLS.program("caddy")), "run", "--config", "Caddyfile"],
            {"XDG_DATA_HOME": str(self.directory), "XDG_CONFIG_HOME": str(self.directory)},
            {"Caddyfile": site},
        )

    def region_for(self, client_region: str) -> str | None:
        """The region that serves a client who is there, if any does."""
        answer = probe(f"{self.url}/health/live", {CLIENT_REGION: client_region}, seconds=1)
        return answer.headers.get("X-Region") if answer else None

    def _route(self, region: str, matcher: str) -> str:
        nearest = [region, *self.topology.peers_of(region)]
        upstreams = " ".join(f"{HOST}:{RegionPorts(self.topology, name).api}" for name in nearest)
        return ROUTE.format(region=region, matcher=matcher, upstreams=upstreams)
