"""A Driver: what a user saves and races, and its file."""

import gzip
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from .errors import GhostlapError
from .files import MALFORMED, check_format, replacing
from .lookahead import Lookahead
from .network import Network, Scale
from .plan import Plan, plan_from_network
from .settings import settings_table
from .stock import DEFAULT_CAR, car_name
from .track import Track

FORMAT_VERSION = 1
LARGEST_DRIVER_BYTES = 64_000_000  # once unpacked
SHIPPED_DRIVER = Path(__file__).with_name("data") / "shipped.driver"


@dataclass(frozen=True, eq=False)
class Driver:
    network: Network  # lookahead angles in; speed in m/s and track position (-1 to 1) out
    lookahead: Lookahead
    settings: Mapping[str, float] = field(default_factory=dict)  # where not the default
    training: Mapping[str, Any] = field(default_factory=dict)  # how it was made, as JSON
    plans: tuple[Plan, ...] = ()  # practised, at most one for each track and car

    def __post_init__(self) -> None:
        if (self.network.sizes[0], self.network.sizes[-1]) != (self.lookahead.size, 2):
            raise ValueError("a driver's network takes its lookahead, and has two outputs")
        settings_table(self.settings)

    def plan(self, track: Track, car: str = DEFAULT_CAR) -> Plan:
        """The practised Plan for this track and car, or else the network's."""
        car = car_name(car)
        for plan in self.plans:
            if (plan.track, plan.car) == (track, car):
                return plan
        return plan_from_network(self.network, self.lookahead, track, car, self.settings)

    def with_plan(self, plan: Plan) -> "Driver":
        others = (old for old in self.plans if (old.track, old.car) != (plan.track, plan.car))
        return replace(self, plans=(*others, plan))


def save_driver(driver: Driver, path: str | Path) -> None:
    """The same driver always gives the same bytes."""
    stored: dict[str, Any] = {"format": "ghostlap driver", "version": FORMAT_VERSION}
    stored |= asdict(replace(driver, plans=()))
    stored["plans"] = [plan.to_json() for plan in driver.plans]
    text = json.dumps(
        stored, default=lambda array: array.tolist(), allow_nan=False, ensure_ascii=False
    )
    with replacing(Path(path)) as stream:
        # A name from a file's name may hold bytes that are not UTF-8, which could not be loaded.
        stream.write(gzip.compress(text.encode(errors="replace"), mtime=0))


def load_driver(path: str | Path = SHIPPED_DRIVER) -> Driver:
    """Without a path, the driver that ships with ghostlap."""
    try:
        with gzip.open(path) as stream:
            text = stream.read(LARGEST_DRIVER_BYTES + 1)
        if len(text) > LARGEST_DRIVER_BYTES:
            raise GhostlapError(
                f"{path} unpacks to over {LARGEST_DRIVER_BYTES // 10**6} MB, which no driver does"
            )
        stored = orjson.loads(text)  # json would take a tenth of a client's start-up
        check_format(Path(path), stored, "driver", FORMAT_VERSION)
        return _driver_from(stored)
    except (gzip.BadGzipFile, zlib.error, EOFError, *MALFORMED) as error:
        raise GhostlapError(
            f"{path} is not a ghostlap driver, or is cut off or damaged; "
            "make one with 'ghostlap train'"
        ) from error
    except OSError as error:
        raise GhostlapError(
            f"cannot read the driver {path}: {error.strerror}; give a file from 'ghostlap train'"
        ) from error


def _driver_from(stored: Mapping[str, Any]) -> Driver:
    network, lookahead = stored["network"], stored["lookahead"]
    scales = [
        Scale(np.array(network[key]["low"], float), np.array(network[key]["span"], float))
        for key in ("input_scale", "output_scale")
    ]
    return Driver(
        Network(tuple(map(int, network["sizes"])), np.array(network["weights"], float), *scales),
        Lookahead(tuple(map(float, lookahead["edges_m"])), int(lookahead["segments"])),
        dict(stored["settings"]),
        dict(stored["training"]),
        tuple(map(Plan.from_json, stored["plans"])),
    )
