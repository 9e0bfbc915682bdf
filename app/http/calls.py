"""Who is calling, and how a call that succeeds is answered."""

from dataclasses import dataclass
from typing import Annotated, Generic, Literal, NamedTuple, TypeVar

import msgspec
from fastapi import Depends, Query, Request, Response
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from app.errors import Unauthenticated
from app.http.edge import kind_of
from app.http.keys import Keys
from app.region import Region
from app.users import table as users

T = TypeVar("T")
_encode = msgspec.json.Encoder().encode


class _Call(NamedTuple):
    region: Region
    user_id: str


class _Bearer(HTTPBearer):
    """One dependency for the scheme and its check, since each dependency costs every request."""

    async def __call__(self, request: Request) -> _Call:  # type: ignore[override]
        return await caller(request)


async def caller(request: Request) -> _Call:
    return _Call(request.app.state.region, await authenticate(request, bearer_token(request)))


def bearer_token(connection: HTTPConnection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token:
        raise Unauthenticated("send a token in the header `Authorization: Bearer ...`")
    return token


async def authenticate(connection: HTTPConnection, token: str) -> str:
    """The caller, who is charged for the call."""
    state = connection.app.state
    keys: Keys = state.keys
    if not (user_id := keys.remembered(token)):
        user_id = await keys.verify(token)
        state.region.background.start(users.register(state.region.db, user_id))
    connection.scope["user"] = user_id
    state.rates.spend("writes" if kind_of(connection.scope) == "writes" else "reads", user_id)
    return user_id


Call = Annotated[_Call, Depends(_Bearer(bearerFormat="JWT", scheme_name="token"))]
Limit = Annotated[int, Query(ge=1, le=100)]
NextCursor = Annotated[str, Query(description="The `next_cursor` of the page before.")]
Since = Annotated[str, Query(description="A `refresh_token`: only newer posts, each at least once.")]


@dataclass
class Success(Generic[T]):
    status: Literal["SUCCESS"]
    data: T


def success(data: object, held_by: list[str] | None = None, status: int = 200) -> Response:
    headers = {"X-Held-By": ",".join(held_by)} if held_by else None
    return Response(_encode({"status": "SUCCESS", "data": data}), status, headers, "application/json")
