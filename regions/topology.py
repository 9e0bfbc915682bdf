"""The one description of which regions exist and how big they are."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from app.errors import WrongCall
from app.settings import Feed, Ranking, RegionId, RegionName, Section, Signals, revealed
from regions.cloud import AwsRegion, Cloud, OwnCassandra, Size

DEFAULT = Path(__file__).with_name("everfeed.toml")


class Region(Section):
    id: RegionId = Field(description="Part of every post id: never changed or reused.")
    aws: AwsRegion = Field(description="The AWS region.")
    nearest: list[RegionName] = Field([], description="Peers, nearest first; the rest follow in file order.")
    share: float = Field(1, gt=0, allow_inf_nan=False, description="Its weight among the users, for `plan`.")
    bias: int = Field(0, ge=-99, le=99, description="Widens or narrows its area, in routing by geography.")
    size: Size = Size()
    cassandra: OwnCassandra | None = None


class Local(Section):
    base_port: int = Field(20_000, ge=1024, le=31_000, description="The first port of the local regions.")
    wan_round_trip_ms: int = Field(70, ge=0, le=800, description="The delay between two local regions.")


class Topology(Section):
    regions: dict[RegionName, Region] = Field(min_length=1)
    feed: Feed = Feed()
    ranking: Ranking = Ranking()
    signals: Signals = Signals()
    local: Local = Local()
    cloud: Cloud = Cloud()

    @model_validator(mode="after")
    def _regions_agree(self) -> Self:
        owners: dict[int, str] = {}
        for name, region in self.regions.items():
            if name == "global":
                raise ValueError("regions.global: the name is taken by the stack that spans the regions")
            if (owner := owners.setdefault(region.id, name)) != name:
                raise ValueError(f"regions.{name}.id: {region.id} is already the id of {owner}")
            for peer in region.nearest:
                if peer == name or peer not in self.regions:
                    raise ValueError(f"regions.{name}.nearest: {peer} is not one of the other regions")
        return self

    def known(self, name: str) -> str:
        if name not in self.regions:
            raise WrongCall(f"There is no region {name}. The regions are {', '.join(self.regions)}.")
        return name

    def peers_of(self, name: str) -> list[str]:
        """The other regions, nearest first."""
        return [peer for peer in dict.fromkeys([*self.regions[name].nearest, *self.regions]) if peer != name]


def load(file: Path | None = None) -> Topology:
    """The topology in `file`, or in the working directory's everfeed.toml, or the packaged one."""
    path = file or next(path for path in (Path("everfeed.toml"), DEFAULT) if path.exists())
    try:
        return Topology.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        raise WrongCall.invalid(str(path), error) from None
    except (OSError, ValueError) as error:
        raise WrongCall(f"{path}: {error}") from None


def save(topology: Topology, file: Path) -> None:
    file.write_text("".join(_toml(topology.model_dump(exclude_defaults=True))), "utf-8")


def _toml(table: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _toml(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key} = {json.dumps(value, default=revealed, ensure_ascii=False)}\n"
