"""The record that every change by an operator leaves."""

import getpass
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from app.clock import now_us
from app.operating.shapes import AuditRecord
from regions.operating.fleet import QUICKLY, Fleet, Report, in_any, in_each


@contextmanager
def audited(fleet: Fleet, action: str, report: Report, sick: str | None = None) -> Iterator[None]:
    """Records the block's beginning and its outcome. An outage of the record must not hold up the remedy."""
    record = AuditRecord(now_us(), _operator(), action)
    keepers = _save(fleet, record, [name for name in fleet.names if name != sick])
    keepers = keepers or _save(fleet, record, [sick] if sick else [])
    outcome = "done"
    try:
        yield
    except BaseException as error:
        outcome = f"failed: {error}" if isinstance(error, Exception) else "interrupted"
        raise
    finally:
        if not _save(fleet, replace(record, outcome=outcome), keepers or fleet.names):
            report(f"No region took the audit record of: {action}")


def newest(fleet: Fleet, count: int) -> list[AuditRecord]:
    """From every region that answers, since they may not have met. Oldest first."""
    found, _ = in_any(
        fleet.names, lambda name: fleet.ask(name, "GET /audit", list[AuditRecord], None, 5, count=count)
    )
    records = (record for some in found.values() for record in some)
    ordered = sorted(records, key=lambda record: (record.began, record.outcome is not None))
    return list({record.began: record for record in ordered}.values())[-count:]


def _operator() -> str:
    """The token is shared, so this is the caller's own word."""
    user = f"uid {os.getuid()}"
    with suppress(KeyError, OSError):  # A container's user may have no name.
        user = getpass.getuser()
    return os.environ.get("EVERFEED_OPERATOR") or f"{user}@{socket.gethostname()}"


def _save(fleet: Fleet, record: AuditRecord, names: list[str]) -> list[str]:
    """Returns those that took it."""
    return list(in_each(names, lambda name: fleet.tell(name, "PUT /audit", record, QUICKLY))[0])
