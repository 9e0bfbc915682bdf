"""The workload's synchronous face. Its clients run on an event loop in a thread of their own."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from random import Random
from threading import Thread
from typing import Self, TypeVar

from msgspec.structs import replace

from chaos.community import ACCOUNTS, Community
from chaos.history import FaultWindow, History, Operation, Write, now
from chaos.workload import mix, phases
from chaos.workload.transport import Endpoints, Transport
from chaos.workload.world import World
from regions.waiting import Timeout, wait_until

Result = TypeVar("Result")

EVIDENCE_SECONDS = 60


class Workload:
    """One run, at `rate` requests a second, on accounts of its own or on `users` who have never been used.

    with Workload(Endpoints(router_url, {"east": east_url, "west": west_url}, token), seed=1) as workload:
        workload.set_up()
        workload.start()
        ...  # Inject faults and heal them.
        workload.stop()
        workload.read_final()
        history = workload.history(faults)
    """

    def __init__(
        self, endpoints: Endpoints, seed: int = 0, rate: float = 25.0, users: Sequence[str] | None = None
    ) -> None:
        run = secrets.token_hex(4)
        accounts = [f"chaos-{run}-{number}" for number in range(ACCOUNTS)] if users is None else list(users)
        self._borrowed_accounts = users is not None
        self.endpoints, self.seed, self.rate = endpoints, seed, rate
        self.community = Community.generate(seed, accounts)
        self.operations: list[Operation] = []
        """Those that have ended so far."""
        self._random = Random(seed)
        self._load: Future[None] | None = None

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="workload", daemon=True)
        self._thread.start()
        self._world = self._submit(self._open()).result()
        return self

    def __exit__(self, *_: object) -> None:
        self._submit(self._close()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def set_up(self) -> None:
        """Raises Failure if a region does not serve, or if a given user has a past."""
        if self._borrowed_accounts:
            self._submit(phases.refuse_used_accounts(self._world)).result()
        self._submit(phases.set_up(self._world, self._random)).result()

    def start(self) -> None:
        """Returns at once, with the load running."""
        self._world.phase = "run"
        self._load = self._submit(mix.run(self._world, self._random, self.rate))

    def until(self, shown: Callable[[History], object], faults: Sequence[FaultWindow] = ()) -> None:
        """Lets the load run until the history so far shows something, or for a minute. The verdicts say which."""
        with suppress(Timeout):
            wait_until(lambda: shown(self._submit(self._so_far(faults)).result()), EVIDENCE_SECONDS, "")

    def stop(self) -> None:
        """Returns when the last request has ended."""
        self._loop.call_soon_threadsafe(self._world.stopping.set)
        if self._load:
            self._load.result()

    def read_final(self) -> None:
        """Once the regions have caught up, or have had their time to."""
        self._submit(phases.settle(self._world)).result()
        self._world.phase = "final"
        self._submit(phases.read_final(self._world)).result()

    def history(self, faults: Iterable[FaultWindow] = ()) -> History:
        operations = sorted(self.operations, key=lambda operation: operation.start)
        regions = tuple(self.endpoints.regions)
        return History(regions=regions, operations=operations, faults=list(faults), seed=self.seed)

    def _submit(self, work: Coroutine[None, None, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _so_far(self, faults: Sequence[FaultWindow]) -> History:
        """Up to the oldest request under way, so that no read has seen a write that the history lacks."""
        cut = min(self._world.transport.under_way, default=now())
        history = self.history(replace(fault, end=fault.end or now()) for fault in faults)
        history.operations = [
            op for op in history.operations if (op.start if isinstance(op, Write) else op.end) < cut
        ]
        return history

    async def _open(self) -> World:
        return World(
            Transport(self.endpoints), tuple(self.endpoints.regions), self.community, self.operations
        )

    async def _close(self) -> None:
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        await self._world.transport.close()
