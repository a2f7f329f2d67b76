"""A Plan: target speed and lateral position along one track, and how a network gives one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .grip import grip_cap_mps
from .line import smooth_line, stations_m
from .lookahead import Lookahead
from .network import Network
from .records import Floats, Table
from .route import build_route, offset_limits
from .settings import settings_table
from .stock import stock_car
from .track import Track

# Any slower, and the car would be taken for stuck.
SLOWEST_TARGET_MPS = 4.0


@dataclass(frozen=True, eq=False)
class Plan:
    """The arrays have a value for each of `stations_m(track)`."""

    track: Track
    car: str
    speed_mps: Floats
    offset_m: Floats  # left of the centre line
    settings: Mapping[str, float]  # those that differ from the defaults
    capped_share: float = 0.0  # of the lap, where the grip cap lowered the network's speed

    def route(self) -> Table:
        margin_m = settings_table(self.settings)[0]["edge_margin_m"]
        car = stock_car(self.car)[0]
        return build_route(self.track, car, self.offset_m, self.speed_mps, margin_m)


def plan_from_network(
    network: Network, lookahead: Lookahead, track: Track, car: str, overrides: Mapping[str, float]
) -> Plan:
    """Evaluate the network all round the track; then, by default, smooth it and cap it by grip."""
    distance_m = stations_m(track)
    speed_mps, position = network.predict(lookahead.angles(track, distance_m)).T
    speed_mps = np.maximum(speed_mps, SLOWEST_TARGET_MPS)
    offset_m = position * track.segments["width_m"][track.index_at(distance_m)] / 2
    settings, cars = settings_table(overrides), stock_car(car)
    if settings[0].published_only:
        return Plan(track, car, speed_mps, offset_m, overrides)
    limits = offset_limits(track, cars[0], settings[0].edge_margin_m)
    offset_m = smooth_line(track, offset_m, speed_mps * settings[0].smoothing_s, *limits)
    cap_mps = grip_cap_mps(Plan(track, car, speed_mps, offset_m, overrides).route(), cars, settings)
    capped_share = float(np.mean(cap_mps < speed_mps))
    return Plan(track, car, np.minimum(speed_mps, cap_mps), offset_m, overrides, capped_share)
