"""A Plan's own line and three others to blend it with: a safer one, and one down each side."""

from typing import NamedTuple

import numpy as np

from .compiled import compiled
from .line import smooth_line
from .maths import blend
from .plan import Plan, speed_cap_mps
from .records import Table
from .route import build_route, locate, offset_limits
from .stock import stock_car

OWN, SAFE, LEFT, RIGHT = range(4)

_SAFE_EDGE_M = 2.0
_LANE_EDGE_M = 1.3
_LANE_FROM_CENTRE_M = 2.2  # two cars in opposite lanes then have room to wobble
# Shares of the Plan's speed, and of the modelled grip for cornering and for braking.
_SAFE_SHARES = (0.92, 0.78, 0.68)
_LANE_SHARES = (1.0, 0.92, 0.8)
_REACH_M = 15.0
# A slower car runs less wide, and would cut the apexes of a line that counts on running wide. So a
# small margin moves the line this many times as far as the speed; more only costs time.
_LINE_LEAD = 4.0


class Point(NamedTuple):
    offset_m: float
    heading_rad: float
    curvature_per_m: float
    speed_mps: float


def all_routes(plan: Plan, last: int = RIGHT) -> Table:
    """A row of stations for each of OWN, SAFE, LEFT and RIGHT.

    Those after `last` are copies of the Plan's own, which saves making them where they are unused.
    """
    track, car = plan.track, stock_car(plan.car)[0]
    lowest_m, highest_m = offset_limits(track, car, _LANE_EDGE_M)
    variants = (
        (_SAFE_SHARES, offset_limits(track, car, _SAFE_EDGE_M)),
        (_LANE_SHARES, (np.minimum(_LANE_FROM_CENTRE_M, 0.7 * highest_m), highest_m)),
        (_LANE_SHARES, (lowest_m, np.maximum(-_LANE_FROM_CENTRE_M, 0.7 * lowest_m))),
    )
    routes = [plan.route()]
    reach_m = np.full(len(plan.offset_m), _REACH_M)
    for (pace, cornering, braking), (low_m, high_m) in variants[:last]:
        wanted_m = np.clip(plan.offset_m, low_m, high_m)
        offset_m = smooth_line(track, wanted_m, reach_m, low_m, high_m, passes=1)
        cap_mps = speed_cap_mps(track, plan.car, offset_m, cornering, braking, wary_of_crests=True)
        routes.append(build_route(track, car, offset_m, np.minimum(cap_mps, pace * plan.speed_mps)))
    return np.stack(routes + routes[:1] * (RIGHT - last))


@compiled
def _between(first: Point, second: Point, share: float) -> Point:
    # Curvatures blend in a straight line, and the speed that one allows goes as 1 / its root.
    slowness = blend(1.0 / first.speed_mps**2, 1.0 / second.speed_mps**2, share)
    return Point(
        blend(first.offset_m, second.offset_m, share),
        blend(first.heading_rad, second.heading_rad, share),
        blend(first.curvature_per_m, second.curvature_per_m, share),
        1.0 / np.sqrt(slowness),
    )


@compiled
def _at_speed(point: Point, speed_mps: float) -> Point:
    return Point(point.offset_m, point.heading_rad, point.curvature_per_m, speed_mps)


@compiled
def _point_on(routes: Table, which: int, index: int, share: float) -> Point:
    here, then = routes[which, index], routes[which, index + 1]
    return _between(
        Point(here.offset_m, here.heading_rad, here.curvature_per_m, here.speed_mps),
        Point(then.offset_m, then.heading_rad, then.curvature_per_m, then.speed_mps),
        share,
    )


@compiled
def point_at(routes: Table, distance_m: float, margin: float, lane: float) -> Point:
    """The line, `margin` (0 to 1) of the way to the safe one and `lane` (-1 to 1) to the left."""
    index, share = locate(routes, distance_m)
    point = _point_on(routes, OWN, index, share)
    if margin > 0.0:
        safe = _point_on(routes, SAFE, index, share)
        line = _between(point, safe, _LINE_LEAD * margin / (1 + (_LINE_LEAD - 1) * margin))
        point = _at_speed(line, _between(point, safe, margin).speed_mps)
    if lane != 0.0:
        side = _point_on(routes, LEFT if lane > 0.0 else RIGHT, index, share)
        if margin > 0.0:
            side = _at_speed(side, min(side.speed_mps, point.speed_mps))
        point = _between(point, side, abs(lane))
    return point
