"""The controllers' settings."""

import math
from collections.abc import Mapping

from .errors import GhostlapError, unknown_name
from .records import Record, Table


class Settings(Record):
    published_only: bool  # Cardamone's controllers as published; the rest is then unused

    # From a network's outputs to a Plan
    smoothing_s: float = 0.8  # longer calms the line, and follows the network less closely
    edge_margin_m: float = 1.1  # from the car's centre; less puts wheels on the verge
    cornering_grip: float = 0.97  # share of the modelled grip; more is faster, until it slides
    braking_grip: float = 0.85  # the same under braking
    crest_caution: float = 1.0  # how much of a crest's lift to allow for

    # Steering
    preview_s: float = 0.12  # turns in earlier, to make up for the tyres' lag
    offset_gain_per_s: float = 1.2  # returns to the line sooner, but weaves
    course_gain_per_s: float = 4.0  # aligns with the line sooner, but slides
    yaw_gain_s: float = 0.15  # damps the yaw; too much shakes the wheel
    countersteer: float = 0.7  # steering per radian of unplanned slide
    slip_growth: float = 0.9  # how much more slip the tyres need near their limit
    front_slip_limit_rad: float = 0.3  # more only scrubs speed

    # Pedals
    speed_preview_s: float = 0.2  # shorter follows the Plan more closely, with rougher pedals
    eagerness_s: float = 0.5  # how far ahead a higher target speed is taken up
    traction_grip: float = 1.1  # share of the driven tyres' grip that the throttle may ask for
    traction_sharing: float = 0.6  # how much cornering takes from that share
    wheelspin_limit: float = 0.15  # slip ratio where traction control starts
    lock_limit: float = 0.15  # slip ratio where ABS starts
    brake_sharing: float = 0.5  # how much cornering takes from the brakes
    slide_limit_rad: float = 0.14  # rear slip beyond which both pedals are eased
    slide_range_rad: float = 0.15  # and the further slip that releases them fully
    wide_slowing_per_m: float = 0.06  # share of speed given up for running wide of the line


def settings_table(overrides: Mapping[str, float]) -> Table:
    """A table of one `Settings`: the defaults, but for `overrides`."""
    for name, value in overrides.items():
        if name not in Settings.names():
            raise unknown_name("controller setting", name, Settings.names())
        if not (math.isfinite(value) and value >= 0):
            raise GhostlapError(f"the setting {name} is {value}; give a number of 0 or more")
    return Settings.table(**overrides)
