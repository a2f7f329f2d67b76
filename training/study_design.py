"""The study's drivers, and the sets of laps that they learn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..driver.errors import GhostlapError
from ..driver.stock import DEFAULT_CAR, stock_track, track_index
from ..preprocessing.categories import SECTION_RAD
from ..preprocessing.steps import REDUCTION_RAD
from ..recordings.lap import Lap
from ..recordings.teacher import record_teacher
from ..simulator.race import Race
from .options import TrainingOptions

TAUGHT_TRACKS = ("e-track-6", "corkscrew", "wheel-2")
MIX = "mix"
_UNSEEN_TRACKS = ("g-track-2", "aalborg", "forza")
_UNSEEN_COUNT = 3

_STRONG_REDUCTION_RAD, _NARROW_SECTION_RAD = 3 * REDUCTION_RAD, SECTION_RAD / 2
_BALANCING: dict[str, dict[str, Any]] = {
    "none": {},
    "reduction": {"reduction_rad": REDUCTION_RAD},
    "strong reduction": {"reduction_rad": _STRONG_REDUCTION_RAD},
    "categories": {"section_rad": SECTION_RAD},
    "narrow categories": {"section_rad": _NARROW_SECTION_RAD},
    "both": {"reduction_rad": REDUCTION_RAD, "section_rad": SECTION_RAD},
}
# The default angles are larger, so that the weak reduction would leave a lap as it is.
_DEFAULT_BALANCING = {
    "reduction": _BALANCING["strong reduction"],
    "categories": _BALANCING["categories"],
    "both": _BALANCING["strong reduction"] | _BALANCING["categories"],
}
_ARAVQ = {f"ARAVQ {kept}": {"aravq": kept} for kept in ("events", "prototypes")}
_UNBALANCED = {"reduction_rad": 0.0, "section_rad": 0.0}

DRIVERS = {
    # Pettersson's twelve, and ARAVQ in the place of his balancing.
    **{
        f"thesis {name}{', mirrored' if mirror else ''}": TrainingOptions(
            "thesis", mirror=mirror, steps=_UNBALANCED | steps
        )
        for name, steps in (_BALANCING | _ARAVQ).items()
        for mirror in ((True,) if name in _ARAVQ else (False, True))
    },
    # The same question for the default inputs, trainer and controllers.
    "default": TrainingOptions(),
    "default unmirrored": TrainingOptions(mirror=False),
    **{
        f"default with {name}": TrainingOptions(steps=steps)
        for name, steps in (_DEFAULT_BALANCING | _ARAVQ).items()
    },
}


class LapSet(NamedTuple):
    name: str
    laps: list[Lap]
    races: dict[str, list[Race]]  # by the heading that they are summed up under


def teachers_lap(track: str, teacher: str) -> Lap:
    """The robot's fastest lap of a standard race."""
    laps = [lap for lap in record_teacher(Race(track, teacher=teacher)) if lap.result.complete]
    if not laps:
        raise GhostlapError(f"{teacher} finished no lap of {track}; choose another teacher")
    return min(laps, key=lambda lap: lap.result.time_s)


def lap_sets(laps: Sequence[Lap]) -> list[LapSet]:
    """Each track's laps, raced there; and all of them, raced on those and on unseen tracks."""
    if not laps:
        raise GhostlapError("there are no laps to learn from; make some with 'ghostlap record'")
    for lap in laps:
        if lap.track.name not in track_index() or lap.track != stock_track(lap.track.name):
            raise GhostlapError(
                f"the study races only on stock tracks; leave out the laps of {lap.track.name}"
            )
    cars = sorted({lap.car for lap in laps} - {""}) or [DEFAULT_CAR]
    if len(cars) > 1:
        raise GhostlapError(f"these laps are in {' and '.join(cars)}; give the laps of one car")
    taught = {lap.track.name: Race(lap.track.name, cars[0]) for lap in laps}
    roads = [name for name, facts in track_index().items() if facts["category"] == "road"]
    untaught = [name for name in dict.fromkeys([*_UNSEEN_TRACKS, *roads]) if name not in taught]
    unseen = {"unseen": [Race(name, cars[0]) for name in untaught[:_UNSEEN_COUNT]]}
    unseen = unseen if untaught else {}
    if len(taught) == 1:
        ((name, race),) = taught.items()
        return [LapSet(name, list(laps), {name: [race], **unseen})]
    singles = [
        LapSet(name, [lap for lap in laps if lap.track.name == name], {name: [race]})
        for name, race in taught.items()
    ]
    return [*singles, LapSet(MIX, list(laps), {MIX: list(taught.values()), **unseen})]
