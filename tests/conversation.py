"""A bare SCR client for tests, which shares no code with ghostlap's."""

import re
import socket
import threading
from contextlib import contextmanager

from ghostlap.simulator.server import Server

PATIENT_S = 20.0


def fields(message):
    groups = (group.split() for group in re.findall(r"\(([^()]*)\)", message))
    return {name: [float(value) for value in values] for name, *values in groups}


@contextmanager
def serving(race, timeout_s=PATIENT_S, **options):
    """A server on a free port, running in the background. Its laps gather in `server.laps`."""
    with Server(race, port=0, timeout_s=timeout_s, **options) as server:
        server.laps = []

        def run():
            try:
                server.laps.extend(server.run())
            except Exception as error:  # the test has closed it, or will see it missing
                server.error = error

        server.thread = threading.Thread(target=run, daemon=True)
        server.thread.start()
        yield server


class Conversation:
    def __init__(self, port):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(PATIENT_S)
        self.socket.connect(("127.0.0.1", port))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.socket.close()

    def send(self, message):
        self.socket.send(message if isinstance(message, bytes) else message.encode())

    def receive(self):
        datagram = self.socket.recv(65535)
        assert datagram.endswith(b"\0")
        return datagram[:-1].decode()

    def greet(self, hello="SCR"):
        """Shake hands, and return the first state."""
        self.send(hello)
        assert self.receive() == "***identified***"
        return fields(self.receive())

    def act(self, action, ticks=1):
        """Send an action on each of `ticks` ticks, and return the last state."""
        for _ in range(ticks):
            self.send(action)
            state = self.receive()
        return fields(state)
