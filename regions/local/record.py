"""The topology that a home was last started with, and the edits that its data would not survive."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from app.errors import WrongCall
from app.settings import revealed
from regions.local.files import write
from regions.topology import Topology

START_OVER = "Undo the edit, or remove all data with `everfeed down --wipe`."


class Record(BaseModel):
    topology: Topology
    file: Path | None = None  # Where the user said that the topology is.
    ids: dict[str, int]  # Of every region that there has ever been.

    @classmethod
    def first(cls, topology: Topology) -> Self:
        return cls(topology=topology, ids={name: region.id for name, region in topology.regions.items()})

    @classmethod
    def read(cls, home: Path) -> Self | None:
        path = home / "run" / "topology.json"
        return cls.model_validate_json(path.read_bytes()) if path.exists() else None

    def save(self, home: Path) -> None:
        write(home / "run" / "topology.json", json.dumps(self.model_dump(), default=revealed, indent=2))

    def edited(self, topology: Topology) -> "Record":
        """The record after the edit, or `WrongCall` with each harmful key and the reason."""
        if faults := self._faults(topology):
            raise WrongCall("\n".join([*faults, START_OVER]))
        return Record(topology=topology, file=self.file, ids=self.ids | Record.first(topology).ids)

    def _faults(self, topology: Topology) -> list[str]:
        faults = []
        owners = {number: name for name, number in self.ids.items()}
        for name, region in topology.regions.items():
            if self.ids.get(name, region.id) != region.id:
                faults.append(f"regions.{name}.id: it was {self.ids[name]}, which is part of its posts' ids.")
            elif (owner := owners.get(region.id, name)) != name:
                faults.append(f"regions.{name}.id: {region.id} is part of the ids of {owner}'s posts.")
        if topology.feed.partitions != (before := self.topology.feed.partitions):
            faults.append(f"feed.partitions: it was {before}, and the journal and topics are laid out by it.")
        if not faults and not topology.regions.keys() & self.topology.regions.keys():
            faults.append(
                f"regions: none is left of {', '.join(self.topology.regions)}, which hold the data."
            )
        return faults
