"""The controllers' settings."""

import math
from collections.abc import Mapping

from .errors import GhostlapError, unknown_name
from .records import Record, Table


class Settings(Record):
    published_only: bool  # Cardamone's controllers as published; the rest is then unused
    margin: float  # the least margin to drive with, from 0 (fastest) to 1

    # From a network's outputs to a Plan
    smoothing_s: float = 0.8  # longer calms the line, and follows the network less closely
    edge_margin_m: float = 1.1  # from the car's centre; less puts wheels on the verge
    cornering_grip: float = 1.0  # share of the modelled grip; more is faster, until it slides
    braking_grip: float = 0.85  # the same under braking

    # Steering
    preview_s: float = 0.063  # turns in earlier, to make up for the tyres' lag
    offset_gain_per_s: float = 0.9  # returns to the line sooner, but weaves
    course_gain_per_s: float = 8.7  # aligns with the line sooner, but slides
    yaw_gain_s: float = 0.12  # damps the yaw; too much shakes the wheel
    countersteer: float = 0.86  # steering per radian of unplanned slide
    most_grip_asked: float = 1.68  # share of the modelled grip; much more only starts a spin
    slip_allowance: float = 0.96  # slip that the tyres are expected to need, against the model
    slip_growth: float = 3.3  # how much more slip the tyres need near their limit
    front_slip_limit_rad: float = 0.24  # more only scrubs speed

    # Pedals
    speed_preview_s: float = 0.12  # shorter follows the Plan more closely, with rougher pedals
    eagerness_s: float = 0.65  # how far ahead a higher target speed is taken up
    traction_grip: float = 2.1  # share of the driven tyres' grip that the throttle may ask for
    traction_sharing: float = 0.35  # how much cornering takes from that share
    wheelspin_limit: float = 0.32  # slip ratio where traction control starts
    launch_spin_mps: float = 20.0  # below this speed, wheelspin is measured against it
    lock_limit: float = 0.095  # slip ratio where ABS starts
    brake_sharing: float = 0.42  # how much cornering takes from the brakes
    slide_limit_rad: float = 0.21  # rear slip beyond which both pedals are eased
    slide_range_rad: float = 0.31  # and the further slip that releases them fully
    wide_m: float = 0.31  # running wider of the line than this slows the car
    wide_preview_s: float = 0.71  # how far ahead that is foreseen
    wide_slowing_per_s2: float = 6.6  # m/s^2 given up for each further metre

    # Gears, as shares of the limiter's speed. The gap between them prevents hunting.
    shift_up: float = 0.99
    shift_down: float = 0.84


def settings_table(overrides: Mapping[str, float]) -> Table:
    """A table of one `Settings`: the defaults, but for `overrides`."""
    for name, value in overrides.items():
        if name not in Settings.names():
            raise unknown_name("controller setting", name, Settings.names())
        if not (math.isfinite(value) and value >= 0):
            raise GhostlapError(f"the setting {name} is {value}; give a number of 0 or more")
    return Settings.table(**overrides)
