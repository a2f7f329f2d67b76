"""What the columns of a log mean, whatever its author called them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..driver.errors import GhostlapError, unknown_name
from ..driver.maths import KMH_PER_MPS
from ..driver.messages import ACTION_FIELDS, POSE_FIELDS, SENSOR_FIELDS, Field
from ..driver.ticks import columns_of

SPEED_UNITS_PER_MPS = {"km/h": KMH_PER_MPS, "m/s": 1.0, "mph": 3600 / 1609.344}

_FIELDS = {field.wire_name: field for field in ACTION_FIELDS + POSE_FIELDS + SENSOR_FIELDS}
_FIELDS["gearRequest"] = Field("gearRequest", "gear_request")
# Spelled as `_plain` leaves them, the most telling first.
_SYNONYMS = {
    "angle": "angletotrackaxis angletotrack trackangle",
    "curLapTime": "curtime laptime",
    "damage": "damages",
    "distFromStart": "distfromstartline diststart lapdist distalongtrack dist",
    "distRaced": "totaldist totaldistraced disttraveled disttravelled distcovered raced odometer",
    "fuel": "fuellevel curfuellevel",
    "gear": "curgear",
    "lastLapTime": "lastlap prevlaptime previouslaptime",
    "opponents": "opponent opp opponentdist",
    "racePos": "rank",
    "rpm": "enginerpm",
    "speedX": "xspeed vx velx longitudinalspeed speedlongitudinal forwardspeed speed",
    "speedY": "yspeed vy vely lateralspeed speedlateral",
    "speedZ": "zspeed vz velz verticalspeed",
    "track": "trackedge trackedges edge beam beams rangefinder trackdist",
    "trackPos": "lateralpos posontrack",
    "wheelSpinVel": "wheelspin wheelspinspeed wheelsspeed wheelspeed wheelvel",
    "z": "zaltitude",
    "accel": "throttle accelerate accelerator acceleration gas",
    "brake": "brakes braking",
    "steer": "steering",
    "gearRequest": "targetgear gearout",
}
_SHORT_WORDS = {"distance": "dist", "position": "pos", "current": "cur", "velocity": "speed"}
_IDLE_WORDS = {"sensor", "sensors", "state", "obs", "car", "action", "cmd", "control", "the"}
_UNITS = re.compile(r"(?<=\S)[\s_(\[]+(km/?h|kph|m/s|mps|mph|deg|degrees|rad|m|s|sec)[)\]]?$", re.I)
_UNIT_SPELLINGS = {"kmh": "km/h", "kph": "km/h", "mps": "m/s", "degrees": "deg"}
_WHEELS = {"fl", "fr", "rl", "rr"}
_STAMPS = {"timestamp", "time", "t", "datetime", "elapsed", "elapsedtime", "simtime", "timems"}
_NEEDED = {
    "distance": ("distFromStart", "distRaced"),
    "speed": ("speedX",),
    "position across the track": ("trackPos",),
}


@dataclass(frozen=True)
class Source:
    """A column of a log, and where its numbers go. A cell may hold a list, such as all beams."""

    place: int
    columns: range  # of `as_matrix`
    per_si: float


def _words(name: str) -> list[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNITS.sub("", name.strip()))
    words = re.findall(r"[a-z]+|\d+", parted.lower())
    if len(words) > 1 and words[0] in ("s", "a"):  # for sensor and action
        del words[0]
    return [word for word in words if word not in _IDLE_WORDS]


def _plain(words: Sequence[str]) -> str:
    name = "".join(words)
    for long, short in _SHORT_WORDS.items():
        name = name.replace(long, short)
    return name


def _spellings(wire_name: str) -> list[str]:
    return [wire_name.lower(), *_SYNONYMS.get(wire_name, "").split()]


_KNOWN = {spelling for wire_name in _FIELDS for spelling in _spellings(wire_name)}


def count_known(names: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How much a row looks like a header."""
    given = {_plain(_words(name)) for name in (*chosen, *chosen.values())}
    return len({_plain(_words(name)) for name in names} & (_KNOWN | given))


def stamp_place(names: Sequence[str]) -> int | None:
    """Which column holds timestamps."""
    return next((at for at, name in enumerate(names) if _plain(_words(name)) in _STAMPS), None)


def spread_lists(names: Sequence[str]) -> list[str]:
    """The header of a log that gives one name, such as `track`, to a run of columns."""
    widths = {key.lower(): len(columns_of(field.name)) for key, field in _FIELDS.items()}
    return [
        name if width == 1 else f"{name} {number}"
        for name in names
        for width in [widths.get(_plain(_words(name)), 1)]
        for number in range(width)
    ]


