"""TORCS as a Gymnasium environment: `gymnasium.make("ghostlap.simulator:Torcs-v0")`."""

import math
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..driver.client import DEFAULT_WAIT_S, parse_address
from ..driver.errors import GhostlapError, unknown_name
from ..driver.lookahead import Lookahead
from ..driver.stock import DEFAULT_CAR, car_name
from ..driver.ticks import BEAM_ANGLES_DEG, TICK_S, Sensors
from .env_actions import PEDALS, centre_line_pilot, checked_action, uses_targets
from .env_connected import Connected
from .env_observations import (
    ALL_SENSORS,
    OBSERVATION_LIMIT,
    Singles,
    checked_beam_angles,
    new_observer,
)
from .env_playing import Play, Start, Task, Venue
from .env_rules import (
    FIRST_TRUNCATION,
    OPTIONAL_ENDINGS,
    REASONS,
    RUNNING,
    Reward,
    find_reward,
    new_episode,
)
from .env_view import TopView
from .race import MOST_LAPS, Race
from .tracks import find_track

_RENDER_MODES = ("rgb_array", "human")
# A random start is at most this far from the centre line and the road's direction.
_START_POSITION = 0.5
_START_HEADING_RAD = 0.1
_GRID_M_PER_CAR = 40.0  # kept clear before the line, where opponents start


