"""The line of least time for the point-mass model, by sequential quadratic programming."""

from typing import Any, NamedTuple

import numpy as np
import piqp
from scipy import sparse

from ..driver.grip import COMBINED_EXPONENT, NO_LIMIT_MPS, grip_cap_mps
from ..driver.line import curvature_jacobian, line_shape, next_station, step_jacobian
from ..driver.maths import GRAVITY_MPS2
from ..driver.records import Floats, Table
from ..driver.route import build_route
from ..driver.track import Track
from .practice_model import limits_along, reachable_mps

# How far the line may move in each round: the linearisation holds only nearby.
ROUNDS_M = (2.5, 2.5, 2.0, 1.5, 1.0, 0.7, 0.4, 0.2)
# Seconds charged for the integral of the squared lateral jerk. Less gives a quicker model lap,
# with changes of direction that a real car cannot follow.
JERK_COST = 1e-4
# The same for the squared lateral acceleration: sliding tyres drag, even when flat out.
SCRUB_COST = 2e-5
# Cornering lost per unit of acceleration, as weight leaves the front wheels.
_UNDERSTEER = 0.35
# Tangents to the ellipse of grip, as angles from pure cornering.
_FACETS_RAD = (0.35, 0.75, 1.2)


class Allowance(NamedTuple):
    """Per station: the shares of the modelled grip to count on, and the offsets to stay within."""

    cornering: Floats
    braking: Floats
    lowest_m: Floats
    highest_m: Floats


def _grip_rows(limits: Table, faster: Table, allowance: Allowance) -> tuple[Any, Floats]:
    """Inequalities on (offset change, speed change, acceleration, cornering), and their bounds.

    `faster` holds the limits at 1 m/s more, since downforce makes them grow.
    """
    nothing = np.zeros(len(limits))
    cornering, braking = allowance.cornering, allowance.braking
    # Each facet is: along * acceleration + across * |cornering| <= share * limits[key].
    facets = [(along, 1.0, cornering, "cornering") for along in (nothing, nothing + _UNDERSTEER)]
    dual = COMBINED_EXPONENT / (COMBINED_EXPONENT - 1)
    for angle in _FACETS_RAD:
        slowing = cornering * limits["cornering"] / (braking * limits["braking"])
        pulling = cornering * limits["driven_cornering"] / limits["traction"]
        reach = np.linalg.norm([np.sin(angle), np.cos(angle)], dual)
        facets.append((-np.sin(angle) * slowing, np.cos(angle), reach * cornering, "cornering"))
        facets.append((np.sin(angle) * pulling, np.cos(angle), cornering, "driven_cornering"))
    rows, bounds = [], []
    for along, across, share, key in facets:
        for side in (1, -1):
            growth = share * (faster[key] - limits[key])
            rows.append(
                [sparse.diags(part) for part in (nothing, -growth, along, nothing + side * across)]
            )
            bounds.append(share * limits[key])
    return sparse.bmat(rows, format="csc"), np.concatenate(bounds)


def _improve(
    track: Track, cars: Table, offset_m: Floats, allowance: Allowance, reach_m: float
) -> Floats:
    count = len(offset_m)
    route = build_route(track, cars[0], offset_m, np.full(count, NO_LIMIT_MPS))
    cap_mps = grip_cap_mps(route, cars, allowance.cornering, allowance.braking)
    speed = reachable_mps(route, cars, cap_mps)
    limits, faster = limits_along(route, cars, speed), limits_along(route, cars, speed + 1)
    shape = line_shape(track, offset_m)
    diagonal, one, following = sparse.diags, sparse.eye(count), next_station(count)
    steps, step_s = step_jacobian(shape), shape.step_m / speed
    stretch = steps.real
    bending = curvature_jacobian(shape)
    bending -= diagonal(shape.curvature_per_m / 2) @ (stretch + following.T @ stretch)

    # Speed follows from acceleration, and cornering from speed and curvature.
    gain_mps2 = (np.roll(speed, -1) ** 2 - speed**2) / (2 * shape.step_m)
    by_speed = diagonal(1 / shape.step_m) @ (following - one) @ diagonal(speed)
    by_speed += diagonal(faster["resistance"] - limits["resistance"])
    equations = [
        [-diagonal(gain_mps2) @ stretch, by_speed, -one, None],
        [diagonal(speed**2) @ bending, diagonal(2 * speed * shape.curvature_per_m), None, -one],
    ]
    cornering_mps2 = speed**2 * shape.curvature_per_m + GRAVITY_MPS2 * route["bank"][:-1]

    change = (following - one).T @ diagonal(1 / step_s) @ (following - one)
    costs = [
        steps.imag.T @ diagonal(step_s) @ steps.imag + diagonal(1e-4 * step_s),
        diagonal(2 * step_s / speed**2),
        diagonal(1e-6 * step_s),
        2 * JERK_COST * change + diagonal(2 * SCRUB_COST * step_s),
    ]
    inequalities, bounds = _grip_rows(limits, faster, allowance)
    free = np.full(count, np.inf)
    solver = piqp.SparseSolver()
    solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = 1e-4
    solver.setup(
        P=sparse.block_diag(costs, format="csc"),
        c=np.concatenate([stretch.T @ step_s, -step_s / speed, np.zeros(2 * count)]),
        A=sparse.bmat(equations, format="csc"),
        b=-np.concatenate([gain_mps2 + limits["resistance"], cornering_mps2]),
        G=inequalities,
        h_u=bounds,
        x_l=np.concatenate(
            [
                np.maximum(allowance.lowest_m - offset_m, -reach_m),
                -speed / 2,
                -allowance.braking * limits["braking"],
                -free,
            ]
        ),
        x_u=np.concatenate(
            [
                np.minimum(allowance.highest_m - offset_m, reach_m),
                speed / 4,
                np.minimum(limits["engine"], limits["traction"]),
                free,
            ]
        ),
    )
    if solver.solve() != piqp.PIQP_SOLVED:
        return offset_m
    return np.asarray(offset_m + solver.result.x[:count])


def quickest_line(
    track: Track,
    cars: Table,
    offset_m: Floats,
    allowance: Allowance,
    rounds_m: tuple[float, ...] = ROUNDS_M,
) -> Floats:
    """Improve a smooth line."""
    for reach_m in rounds_m:
        offset_m = np.clip(offset_m, allowance.lowest_m, allowance.highest_m)
        offset_m = _improve(track, cars, offset_m, allowance, reach_m)
    return offset_m
