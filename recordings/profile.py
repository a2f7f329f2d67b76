"""A wheel's Profile: which control does what, and how it feels. One JSON file per wheel."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from ..driver.errors import GhostlapError
from ..driver.files import MALFORMED, check_format, replacing
from .devices import DeviceReport

FORMAT_VERSION = 1
SHIFT_UP, SHIFT_DOWN, REVERSE, RESTART, DISCARD = COMMANDS = (
    "shift up",
    "shift down",
    "reverse",
    "restart",
    "discard lap",
)
_KIND = "wheel profile"
_LARGEST_FILE_BYTES = 100_000
_LIMITS = {
    "dead_zone": (0.0, 0.5),
    "pedal_dead_zone": (0.0, 0.4),
    "linearity": (0.5, 4.0),
    "spring": (0.0, 1.0),
}


@dataclass(frozen=True)
class Control:
    device: str
    name: str

    def __post_init__(self) -> None:
        if not (isinstance(self.device, str) and isinstance(self.name, str)):
            raise ValueError("a control is named by text")


@dataclass(frozen=True)
class Span(Control):
    """The part of a control's travel that is used. Either end may be the higher."""

    rest: float
    full: float  # the floor, or full left lock

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0.001 <= abs(self.full - self.rest) <= 4:
            raise ValueError("a span needs two different ends")

    def share(self, value: float | None) -> float:
        """0 at rest and 1 at full. A control that has not reported yet is at rest."""
        return 0.0 if value is None else (value - self.rest) / (self.full - self.rest)


@dataclass(frozen=True)
class Profile:
    steering: Span
    accelerator: Span
    brake: Span
    buttons: Mapping[str, Control] = field(default_factory=dict)  # by one of COMMANDS
    dead_zone: float = 0.0  # share of the lock; more hides a loose stick, and delays a turn
    linearity: float = 1.0  # an exponent; more is calmer near the centre, and sharper near the lock
    pedal_dead_zone: float = 0.03  # at each end, so that a worn pedal still reaches both
    spring: float = 0.3  # share of the motor's force that centres the wheel

    def __post_init__(self) -> None:
        check_feel({name: getattr(self, name) for name in _LIMITS})
        if not self.buttons.keys() <= set(COMMANDS):
            raise ValueError("an unknown button")

    @property
    def vital_devices(self) -> set[str]:
        """Those that the car cannot be driven without."""
        return {span.device for span in (self.steering, self.accelerator, self.brake)}

    def steer(self, value: float | None) -> float:
        share = self.steering.share(value)
        turned = _unit((abs(share) - self.dead_zone) / (1 - self.dead_zone))
        return float(turned**self.linearity) * (-1 if share < 0 else 1)

    def pedal(self, span: Span, value: float | None) -> float:
        return _unit((span.share(value) - self.pedal_dead_zone) / (1 - 2 * self.pedal_dead_zone))


def check_feel(settings: Mapping[str, float]) -> None:
    """Refuse values that a Profile's numbers cannot take."""
    for name, value in settings.items():
        low, high = _LIMITS[name]
        if not low <= value <= high:
            raise GhostlapError(
                f"the {name.replace('_', ' ')} is {value}; choose {low:g} to {high:g}"
            )


def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def profile_path(device_id: str) -> Path:
    """Where the profile of the wheel or pad that steers is kept."""
    words = "-".join(re.findall(r"[a-z0-9]+", device_id.lower()))[:60]
    digest = hashlib.sha256(ascii(device_id).encode()).hexdigest()[:6]
    folder = platformdirs.user_config_path("ghostlap", appauthor=False) / "wheels"
    return folder / f"{words}-{digest}.json"


def save_profile(profile: Profile, path: Path | None = None) -> Path:
    path = path or profile_path(profile.steering.device)
    stored = {"format": f"ghostlap {_KIND}", "version": FORMAT_VERSION, **asdict(profile)}
    with replacing(path) as stream:
        stream.write(f"{json.dumps(stored, indent=2)}\n".encode())
    return path


def load_profile(path: Path) -> Profile:
    try:
        with path.open("rb") as stream:
            stored = json.loads(stream.read(_LARGEST_FILE_BYTES))
        check_format(path, stored, _KIND, FORMAT_VERSION)
        del stored["format"], stored["version"]
        stored |= {role: Span(**stored[role]) for role in ("steering", "accelerator", "brake")}
        stored["buttons"] = {name: Control(**at) for name, at in dict(stored["buttons"]).items()}
        try:
            return Profile(**stored)
        except GhostlapError as error:
            raise GhostlapError(f"in {path}, {error}") from None
    except OSError as error:
        raise GhostlapError(f"cannot read {path}: {error.strerror}; check the path") from error
    except MALFORMED as error:
        raise GhostlapError(
            f"{path} is not a wheel profile, or is damaged; make it again with 'ghostlap wheel'"
        ) from error


def find_profile(reports: list[DeviceReport], path: Path | None = None) -> tuple[Profile, Path]:
    """A profile whose devices are ready: the one at `path`, else the newest that is plugged in."""
    if path is None:
        saved = [file for report in reports if (file := profile_path(report.id)).exists()]
        if not saved:
            require_a_device(reports)
            raise GhostlapError(
                f"{' and '.join(report.name for report in reports)} cannot be used until "
                "calibrated; run 'ghostlap wheel'"
            )
        path = max(saved, key=lambda file: file.stat().st_mtime)
    profile = load_profile(path)
    problems = {report.id: report.problem for report in reports}
    for device in sorted(profile.vital_devices):
        absent = f"{device} is not plugged in; plug it in, or run 'ghostlap wheel' without it"
        if problem := problems.get(device, absent):
            raise GhostlapError(problem)
    return profile, path


def require_a_device(reports: list[DeviceReport]) -> None:
    if not reports:
        raise GhostlapError(
            "no wheel or pad is plugged in; plug one in, or use 'ghostlap record --keyboard'"
        )
    if all(report.problem for report in reports):
        raise GhostlapError(reports[0].problem)
