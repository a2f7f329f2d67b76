"""Episodes on another SCR server. Needs no TORCS here."""

from ..driver.client import Client
from ..driver.errors import GhostlapError
from ..driver.ticks import Action
from .env_playing import Play, Start
from .env_rules import RACE_OVER, RUNNING


class Connected:
    def __init__(self, play: Play, address: str, wait_s: float) -> None:
        play.warm_up()
        self._play = play
        self._client = Client(address, wait_s=wait_s, beam_angles_deg=play.task.beam_angles_deg)
        self._racing = False
        self._action = (0.0, 0.0)

    def start(self, start: Start) -> None:
        while self._racing:  # states that were sent before the request still arrive
            self._ask_for_restart()
            self._receive()
        self._client.identify()
        if self._receive() != RUNNING:
            raise GhostlapError(f"{self._client.address} ended the race at once; check the server")
        self._play.begin(self._next_tick)

    def begin_step(self, lateral: float, forward: float) -> None:
        self._action = (lateral, forward)

    def finish_step(self) -> None:
        self._play.step(*self._action, self._next_tick)

    def close(self) -> None:
        if self._racing:  # so that the server waits for its next client
            self._ask_for_restart()
        self._client.close()

    def _ask_for_restart(self) -> None:
        tick = self._client.tick
        for name in Action.names():
            tick[name] = name == "meta"
        self._client.send()

    def _next_tick(self) -> int:
        self._client.tick[:] = self._play.tick
        self._client.send()
        return self._receive()

    def _receive(self) -> int:
        self._racing = self._client.receive()
        if not self._racing:
            return RACE_OVER
        self._play.tick[:] = self._client.tick
        return RUNNING
