"""The console's routes. Only a request makes it work, so it costs nothing while no page is open."""

import asyncio
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from app.errors import Conflict, Failure, NotFound, WrongCall
from app.users.names import check_user_id
from chaos.console import community, guard, reports
from chaos.console.buttons import COMMANDS, Button, Terminal, healing
from chaos.console.client import Client
from chaos.console.view import region_view
from chaos.faults import ledger
from regions.local.deployment import LocalDeployment

PAGE = Path(__file__).with_name("page")
STATUSES: dict[type[Failure], int] = {WrongCall: 400, NotFound: 404, Conflict: 409}

Body = TypeVar("Body", bound=BaseModel)


class Reading(BaseModel):
    reader: Annotated[str, AfterValidator(check_user_id)]


class Aimed(BaseModel):
    region: str


class Posting(Reading, Aimed):
    content: str
    key: str = Field(pattern=r"^[0-9a-f-]{1,64}$")


class Press(Aimed):
    button: Button


class Routes:
    def __init__(self, home: Path) -> None:
        self._home, self._reports, self._terminal = home, home / "reports", Terminal(home)

    @property
    def _deployment(self) -> LocalDeployment:
        """Opened for each request, since `everfeed up` may have changed the topology."""
        return LocalDeployment.open(home=self._home)

    async def page(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def state(self, request: web.Request) -> web.Response:
        reader, deployment = Reading.model_validate(dict(request.query)).reader, self._deployment
        # Before the regions are asked, so that the page never shows a job as done without its effect.
        job = msgspec.to_builtins(self._terminal.job)
        views = [region_view(deployment, name, reader) for name in deployment.topology.regions]
        regions = await asyncio.gather(*views)
        faults = [{"name": e.fault.name, "region": e.fault.region} for e in ledger.in_force(deployment)]
        return _json({"regions": regions, "faults": faults, "job": job, "router": deployment.router_url})

    async def post(self, request: web.Request) -> web.Response:
        sent = await _body(request, Posting)
        client = Client(self._deployment, sent.region, sent.reader)
        return _json({"held_by": await asyncio.to_thread(client.post, sent.content, sent.key)})

    async def gather(self, request: web.Request) -> web.Response:
        reader, deployment = (await _body(request, Reading)).reader, self._deployment
        statuses = [await asyncio.to_thread(deployment.status, name) for name in deployment.topology.regions]
        if not (serving := [status.name for status in statuses if status.state == "serving"]):
            raise Failure("No region is in service.")
        await asyncio.to_thread(community.gather, deployment, reader, serving)
        return _json({})

    async def chatter(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(community.chatter, self._deployment, (await _body(request, Aimed)).region)
        return _json({})

    async def press(self, request: web.Request) -> web.Response:
        press = await _body(request, Press)
        self._deployment.topology.known(press.region)  # Only the name of a region may reach a command line.
        self._terminal.start(press.button, [(*COMMANDS[press.button], press.region)])
        return _json(self._terminal.job)

    async def heal(self, _: web.Request) -> web.Response:
        self._terminal.start("heal", healing(self._deployment))
        return _json(self._terminal.job)

    async def list_reports(self, _: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(reports.listed, self._reports))

    async def report(self, request: web.Request) -> web.FileResponse:
        page = reports.page_of(self._reports, request.match_info["folder"])
        return web.FileResponse(page, headers=guard.REPORT_HEADERS)


def console(home: Path) -> web.Application:
    routes, server = Routes(home), web.Application(middlewares=[guard.only_own_page, _failures_as_text])
    server.on_response_prepare.append(guard.add_headers)
    server.add_routes(
        [
            web.get("/", routes.page),
            web.static("/page", PAGE),
            web.get("/api/state", routes.state),
            web.post("/api/post", routes.post),
            web.post("/api/community", routes.gather),
            web.post("/api/chatter", routes.chatter),
            web.post("/api/press", routes.press),
            web.post("/api/heal", routes.heal),
            web.get("/api/reports", routes.list_reports),
            web.get("/reports/{folder:.+}/report.html", routes.report),
        ]
    )
    return server


@web.middleware
async def _failures_as_text(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        return web.Response(status=400, text=str(WrongCall.invalid("", error)))
    except Failure as failure:
        return web.Response(status=STATUSES.get(type(failure), 502), text=str(failure))


async def _body(request: web.Request, kind: type[Body]) -> Body:
    return kind.model_validate_json(await request.read())


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
