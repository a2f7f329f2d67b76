"""A Plan: target speed and lateral position along one track, and how a network gives one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .grip import NO_LIMIT_MPS, grip_cap_mps
from .line import smooth_line, stations_m
from .lookahead import Lookahead
from .network import Network
from .records import Floats, Table
from .route import build_route, offset_limits
from .settings import settings_table
from .stock import car_name, stock_car
from .track import Track

# Raise this whenever a change to the controllers would make a practised Plan drive differently.
CONTROLLERS_VERSION = 1
# Any slower, and the car would be taken for stuck.
SLOWEST_TARGET_MPS = 4.0
# A Plan that has never been tried allows for crests being sharper than the smoothed map has them,
# and for the car staying light beyond them. More is safer on hilly tracks, and slower.
_CREST_SHARPNESS = 1.6
_FLIGHT_STATIONS = 4


@dataclass(frozen=True, eq=False)
class Practised:
    """What practice adds to a Plan. The arrays have a value for each station."""

    controllers: int  # the CONTROLLERS_VERSION that it was tuned with
    standing: bool  # whether it was tuned for a lap from the grid
    lap_time_s: float
    driven_m: Floats  # the offsets that the car really drove
    cornering: Floats  # the shares of the modelled grip that the speeds count on
    braking: Floats


@dataclass(frozen=True, eq=False)
class Plan:
    """The arrays have a value for each of `stations_m(track)`."""

    track: Track
    car: str
    speed_mps: Floats
    offset_m: Floats  # left of the centre line
    settings: Mapping[str, float]  # those that differ from the defaults
    capped_share: float = 0.0  # of the lap, where the grip cap lowered the network's speed
    practised: Practised | None = None

    def route(self) -> Table:
        return build_route(self.track, stock_car(self.car)[0], self.offset_m, self.speed_mps)

    def to_json(self) -> dict[str, Any]:
        practised = self.practised and vars(self.practised)
        return vars(self) | {"track": self.track.to_json(), "practised": practised}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Plan":
        track = Track.from_json(stored["track"])

        def per_station(values: Any) -> Floats:
            array = np.array(values, float)
            if array.shape != stations_m(track).shape or not (np.abs(array) < 1000).all():
                raise ValueError("a Plan needs a sound value for each station")
            return array

        practised = stored["practised"]
        if practised is not None:
            practised = Practised(
                int(practised["controllers"]),
                bool(practised["standing"]),
                float(practised["lap_time_s"]),
                *(per_station(practised[key]) for key in ("driven_m", "cornering", "braking")),
            )
        settings_table(stored["settings"])
        return cls(
            track,
            car_name(str(stored["car"])),
            np.maximum(per_station(stored["speed_mps"]), SLOWEST_TARGET_MPS),
            per_station(stored["offset_m"]),
            dict(stored["settings"]),
            float(stored["capped_share"]),
            practised,
        )


def speed_cap_mps(
    track: Track,
    car: str,
    offset_m: Floats,
    cornering: Floats | float,
    braking: Floats | float,
    *,
    ceiling_mps: Floats | float = NO_LIMIT_MPS,
    wary_of_crests: bool = False,
) -> Floats:
    """The grip cap along a line, counting on these shares of the modelled grip."""
    cars, zeros = stock_car(car), np.zeros(len(offset_m))
    route = build_route(track, cars[0], offset_m, zeros + ceiling_mps)
    if wary_of_crests:
        dips = route["dip_per_m"][:-1]
        crests = np.min([np.roll(dips.clip(max=0), late) for late in range(_FLIGHT_STATIONS)], 0)
        dips[:] = np.minimum(dips, _CREST_SHARPNESS * crests + dips.clip(min=0) / 2)
    return grip_cap_mps(route, cars, zeros + cornering, zeros + braking)


def plan_from_network(
    network: Network, lookahead: Lookahead, track: Track, car: str, overrides: Mapping[str, float]
) -> Plan:
    """Evaluate the network all round the track; then, by default, smooth it and cap it by grip."""
    distance_m = stations_m(track)
    speed_mps, position = network.predict(lookahead.angles(track, distance_m)).T
    speed_mps = np.maximum(speed_mps, SLOWEST_TARGET_MPS)
    offset_m = position * track.segments["width_m"][track.index_at(distance_m)] / 2
    settings = settings_table(overrides)[0]
    if settings.published_only:
        return Plan(track, car, speed_mps, offset_m, overrides)
    limits = offset_limits(track, stock_car(car)[0], settings.edge_margin_m)
    offset_m = smooth_line(track, offset_m, speed_mps * settings.smoothing_s, *limits)
    cap_mps = speed_cap_mps(
        track, car, offset_m, settings.cornering_grip, settings.braking_grip, wary_of_crests=True
    )
    capped_share = float(np.mean(cap_mps < speed_mps))
    return Plan(track, car, np.minimum(speed_mps, cap_mps), offset_m, overrides, capped_share)
