"""A view from above, drawn from the map and the sensors, so that it needs no display."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ..driver.stock import stock_car
from ..driver.ticks import OPPONENT_SECTORS, SENSOR_RANGE_M, Sensors
from ..driver.track import Track

SIDE_PX = 400
GRASS, ROAD, LINE = (58, 110, 62), (72, 72, 78), (235, 235, 235)
BEAM, CAR, OPPONENT = (190, 170, 70), (50, 130, 255), (230, 60, 50)
_PX_PER_M = 4.0
_CAR_AT_PX = complex(SIDE_PX / 2, SIDE_PX * 0.8)
_SLICE_M = 2.0
_SLICES_PER_DASH = 3
_SEEN_M = SIDE_PX / _PX_PER_M

Points = NDArray[np.complex128]


class TopView:
    """The car points up. Opponents are where the sensors put them, to within 5 degrees."""

    def __init__(self, track: Track, car: str, beam_angles_deg: Sequence[float]) -> None:
        self._track = track
        distance_m = np.linspace(0, track.length_m, math.ceil(track.length_m / _SLICE_M) + 1)
        self._left, self._centre, self._right = (
            self._points(distance_m, position) for position in (1, 0, -1)
        )
        facts = stock_car(car)[0]
        corners = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
        self._outline = corners @ [facts["length_m"] / 2, 1j * facts["width_m"] / 2]
        self._beams = np.exp(-1j * np.radians(beam_angles_deg))
        from_behind_rad = (np.arange(OPPONENT_SECTORS) + 0.5) * math.tau / OPPONENT_SECTORS
        self._sectors = -np.exp(-1j * from_behind_rad)

    def draw(self, sensors: Sensors) -> NDArray[np.uint8]:
        image = Image.new("RGB", (SIDE_PX, SIDE_PX), GRASS)
        pen = ImageDraw.Draw(image)
        self._draw_road(pen, sensors)
        for end in (self._beams * sensors.beams_m)[sensors.beams_m > 0]:
            pen.line(_pixels(np.array([0, end])), BEAM)
        for centre in (self._sectors * sensors.opponents_m)[sensors.opponents_m < SENSOR_RANGE_M]:
            pen.polygon(_pixels(centre + self._outline), OPPONENT)
        pen.polygon(_pixels(self._outline), CAR)
        return np.array(image)

    def _draw_road(self, pen: ImageDraw.ImageDraw, sensors: Sensors) -> None:
        distance_m = np.array([sensors.distance_m % self._track.length_m])
        car = self._points(distance_m, sensors.track_position)
        turn = np.exp(-1j * (self._track.heading_at(distance_m) - sensors.angle_rad))
        left, centre, right = (
            (line - car) * turn for line in (self._left, self._centre, self._right)
        )
        seen = np.flatnonzero(np.abs(centre[:-1]) < _SEEN_M)
        for at in seen:
            pen.polygon(_pixels(np.array([left[at], left[at + 1], right[at + 1], right[at]])), ROAD)
        for at in seen:
            dashed = (centre,) if at % _SLICES_PER_DASH == 0 else ()
            for line in (left, right, *dashed):
                pen.line(_pixels(line[at : at + 2]), LINE)
        pen.line(_pixels(np.array([left[0], right[0]])), LINE, width=3)

    def _points(self, distance_m: NDArray[np.float64], track_position: float) -> Points:
        track = self._track
        offset_m = track_position * track.interpolate("width_m", distance_m) / 2
        to_left = 1j * np.exp(1j * track.heading_at(distance_m))
        return np.asarray(track.centre_at(distance_m) + offset_m * to_left)


def _pixels(points: Points) -> list[float]:
    """From metres ahead + i left of the car, as x, y, x, y and so on."""
    return list((_CAR_AT_PX - 1j * _PX_PER_M * points.conj()).view(np.float64).tolist())
