"""Recorded laps as the environment's observations and actions, for behaviour cloning."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from ..driver.errors import GhostlapError
from ..driver.lookahead import Lookahead
from ..driver.settings import Settings
from ..driver.ticks import BEAM_ANGLES_DEG, COUNTDOWN_BELOW_S, as_matrix
from ..simulator.env_actions import (
    PEDALS,
    POSITION_LAG_S,
    pedal_actions,
    target_actions,
    uses_targets,
)
from ..simulator.env_observations import (
    ALL_SENSORS,
    Observer,
    Singles,
    checked_beam_angles,
    new_observer,
    observe_tick,
)
from .lap import Lap


def cloning_arrays(
    laps: Iterable[Lap],
    *,
    sensors: Sequence[str] = ALL_SENSORS,
    lookahead: bool | Lookahead = False,
    actions: str = PEDALS,
    beam_angles_deg: Sequence[float] = BEAM_ANGLES_DEG,
) -> tuple[Singles, Singles]:
    """Observations and actions, a row per tick, as in an environment with the same options.

    Left out are the countdown, reversing (which no action does), and ticks with unknown values.
    """
    targets, angles_deg = uses_targets(actions), checked_beam_angles(beam_angles_deg)
    observer_for = cache(lambda track: new_observer(track, sensors, lookahead))
    pairs = []
    for lap in laps:
        observer = observer_for(lap.track)
        _check_recorded(lap, [*sensors, *([] if targets else ["steer", "accel", "brake"])])
        if "beams_m" in sensors and lap.beam_angles_deg != angles_deg:
            raise GhostlapError(
                f"lap {lap.id} was recorded with other or unknown beam angles; give its "
                "beam_angles_deg, or leave beams_m out of sensors"
            )
        pairs.append(_pairs(lap, observer, _targets(lap) if targets else pedal_actions(lap.ticks)))
    if not pairs:
        raise GhostlapError("there are no laps to clone; make some with 'ghostlap record -o'")
    observations, chosen = map(np.concatenate, zip(*pairs, strict=True))
    return observations, chosen


def _check_recorded(lap: Lap, names: list[str]) -> None:
    missing = [name for name in names if np.isnan(lap.ticks[name]).all()]
    if missing:
        raise GhostlapError(
            f"lap {lap.id} has no {', '.join(missing)}; leave it out, or choose sensors and "
            "actions that it has"
        )


def _targets(lap: Lap) -> Singles:
    """Where the car was, and how fast, as much later as the controllers take to get there."""
    clock_s = lap.ticks["lap_time_s"]
    return target_actions(
        np.interp(clock_s + POSITION_LAG_S, clock_s, lap.ticks["track_position"]),
        np.interp(clock_s + Settings.speed_preview_s, clock_s, lap.ticks["speed_mps"]),
    )


def _pairs(lap: Lap, observer: Observer, actions: Singles) -> tuple[Singles, Singles]:
    rows = as_matrix(lap.ticks)
    known = np.isfinite(rows[:, observer.columns]).all(axis=1) & np.isfinite(actions).all(axis=1)
    kept = known & ~(lap.ticks["lap_time_s"] < COUNTDOWN_BELOW_S) & ~(lap.ticks["gear"] < 0)
    observations = np.empty((int(kept.sum()), observer.size), np.float32)
    for row, observation in zip(rows[kept], observations, strict=True):
        observe_tick(row, *observer, observation)
    return observations, actions[kept]
