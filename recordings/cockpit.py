"""From a person's Inputs to an Action: gears, clutch, driving aids, and when to start again."""

from typing import NamedTuple

from ..driver.car import Car
from ..driver.compiled import compiled
from ..driver.gearbox import clutch, forward_gear
from ..driver.messages import NO_FOCUS_DEG
from ..driver.motion import Memory
from ..driver.pedals import anti_lock, traction_control
from ..driver.records import Table
from ..driver.settings import Settings
from ..driver.ticks import TICK_S, Tick
from .controls import Inputs
from .lap import MOST_TICKS
from .profile import RESTART, REVERSE, SHIFT_DOWN, SHIFT_UP

WRECKED_DAMAGE = 10_000  # TORCS's limit
_AUTOMATIC, _BACKWARDS = 0, -1
# Faster than this, the other direction is refused: it would lock the driven wheels.
_TURNABOUT_MPS = 5.0
_LONGEST_LAP_S = 0.99 * MOST_TICKS * TICK_S


class Aids(NamedTuple):
    anti_lock: bool = False
    traction_control: bool = False


class Cockpit:
    """For one race. Gears are automatic until a paddle is used."""

    def __init__(self, car: Table, aids: Aids) -> None:
        self._car, self._aids = car, aids
        self._settings, self._memory = Settings.table(), Memory.table()
        self._forward_gear = _AUTOMATIC
        self._reversing = False

    def answer(self, ticks: Table, inputs: Inputs) -> None:
        """Fill in the action of a table of one Tick."""
        if inputs.commands:
            self._shift(ticks[0], inputs.commands)
        _act(
            ticks,
            self._car,
            self._settings,
            self._memory,
            (inputs.steer, inputs.accel, inputs.brake),
            _BACKWARDS if self._reversing else self._forward_gear,
            self._aids.anti_lock or not inputs.connected,
            self._aids.traction_control,
            RESTART in inputs.commands,
        )

    def _shift(self, tick: Tick, commands: frozenset[str]) -> None:
        shift = (SHIFT_UP in commands) - (SHIFT_DOWN in commands)
        gear = self._forward_gear or max(int(tick.gear), 1)
        # Reverse also lies below first gear, for a wheel with no button to spare.
        if REVERSE in commands or (shift > 0 if self._reversing else gear + shift == 0):
            if abs(tick.speed_mps) < _TURNABOUT_MPS:
                self._reversing = not self._reversing
                self._forward_gear = min(self._forward_gear, 1)
        elif shift and not self._reversing:
            self._forward_gear = min(gear + shift, int(self._car[0]["gear_count"]))


@compiled
def _act(
    ticks: Table,
    cars: Table,
    settings: Table,
    memory: Table,
    controls: tuple[float, float, float],
    gear: int,
    with_anti_lock: bool,
    with_traction_control: bool,
    restart: bool,
) -> None:
    tick: Tick = ticks[0]
    car: Car = cars[0]
    tick.steer, tick.accel, tick.brake = controls
    if with_anti_lock:
        tick.brake *= anti_lock(tick, car, settings[0], memory[0])
    if with_traction_control:
        tick.accel *= traction_control(tick, car, settings[0])
    if gear == _AUTOMATIC:
        gear = forward_gear(tick, car)
    tick.gear_request = gear
    tick.clutch = clutch(tick.speed_mps, gear, car)
    tick.focus_deg = NO_FOCUS_DEG
    finished = tick.damage > WRECKED_DAMAGE or tick.fuel_l <= 0 or tick.lap_time_s > _LONGEST_LAP_S
    tick.meta = restart or finished
