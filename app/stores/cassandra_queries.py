"""Sends prepared statements at a third of the CPU that the driver's `execute_async` takes.

Only success is handled here. At anything else the driver gets the statement, with its retries and re-preparing,
which is safe because every statement of ours is idempotent.
"""

import asyncio
from io import BytesIO
from typing import Any

from cassandra import ConsistencyLevel, OperationTimedOut
from cassandra.bytesio import BytesIOReader
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Session
from cassandra.connection import ConnectionException
from cassandra.deserializers import make_deserializers
from cassandra.obj_parser import ListParser
from cassandra.parsing import ParseDesc
from cassandra.pool import NoConnectionsAvailable
from cassandra.protocol import BatchMessage, ExecuteMessage, ProtocolHandler, ResultMessage
from cassandra.query import BatchStatement

from app.stores.cassandra_reactor import Reactor

TIMEOUT = 3.0
PROTOCOL = 4

Row = tuple[Any, ...]
Page = tuple[list[Row], bytes | None]  # With the state from which the next one is fetched, if there is one.

_KIND_BYTES = 4
_parse_rows = ListParser().parse_rows


class Decoder:
    """Of one statement's answers. Those that fit a page all start alike, so that start is parsed only once."""

    def __init__(self) -> None:
        self._start = b""
        self._columns: Any = None

    def __call__(
        self, version: int, types: Any, stream: int, flags: int, opcode: int, body: bytes, *rest: Any
    ) -> Any:
        plain = not flags and opcode == ResultMessage.opcode
        if plain and self._start and body.startswith(self._start):
            return _parse_rows(BytesIOReader(body[len(self._start) :]), self._columns), None
        message = ProtocolHandler.decode_message(version, types, stream, flags, opcode, body, *rest)
        if not isinstance(message, ResultMessage):
            return message
        if plain and message.column_types and not message.paging_state:
            self._learn(message, body)
        return message.parsed_rows or [], message.paging_state

    def _learn(self, message: Any, body: bytes) -> None:
        (reading := BytesIO(body)).seek(_KIND_BYTES)
        message.recv_results_metadata(reading, {})
        names, kinds = message.column_names, message.column_types
        self._start = body[: reading.tell()]
        self._columns = ParseDesc(names, kinds, None, names, make_deserializers(kinds), PROTOCOL)


class Sender:
    def __init__(self, session: Session, reactor: type[Reactor]) -> None:
        self.session = session
        self._reactor = reactor
        self._plan = session.get_execution_profile(EXEC_PROFILE_DEFAULT).load_balancing_policy.make_query_plan

    async def send(
        self, statement: Any, decoder: Decoder, paging_state: bytes | None = None
    ) -> Page | Exception:
        loop, on_loop = self._reactor.loop, self._reactor.on_loop
        answered: asyncio.Future[Any] = loop.create_future()

        def answer(outcome: object) -> None:
            on_loop(_settle, answered, outcome)

        timer = loop.call_later(TIMEOUT, answer, _TOO_LATE)
        try:
            if self._send_directly(statement, decoder, paging_state, answer):
                if type(outcome := await answered) is tuple or outcome is _TOO_LATE:
                    return outcome
                answered = loop.create_future()
            response = self.session.execute_async(statement, paging_state=paging_state)
            response.add_callbacks(answer, answer)
            if isinstance(outcome := await answered, Exception):
                return outcome
            return outcome or [], response.result().paging_state
        finally:
            timer.cancel()

    def _send_directly(
        self, statement: Any, decoder: Decoder, paging_state: bytes | None, answer: Any
    ) -> bool:
        """To the host that the driver would choose, on the driver's connection."""
        session = self.session
        if not (pool := session._pools.get(next(iter(self._plan(session.keyspace, statement)), None))):
            return False
        try:
            connection, stream = pool.borrow_connection(timeout=0)
        except (ConnectionException, NoConnectionsAvailable):
            return False
        # Queries that were never answered keep their streams.
        if connection.in_flight > connection.orphaned_threshold:
            connection.defunct(OperationTimedOut())

        def received(outcome: object) -> None:
            pool.return_connection(connection)
            answer(outcome)

        try:
            connection.send_msg(self._message(statement, paging_state), stream, received, decoder=decoder)
        except ConnectionException as error:
            received(error)
        return True

    def _message(self, statement: Any, paging_state: bytes | None) -> Any:
        level: ConsistencyLevel = statement.consistency_level
        time = self.session.cluster.timestamp_generator()
        if isinstance(statement, BatchStatement):
            return BatchMessage(statement.batch_type, statement._statements_and_parameters, level, None, time)
        query_id = statement.prepared_statement.query_id
        return ExecuteMessage(
            query_id, statement.values, level, None, statement.fetch_size, paging_state, time
        )


_TOO_LATE = OperationTimedOut()


def _settle(answered: asyncio.Future[Any], outcome: object) -> None:
    if not answered.done():
        answered.set_result(outcome)
