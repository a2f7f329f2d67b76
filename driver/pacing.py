"""Keeping a client in step with its server.

A server reads one datagram a tick. After one late or repeated reply, every later reply would be a
tick late, until the client holds one back. The focus sensor shows whether that has happened: its
reading comes with the first state after the server has read the request.
"""

from .compiled import compiled
from .messages import NO_FOCUS_DEG
from .records import Record, Table
from .ticks import Tick

_MEAN_TICK_S = 0.021
_PROBE_EVERY_S = 1.1  # the server answers at most once a second
_NEW_LAP_S = 5.0  # a larger step of the clock is the start line
_OLDEST_STRAGGLER_S = 1.0
_MOST_HELD = 25


class Pace(Record):
    started: bool
    lap_time_s: float
    last_lap_time_s: float
    since_probe_s: float
    probing: bool
    to_hold: int  # replies to hold back
    states: int  # that the server has sent, by its clock


@compiled
def is_fresh(ticks: Table, paces: Table) -> bool:
    """Whether a state is newer than the last, and so to be answered; if so, take note of it."""
    tick: Tick = ticks[0]
    pace: Pace = paces[0]
    elapsed_s = tick.lap_time_s - pace.lap_time_s if pace.started else _MEAN_TICK_S
    if elapsed_s < -_NEW_LAP_S:
        elapsed_s += tick.last_lap_time_s
    elif elapsed_s > _NEW_LAP_S:
        elapsed_s -= pace.last_lap_time_s
    if -_OLDEST_STRAGGLER_S < elapsed_s <= 0.0:
        return False
    countdown_ended = pace.lap_time_s < 0.0 < tick.lap_time_s  # which takes a tick of its own
    pace.states += max(round(min(abs(elapsed_s), _NEW_LAP_S) / _MEAN_TICK_S) - countdown_ended, 1)
    pace.since_probe_s += abs(elapsed_s)
    if pace.probing and tick.focus_m[0] >= 0.0:
        pace.probing = False
        pace.to_hold = min(max(round(pace.since_probe_s / _MEAN_TICK_S) - 1, 0), _MOST_HELD)
        pace.since_probe_s = 0.0
    pace.started, pace.lap_time_s = True, tick.lap_time_s
    pace.last_lap_time_s = tick.last_lap_time_s
    return True


@compiled
def may_reply(ticks: Table, paces: Table) -> bool:
    """Whether to send this action; now and then, adds a focus request to it."""
    tick: Tick = ticks[0]
    pace: Pace = paces[0]
    if pace.to_hold > 0 and tick.meta != 1:
        pace.to_hold -= 1
        return False
    if abs(tick.focus_deg) <= 90:
        pace.probing = False  # the sensor is the driver's
    elif pace.since_probe_s > _PROBE_EVERY_S and tick.lap_time_s > 0.0:
        tick.focus_deg, pace.probing, pace.since_probe_s = 0.0, True, 0.0
    else:
        tick.focus_deg = NO_FOCUS_DEG
    return True