def match_names(names: Sequence[str], chosen: Mapping[str, str], speed_unit: str) -> list[Source]:
    """The columns to read. `chosen` maps SCR's names to the log's, and outranks any likeness."""
    picked = _chosen_places(names, chosen)
    words = {at: _words(name) for at, name in enumerate(names) if at not in picked.values()}
    found = {
        wire_name: [picked[wire_name]] if wire_name in picked else _find(wire_name, words, names)
        for wire_name in _FIELDS
    }
    # SCR has a gear in the state, and after it another in the action.
    found["gearRequest"] = found["gearRequest"] or found["gear"][1:]
    for meaning, wire_names in _NEEDED.items():
        if not any(found[wire_name] for wire_name in wire_names):
            raise GhostlapError(
                f"it has no {meaning} ({' or '.join(wire_names)}); log that, or if it has "
                f"another name, give --column {wire_names[0]}=NAME"
            )
    sources = []
    for wire_name, places in found.items():
        field = _FIELDS[wire_name]
        columns = columns_of(field.name)
        each = len(places) == len(columns)
        for number, place in enumerate(places if each else places[:1]):
            per_si = _per_si(field, names[place], speed_unit)
            sources.append(Source(place, columns[number : number + 1] if each else columns, per_si))
    return sources


def _find(wire_name: str, words: Mapping[int, list[str]], names: Sequence[str]) -> list[int]:
    width = len(columns_of(_FIELDS[wire_name].name))
    for spelling in _spellings(wire_name):
        if width > 1 and len(numbered := _numbered(spelling, words)) == width:
            return numbered
        places = [at for at, each in words.items() if _plain(each) == spelling]
        if len(places) > 1 and any(wire_name in needed for needed in _NEEDED.values()):
            raise GhostlapError(
                f"both {names[places[0]]!r} and {names[places[1]]!r} could be {wire_name}; "
                f"rename one, or choose with --column {wire_name}=NAME"
            )
        if places:
            return places if wire_name == "gear" else places[:1]
    return []


def _numbered(spelling: str, words: Mapping[int, list[str]]) -> list[int]:
    """Columns such as `track_0` by number, or as they come if named by angle or by wheel."""
    labels = {}
    for at, each in words.items():
        label = [word for word in each if word.isdigit() or word in _WHEELS]
        if len(label) == 1 and _plain([word for word in each if word not in label]) == spelling:
            labels[at] = int(label[0]) if label[0].isdigit() else 0
    distinct = len(set(labels.values())) == len(labels)
    return sorted(labels, key=labels.__getitem__) if distinct else list(labels)


def _chosen_places(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    wire_names = {wire_name.lower(): wire_name for wire_name in _FIELDS}
    places = {name.strip().casefold(): at for at, name in enumerate(names)}
    places |= {name.strip(): at for at, name in enumerate(names)}
    picked: dict[str, int] = {}
    for field, name in chosen.items():
        if field.lower() not in wire_names and name.lower() in wire_names:
            field, name = name, field
        if field.lower() not in wire_names:
            raise unknown_name("SCR field", field, _FIELDS)
        if (place := places.get(name, places.get(name.casefold()))) is None:
            raise unknown_name("column", name, names)
        if place in picked.values():
            raise GhostlapError(f"--column gives {name!r} two meanings; keep one")
        picked[wire_names[field.lower()]] = place
    return picked


def _per_si(field: Field, name: str, speed_unit: str) -> float:
    """A unit in the column's name is believed. Otherwise the unit is SCR's."""
    stated = _UNITS.search(name.strip())
    unit = _UNIT_SPELLINGS.get(stated[1].lower(), stated[1].lower()) if stated else ""
    if field.wire_per_si == KMH_PER_MPS:
        return SPEED_UNITS_PER_MPS.get(unit, SPEED_UNITS_PER_MPS[speed_unit])
    return math.degrees(1) if unit == "deg" and field.name.endswith("_rad") else field.wire_per_si


def check_filled(logged: Sequence[int]) -> None:
    """Refuse a log in which a needed column is there in name only."""
    for meaning, wire_names in _NEEDED.items():
        if not any(columns_of(_FIELDS[name].name).start in logged for name in wire_names):
            raise GhostlapError(
                f"its {meaning} ({' or '.join(wire_names)}) is empty on every row; "
                "log the values that the server sends, without rescaling them"
            )
