from typing import Annotated

from cyclopts import Parameter, validators

from app.clock import now_ms
from app.errors import Failure
from regions.arguments import TopologyFile, checked_user
from regions.operating import verify as verifying
from regions.operating.audit import audited
from regions.operating.commands import open_fleet
from regions.operating.fleet import Fleet, Report
from regions.operating.readers import recent_readers
from regions.operating.survey import survey
from regions.operating.verify import Findings
from regions.terminal import moment, progress, show, table

Count = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10_000))]

_MOST_SHOWN = 40


def verify(
    *users: str, sample: Count = 25, depth: Count = 100, repair: bool = False, topology: TopologyFile = None
) -> None:
    """Compare readers' cached feeds with Cassandra, and the regions with each other. It is right under load.

    Example: `everfeed verify --sample 100`

    Parameters
    ----------
    users
        The readers. By default, a sample of those who read in the last few minutes.
    sample
        The size of that sample.
    depth
        How many of each feed's newest entries.
    repair
        Drop from the cache what differs from Cassandra, and compare again.
    """
    fleet, readers = open_fleet(topology), list(dict.fromkeys(map(checked_user, users)))
    with progress() as report:
        names, before = _comparable(fleet, report)
        if not (readers := readers or recent_readers(fleet, names)[:sample]):
            raise Failure("No one has read a feed in the last five minutes. Name the readers to compare.")
        report(f"Comparing {len(readers):,} feeds in {', '.join(names)}, up to {moment(before)}")
        findings = verifying.verify(fleet, names, readers, before, depth)
        if repair and (wrong := {each.reader for each in findings.differences if each.in_cache}):
            _list(findings)
            with audited(fleet, f"verify --repair (readers: {len(wrong)})", report):
                verifying.repair(fleet, findings.differences, before, depth)
            report("Repaired them. Comparing again")
            findings = verifying.verify(fleet, names, readers, before, depth)
    _list(findings)
    if faults := _faults(findings):
        raise Failure("\n".join(faults))
    show(
        f"No difference in {findings.entries:,} entries of {len(readers):,} readers."
        f" {findings.cached:,} of their {len(readers) * len(names):,} timelines were cached."
    )


def _comparable(fleet: Fleet, report: Report) -> tuple[list[str], int]:
    """The regions to compare, and the time up to which all of them vouch for their feeds."""
    names, lags = [], []
    for glance in survey(fleet):
        region = glance.status
        if region.state in ("serving", "evacuated") and "cassandra" not in region.unhealthy:
            names.append(region.name)
            lags += [lag for lag in region.lag.values() if lag is not None]
        elif glance.held_out:
            report(f"Leaving out {region.name}, which is out of service and {region.condition}")
        else:
            raise Failure(f"{region.name} cannot be compared: it is {region.condition}, and not evacuated.")
    if not lags:
        raise Failure("No region vouches for its feeds yet. See `everfeed status`.")
    return names, now_ms() - int(max(lags) * 1_000)


def _list(findings: Findings) -> None:
    rows = [
        (
            each.reader,
            str(each.entry),
            f"{each.region}'s {'cache' if each.in_cache else 'Cassandra'} {each.fact}",
        )
        for each in findings.differences
    ]
    if rows:
        show(table(("reader", "entry", "difference"), rows[:_MOST_SHOWN]))
    if len(rows) > _MOST_SHOWN:
        show(f"And {len(rows) - _MOST_SHOWN:,} more.")


def _faults(findings: Findings) -> list[str]:
    faults = []
    if any(each.in_cache for each in findings.differences):
        faults.append("Cached feeds differ from Cassandra. `everfeed verify --repair READER...` mends them.")
    if not all(each.in_cache for each in findings.differences):
        faults.append(
            "The regions' Cassandras differ. `everfeed explain READER ENTRY` shows which lacks a write."
            " `everfeed region restore NAME --rebuild` copies a peer's rows into it."
        )
    if findings.unsettled:
        faults.append(
            f"Inconclusive: {len(findings.unsettled):,} feeds differ, but `as_of` has not moved far enough to"
            " tell that from writes on their way. See `everfeed status`."
        )
    return faults
