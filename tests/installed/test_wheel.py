"""Everfeed as a team gets it: a wheel in an environment of its own, run far from the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from regions.local.shutdown import shut_down
from regions.local.tasks import inherited_environment
from tests.support import http

ROOT = Path(__file__).parents[2]
# Nothing comes from the checkout, and what one process has compiled is kept for the next.
ENVIRONMENT = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "", "UV_SYSTEM_CERTS": "1"}


def run(*command, within):
    environment = inherited_environment() | ENVIRONMENT
    result = subprocess.run(command, cwd=within, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def everfeed(tmp_path):
    """Runs the installed command in `tmp_path / "team"`, which starts empty."""
    uv, team = find_uv_bin(), tmp_path / "team"
    run(uv, "build", "--out-dir", "dist", ROOT, within=tmp_path)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run(uv, "venv", "--python", sys.executable, "env", within=tmp_path)
    pins = ROOT / "constraints.txt"
    run(uv, "pip", "install", "--python", "env", "--constraints", pins, f"{wheel}[local]", within=tmp_path)
    team.mkdir()
    yield lambda *arguments: run(tmp_path / "env" / "bin" / "everfeed", *arguments, within=team)
    shut_down(team / ".everfeed", wipe=True)


@pytest.mark.timeout(1800)  # On a new machine, this is the test that fetches the servers.
def test_a_wheel_brings_up_regions_and_runs_a_scenario_and_a_drill(everfeed, tmp_path):
    team = tmp_path / "team"
    everfeed("init")
    wheel = re.search(r"^(\S+\.whl)\[", (team / "requirements.txt").read_text(), re.M)[1]
    assert (team / wheel).exists() and "infra.program" in (team / "pulumi" / "__main__.py").read_text()
    topology = team / "everfeed.toml"
    topology.write_text(topology.read_text().replace("base_port = 20000", "base_port = 26000"))

    console = everfeed("up").split()[-1]
    assert http.get(f"{console}/page/main.js").status_code == 200
    everfeed("chaos", "run", "api-crash", "--short")
    everfeed("drill", "workers-down")
    reports = http.get(f"{console}/api/reports").json()
    assert [(report["title"], report["result"]) for report in reports] == [
        ("drill-workers-down", "pass"),
        ("api-crash", "pass"),
    ]

    sockets = list(Path("/tmp").glob("seaweedfs-*-260??.sock"))
    everfeed("down", "--wipe")
    assert sockets and not any(socket.exists() for socket in sockets)
