"""Expectations of what clients see while a region or a link is out."""

from chaos.checkers.available import FAILOVER
from chaos.checkers.clock import STALE_AFTER
from chaos.expectations.base import Expected, Span, during, each_of, feed_pages
from chaos.history import ROUTER, History, Write
from chaos.verdict import Verdict

ADMISSION_MS = 2000  # Letting traffic in is the last step of a restore, which then still has to return.


class NoRequestFails(Expected):
    def judge(self, history: History) -> Verdict:
        requests = during(history)
        failed = [request for request in requests if not request.served]
        return each_of("No request fails", "requests were served", requests, failed)


class TrafficMoves(Expected):
    """From 5 s after the fault began, no request through the router fails."""

    span: Span

    def judge(self, history: History) -> Verdict:
        deadline = self.span.start + FAILOVER
        late = [op for op in during(history) if op.target == ROUTER and op.end > deadline]
        shown = any(op.start < self.span.healing for op in late)
        failed = [op for op in late if not op.served]
        claim = "requests through the router were served from 5 s after the fault began"
        return each_of("Traffic moves", claim, late if shown or failed else [], failed)


class SaysStale(Expected):
    """Once `region` has not heard from `origin` for 5 s, each of its feed pages says so."""

    region: str
    origin: str
    span: Span

    def judge(self, history: History) -> Verdict:
        pages = feed_pages(history, self.region, self.span.bitten + STALE_AFTER, self.span.healing)
        silent = [page for page in pages if not (page.stale and self.origin in page.behind)]
        claim = f"pages from {self.region} said that they were stale and behind on {self.origin}"
        return each_of(f"Says stale in {self.region}", claim, pages, silent)


class CatchesUp(Expected):
    """After the last fault, every region serves fresh pages again."""

    def judge(self, history: History) -> Verdict:
        healed = max((fault.end for fault in history.faults), default=0)
        pages = {region: feed_pages(history, region, healed) for region in history.regions}
        last = [found[-1] for found in pages.values() if found]
        stale = [found[-1] for found in pages.values() if found and all(page.stale for page in found)]
        shown = last if stale or len(last) == len(pages) else []
        return each_of("Catches up", "regions served fresh pages again", shown, stale)


class TakesWrites(Expected):
    """While the fault is in force, `region` acknowledges every write sent to it."""

    region: str
    span: Span

    def judge(self, history: History) -> Verdict:
        found = during(history, self.span.bitten, self.span.healing)
        writes = [op for op in found if isinstance(op, Write) and self.region in (op.target, op.region)]
        refused = [write for write in writes if not write.served]
        claim = f"writes to {self.region} were served during the fault"
        return each_of(f"Takes writes in {self.region}", claim, writes, refused)


class HeldBack(Expected):
    """A re-created region, though its API answers, serves no one until it has been restored."""

    region: str
    span: Span

    def judge(self, history: History) -> Verdict:
        found = during(history, self.span.bitten, max(self.span.healing, self.span.end - ADMISSION_MS))
        answered = [op for op in found if op.status and self.region in (op.target, op.region)]
        claim = f"answers from {self.region} before its restore were refusals"
        return each_of("Held back", claim, answered, [op for op in answered if op.served])
