"""What a container runs. Each reads its settings from EVERFEED_* variables."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.errors import WrongCall

if TYPE_CHECKING:
    from app.settings import Settings


def api() -> None:
    """Serve a region's HTTP API.

    Example: `EVERFEED_REGION=east ... everfeed api`
    """
    from app.http.server import serve

    with _running("api") as settings:
        serve(settings)


def worker() -> None:
    """Relay a region's journal and fan out every region's events.

    Example: `EVERFEED_REGION=east ... everfeed worker`
    """
    import uvloop

    from app.worker.process import work

    with _running("worker") as settings:
        uvloop.run(work(settings))


def migrate() -> None:
    """Create or update the keyspace and its tables. Safe to repeat.

    Example: `EVERFEED_REGION=east ... everfeed migrate`
    """
    from app.migrate import migrate

    with _running("migrate") as settings:
        migrate(settings)


def settings_from_environment() -> "Settings":
    from pydantic import ValidationError
    from pydantic_settings import SettingsError

    from app.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        raise WrongCall.invalid("EVERFEED_* settings", error) from None
    except SettingsError as error:
        raise WrongCall(f"EVERFEED_* settings: {error}: it must be JSON") from None


@contextmanager
def _running(role: str) -> Iterator["Settings"]:
    from app.logs import log_as_json
    from app.signals import traces

    settings = settings_from_environment()
    log_as_json(region=settings.region, role=role)
    gc.freeze()
    with traces.exporting(settings):
        yield settings
