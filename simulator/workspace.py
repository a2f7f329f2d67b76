"""A worker's private folder: TORCS's working directory and settings, so ~/.torcs is untouched.

TORCS is given only short relative paths, because it keeps them in fixed buffers.
"""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .installation import Installation
from .race import Entrant

SEAT_MODULE = "ghostlap"
LIBRARIES = "libraries/"
SETTINGS = "settings/"
TRACK_CATEGORY = "hosted"
RACE_NAME = "race"
RACE_FILE = f"{SETTINGS}{RACE_NAME}.xml"

# The grid of SCR's races, in metres. A track may override it.
_GRID = {
    "rows": 2,
    "distance to start": 25,
    "distance between columns": 20,
    "offset within a column": 10,
    "initial speed": 0,
    "initial height": 0.2,
}


def write_parameters(path: Path, contents: Mapping[str, Any]) -> None:
    """Write nested mappings in TORCS's XML format, over what the file holds already."""

    def fill(parent: ElementTree.Element, entries: Mapping[str, Any]) -> None:
        for name, value in entries.items():
            kind = "attstr" if isinstance(value, str) else "attnum"
            tag = "section" if isinstance(value, Mapping) else kind
            element = parent.find(f"{tag}[@name='{name}']")
            if element is None:
                element = ElementTree.SubElement(parent, tag, name=name)
            if isinstance(value, Mapping):
                fill(element, value)
            else:
                element.set("val", str(value))

    root = ElementTree.Element("params", name=path.stem)
    if path.exists():
        root = ElementTree.parse(path).getroot()
    fill(root, contents)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, encoding="UTF-8", xml_declaration=True)


def _link_track(folder: Path, track_file: Path, torcs: Installation) -> str:
    """Put the track where TORCS looks, which is also where its `../../../data` is found."""
    # Robots pick their setups by a stock track's name; any other name could be unfit for TORCS.
    name = track_file.stem if track_file.is_relative_to(torcs.data) else "custom"
    place = folder / "tracks" / TRACK_CATEGORY / name
    place.mkdir(parents=True)
    (place / f"{name}.xml").symlink_to(track_file)
    for neighbour in track_file.parent.iterdir():
        if neighbour.name != f"{name}.xml":
            (place / neighbour.name).symlink_to(neighbour)
    return name


def furnish(
    folder: Path, torcs: Installation, track_file: Path, grid: Sequence[Entrant], laps: int
) -> None:
    """Fill an empty folder with all that TORCS reads for one race."""
    for entry in torcs.data.iterdir():
        if entry.name != "tracks":
            (folder / entry.name).symlink_to(entry)
    (folder / LIBRARIES).symlink_to(torcs.libraries)
    shutil.copytree(torcs.data / "config", folder / SETTINGS / "config")
    seats = {
        str(entrant.number): {
            "name": f"{SEAT_MODULE} {entrant.number + 1}",
            "car name": entrant.car,
            **dict.fromkeys(("red", "green", "blue"), 1),  # of its name, in a window
        }
        for entrant in grid
        if entrant.robot == SEAT_MODULE
    }
    write_parameters(
        folder / SETTINGS / "drivers" / SEAT_MODULE / f"{SEAT_MODULE}.xml",
        {"Robots": {"index": seats}},
    )
    drivers = {
        str(place): {"module": entrant.robot, "idx": entrant.number}
        for place, entrant in enumerate(grid, 1)
    }
    race = {
        "Header": {"name": RACE_NAME},
        "Tracks": {
            "1": {"name": _link_track(folder, track_file, torcs), "category": TRACK_CATEGORY}
        },
        "Races": {"1": {"name": RACE_NAME}},
        RACE_NAME: {"laps": laps, "type": "race", "Starting Grid": _GRID},
        "Drivers": drivers,
    }
    write_parameters(folder / RACE_FILE, race)


def forget_learning(folder: Path) -> None:
    """Some robots save what they learn, which would make identical races differ."""
    for robot in (folder / SETTINGS / "drivers").iterdir():
        if robot.name != SEAT_MODULE:
            shutil.rmtree(robot)
