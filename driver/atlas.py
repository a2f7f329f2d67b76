"""The maps that a client knows: the stock tracks, and the surveys that it has kept."""

import json
import os
from pathlib import Path

import platformdirs

from .errors import GhostlapError
from .files import MALFORMED, check_format, replacing
from .stock import stock_track, track_index
from .track import Track

FORMAT_VERSION = 1
LARGEST_SURVEY_BYTES = 10_000_000


def surveys_folder() -> Path:
    chosen = os.environ.get("GHOSTLAP_SURVEYS")
    return Path(chosen) if chosen else platformdirs.user_data_path("ghostlap") / "surveys"


def save_survey(track: Track) -> Path:
    path = surveys_folder() / f"{track.fingerprint}.json"
    stored = {"format": "ghostlap survey", "version": FORMAT_VERSION, "track": track.to_json()}
    with replacing(path) as stream:
        stream.write(json.dumps(stored).encode())
    return path


def load_survey(path: Path) -> Track:
    try:
        if path.stat().st_size > LARGEST_SURVEY_BYTES:
            raise ValueError("too large")
        stored = json.loads(path.read_bytes())
        check_format(path, stored, "survey", FORMAT_VERSION)
        return Track.from_json(stored["track"])
    except (OSError, *MALFORMED) as error:
        raise GhostlapError(f"{path} is not a whole survey; delete it") from error


def known_maps() -> tuple[list[Track], list[GhostlapError]]:
    """Stock tracks, then surveys from the newest; and what was wrong with any other survey."""
    maps, problems = [stock_track(name) for name in track_index()], []
    files = sorted(surveys_folder().glob("*.json"), key=lambda path: -path.lstat().st_mtime)
    for path in files:
        try:
            maps.append(load_survey(path))
        except GhostlapError as problem:
            problems.append(problem)
    return maps, problems
