import signal

import httpx

from tests.support import eventually


def test_the_router_stays_away_until_a_recovered_cassandra_has_caught_up(damaged):
    def health():
        answer = httpx.get(f"{damaged.url('east')}/health/region")
        body = answer.json()
        return answer.status_code, "cassandra" in body["unhealthy"], (body["lag"]["west"] or 99) > 5

    (link,), (cassandra,) = (damaged.processes("east", role) for role in ("link", "cassandra"))
    link.signal(signal.SIGSTOP)
    try:
        cassandra.signal(signal.SIGSTOP)
        try:
            eventually(health, (503, True, True))
        finally:
            cassandra.signal(signal.SIGCONT)
        eventually(lambda: health()[1], False)
        assert health() == (503, False, True)
    finally:
        link.signal(signal.SIGCONT)
    eventually(health, (200, False, False), seconds=40)
