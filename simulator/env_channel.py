"""Messages between an environment and its worker, with less delay than a sleeping process has."""

import os
import select
import socket
import time

# Waking a process can take longer than a tick of TORCS, so look for this long before sleeping.
_SPIN_S = 200e-6
_LONGEST_REST = 1000


class Channel:
    """One end of a socket pair that keeps messages whole."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(True)  # whatever default timeout the program has set
        self.send, self.close = end.send, end.close
        self._end = end
        self._readable = select.poll()
        self._readable.register(end, select.POLLIN)
        # Spinning is wasted on a slow agent or a busy machine. Each failure doubles the number of
        # messages to sleep for, and each success takes one off.
        self._rest = self._rest_left = 0

    def receive_into(self, memory: bytearray) -> int:
        """The message's size; 0 once the other end has gone."""
        if self._rest_left:
            self._rest_left -= 1
        elif self._spin():
            self._rest -= self._rest > 0
        else:
            self._rest_left = self._rest
            self._rest = min(2 * self._rest + 1, _LONGEST_REST)
        try:
            return self._end.recv_into(memory)
        except ConnectionError:
            return 0

    def _spin(self) -> bool:
        deadline_s = time.perf_counter() + _SPIN_S
        while not self._readable.poll(0):
            os.sched_yield()
            if time.perf_counter() > deadline_s:
                return False
        return True
