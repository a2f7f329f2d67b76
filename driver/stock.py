"""The stock tracks and cars, as measured from TORCS by `ghostlap.scripts.measure_stock`."""

import functools
import io
import zipfile
from pathlib import Path
from typing import Any

import orjson

from .car import Car
from .errors import unknown_name
from .records import Table
from .track import Track

DEFAULT_CAR = "car1-trb1"
TRACKS_FILE = Path(__file__).with_name("data") / "tracks.zip"
CARS_FILE = Path(__file__).with_name("data") / "cars.json"


@functools.cache
def _tracks_archive() -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(TRACKS_FILE.read_bytes()))


@functools.cache
def _read_tracks_file(member: str) -> Any:
    return orjson.loads(_tracks_archive().read(f"{member}.json"))


def track_index() -> dict[str, dict[str, Any]]:
    """Each stock track's `title`, `category`, `length_m` and `width_m`, by folder name."""
    return dict(_read_tracks_file("index"))


@functools.cache
def stock_track(name: str) -> Track:
    """A stock track by its folder name or display name, in any letter case."""
    folders = {facts["title"]: folder for folder, facts in track_index().items()}
    folders |= {folder: folder for folder in track_index()}
    for spelling, folder in reversed(folders.items()):
        if spelling.casefold() == name.strip().casefold():
            return Track.from_json(_read_tracks_file(folder))
    raise unknown_name("track", name, folders)


@functools.cache
def _cars() -> dict[str, dict[str, Any]]:
    return dict(orjson.loads(CARS_FILE.read_bytes()))


def car_names() -> list[str]:
    return list(_cars())


def car_name(name: str) -> str:
    """A stock car's name as TORCS spells it."""
    for known in _cars():
        if known.casefold() == name.strip().casefold():
            return known
    raise unknown_name("car", name, _cars())


@functools.cache
def stock_cars() -> Table:
    """A `Car` for each of `car_names()`."""
    cars = _cars().values()
    return Car.table(len(cars), **{key: [car[key] for car in cars] for key in Car.names()})


def stock_car(name: str) -> Table:
    """A table of one `Car`."""
    return stock_cars()[[car_names().index(car_name(name))]]
