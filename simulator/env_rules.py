"""An episode's progress, and why it ends. The judge sees only what an SCR server sends."""

import math
from collections.abc import Callable, Collection
from numbers import Integral

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError, unknown_name
from ..driver.records import Record, Table
from ..driver.ticks import Sensors

REASONS = ("", "finished", "off_road", "backwards", "out", "stuck", "time_limit", "race_over")
RUNNING, FINISHED, OFF_ROAD, BACKWARDS, OUT, STUCK, TIME_LIMIT, RACE_OVER = range(len(REASONS))
FIRST_TRUNCATION = STUCK  # the reasons before it terminate
OPTIONAL_ENDINGS = (REASONS[OFF_ROAD], REASONS[BACKWARDS], REASONS[STUCK])

# A car is stuck once it has taken this long to get this much further.
STUCK_S = 10.0
STUCK_M = 5.0

# From the sensors after a step, the metres gained in it, and the reason if it ended the episode.
Reward = Callable[[Sensors, float, str], float]
REWARDS: dict[str, Reward] = {
    "progress": lambda sensors, progress_m, reason: progress_m,
    "centred": lambda sensors, progress_m, reason: (
        progress_m - abs(progress_m * sensors.track_position)
    ),
}


class Episode(Record):
    # The rules
    track_length_m: float
    laps: int
    from_grid: bool
    targets: bool
    ticks_per_step: int
    time_limit_s: float
    ends_off_road: bool
    ends_backwards: bool
    ends_stuck: bool

    # How it stands
    reason: int
    progress_m: float  # in the last step
    raced_m: float
    time_s: float
    start_m: float
    crossings: int  # of the start line, less those in reverse
    earlier_laps_s: float
    milestone_m: float
    milestone_s: float


def new_episode(
    track_length_m: float,
    *,
    laps: int,
    from_grid: bool,
    targets: bool,
    ticks_per_step: int,
    time_limit_s: float,
    end_on: Collection[str],
) -> Table:
    for name, count in (("laps", laps), ("ticks_per_step", ticks_per_step)):
        if not (isinstance(count, Integral) and count >= 1):
            raise GhostlapError(f"{name} is {count!r}; give a whole number of 1 or more")
    if not time_limit_s > 0:
        raise GhostlapError(f"time_limit_s is {time_limit_s}; give a positive time")
    if isinstance(end_on, str):
        raise GhostlapError(f"end_on is {end_on!r}; give a list such as ['off_road']")
    for name in end_on:
        if name not in OPTIONAL_ENDINGS:
            raise unknown_name("ending", str(name), OPTIONAL_ENDINGS)
    return Episode.table(
        track_length_m=track_length_m,
        laps=laps,
        from_grid=from_grid,
        targets=targets,
        ticks_per_step=ticks_per_step,
        time_limit_s=time_limit_s,
        **{f"ends_{name}": True for name in end_on},
    )


def find_reward(reward: str | Reward) -> Reward:
    if callable(reward):
        return reward
    if reward not in REWARDS:
        raise unknown_name("reward", str(reward), REWARDS)
    return REWARDS[reward]


@compiled
def _has_finished(episode: Episode) -> bool:
    if episode.from_grid:  # which is before the line
        return episode.crossings > episode.laps
    return episode.raced_m >= episode.laps * episode.track_length_m


@compiled
def judge_tick(sensors: Sensors, interruption: int, episode: Episode) -> None:
    """Move the episode on by a tick. `interruption` is OUT, RACE_OVER or RUNNING."""
    length_m = episode.track_length_m
    in_lap_m = sensors.distance_m - episode.start_m
    episode.crossings = round((episode.raced_m - in_lap_m) / length_m)
    raced_m = in_lap_m + episode.crossings * length_m
    episode.progress_m += raced_m - episode.raced_m
    episode.raced_m = raced_m
    if episode.earlier_laps_s + sensors.lap_time_s < episode.time_s:
        episode.earlier_laps_s += sensors.last_lap_time_s
    episode.time_s = episode.earlier_laps_s + sensors.lap_time_s
    if raced_m >= episode.milestone_m + STUCK_M:
        episode.milestone_m, episode.milestone_s = raced_m, episode.time_s

    if episode.ends_off_road and abs(sensors.track_position) > 1.0:
        episode.reason = OFF_ROAD
    elif episode.ends_backwards and abs(sensors.angle_rad) > math.pi / 2:
        episode.reason = BACKWARDS
    elif _has_finished(episode):
        episode.reason = FINISHED
    elif interruption != RUNNING:
        episode.reason = interruption
    elif episode.ends_stuck and episode.time_s - episode.milestone_s >= STUCK_S:
        episode.reason = STUCK
    elif episode.time_s >= episode.time_limit_s:
        episode.reason = TIME_LIMIT