class TorcsEnv(gymnasium.Env[Singles, Singles]):
    """docs/environment.md describes the options."""

    metadata: dict[str, Any] = {"render_modes": list(_RENDER_MODES)}  # noqa: RUF012

    def __init__(
        self,
        track: str | None = None,
        *,
        car: str = DEFAULT_CAR,
        opponents: Sequence[str] = (),
        laps: int = 1,
        noisy: bool = False,
        beam_angles_deg: Sequence[float] = BEAM_ANGLES_DEG,
        random_start: bool = False,
        sensors: Sequence[str] = ALL_SENSORS,
        lookahead: bool | Lookahead = False,
        actions: str = PEDALS,
        ticks_per_step: int = 1,
        reward: str | Reward = "progress",
        end_on: Collection[str] = OPTIONAL_ENDINGS,
        time_limit_s: float = math.inf,
        connect: str | None = None,
        wait_s: float = DEFAULT_WAIT_S,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise unknown_name("render mode", str(render_mode), _RENDER_MODES)
        if isinstance(opponents, str):
            raise GhostlapError(f"opponents is {opponents!r}; give a list such as ['berniw']")
        if connect is not None:
            parse_address(connect)
            _check_connected(track, opponents, noisy, random_start, render_mode)
        track = "g-track-1" if track is None else str(track)
        self.track, self.car = find_track(track), car_name(car)
        self.targets = uses_targets(actions)
        self.render_mode = render_mode
        self.episodes = 0  # begun so far
        episode = new_episode(
            self.track.length_m,
            laps=laps,
            from_grid=not random_start,
            targets=self.targets,
            ticks_per_step=ticks_per_step,
            time_limit_s=time_limit_s,
            end_on=end_on,
        )
        observer = new_observer(self.track, sensors, lookahead)
        pilot = centre_line_pilot(self.track, self.car)
        self.play = Play(Task(episode, observer, pilot, checked_beam_angles(beam_angles_deg)))
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))
        self.observation_space = gymnasium.spaces.Box(
            -OBSERVATION_LIMIT, OBSERVATION_LIMIT, (observer.size,)
        )
        can_show = connect is None and bool(os.environ.get("DISPLAY"))
        self.metadata = {
            "render_modes": [mode for mode in _RENDER_MODES if can_show or mode != "human"],
            "render_fps": 1 / (TICK_S * ticks_per_step),
        }
        # No flag falls, since an opponent's win would cut the episode short.
        self._race = Race(track, self.car, MOST_LAPS, tuple(opponents))
        self._noisy, self._random_start = noisy, random_start
        self._connect, self._wait_s = connect, wait_s
        self._reward = find_reward(reward)
        self._live_sensors: Sensors = self.play.tick[0]
        self._progress_m, self._reason = (
            self.play.episode[key] for key in ("progress_m", "reason")
        )
        self._running = self._stepping = False
        self._venue: Venue | None = self._open() if connect is None else None

    @property
    def sensors(self) -> Sensors:
        """A copy of the latest sensors, unscaled."""
        copy: Sensors = self.play.tick.copy()[0]
        return copy

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        if options:
            raise GhostlapError("reset takes no options; give them to gymnasium.make")
        super().reset(seed=seed)
        start = Start(int(self.np_random.integers(2**32)), self._random_place())
        self._running = self._stepping = False
        if self._venue is not None:
            with suppress(GhostlapError):  # lost since the last step, and a new one may do
                self._start(self._venue, start)
        if self._venue is None:
            self._start(self._open(), start)
        self._running = True
        self.episodes += 1
        return self.play.observation.copy(), {}

    def begin_step(self, lateral: float, forward: float) -> None:
        """Set TORCS going on a checked action, whose result the next `step` gives."""
        if self._venue is None or self._stepping or not self._running:
            raise GhostlapError("no episode is running; call reset first")
        self._stepping = True
        self._venue.begin_step(lateral, forward)

    def step(self, action: Singles) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        if not self._stepping:
            self.begin_step(*checked_action(action))
        assert self._venue is not None
        try:
            self._venue.finish_step()
        except BaseException as error:
            self._give_up(error)
        self._stepping = False
        reason = self._reason.item()
        observation = self.play.observation.copy()
        reward = float(self._reward(self._live_sensors, self._progress_m.item(), REASONS[reason]))
        if reason == RUNNING:
            return observation, reward, False, False, {}
        self._running = False
        info = {
            "reason": REASONS[reason],
            "raced_m": self.play.episode["raced_m"].item(),
            "time_s": self.play.episode["time_s"].item(),
            "last_lap_time_s": self.play.tick["last_lap_time_s"].item(),
        }
        return observation, reward, reason < FIRST_TRUNCATION, reason >= FIRST_TRUNCATION, info

    def render(self) -> NDArray[np.uint8] | None:
        """In `human` mode, the window is drawn as the race runs."""
        return self._view.draw(self._live_sensors) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        venue, self._venue = self._venue, None
        self._running = self._stepping = False
        if venue is not None:
            venue.close()

    @cached_property
    def _view(self) -> TopView:
        return TopView(self.track, self.car, self.play.task.beam_angles_deg)

    def _open(self) -> Venue:
        if self._connect is not None:
            return Connected(self.play, self._connect, self._wait_s)
        from .env_hosted import Hosted  # only Linux has all that it needs

        return Hosted(self.play, self._race, self._noisy, self.render_mode == "human")

    def _start(self, venue: Venue, start: Start) -> None:
        self._venue = venue
        try:
            venue.start(start)
        except BaseException:
            self.close()
            raise

    def _give_up(self, error: BaseException) -> NoReturn:
        """After a broken-off step, a late answer would be taken for the next one."""
        self.close()
        if isinstance(error, GhostlapError):
            cause = str(error).rsplit("; ", 1)[0]
            raise GhostlapError(f"{cause}; call reset to start again") from None
        raise error

    def _random_place(self) -> tuple[float, float, float] | None:
        if not self._random_start:
            return None
        opponents = len(self._race.opponents)
        grid_m = _GRID_M_PER_CAR * (opponents + 1) if opponents else 0.0
        distance_m = self.np_random.uniform(0, max(self.track.length_m - grid_m, 0))
        width_m = float(self.track.interpolate("width_m", np.array(distance_m)))
        offset_m = self.np_random.uniform(-1, 1) * _START_POSITION * width_m / 2
        return distance_m, offset_m, self.np_random.uniform(-1, 1) * _START_HEADING_RAD


def _check_connected(
    track: str | None, opponents: Sequence[str], noisy: bool, random_start: bool, mode: str | None
) -> None:
    if track is None:
        raise GhostlapError("an SCR server does not name its track; give track= with connect=")
    servers_choices = {
        "opponents": len(opponents) > 0,
        "noisy": noisy,
        "random_start": random_start,
        "render_mode='human'": mode == "human",
    }
    for name, given in servers_choices.items():
        if given:
            raise GhostlapError(f"{name} is up to the server; leave it out with connect=")
