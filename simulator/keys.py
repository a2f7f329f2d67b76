"""Key presses on their way from TORCS's window to whoever drives by them: a line for each."""

import socket
from contextlib import suppress

_MOST_BYTES = 4096


def send_key(channel: socket.socket, key: str, down: bool) -> None:
    with suppress(OSError):  # nobody need be listening
        channel.send(f"{'+' if down else '-'}{key}\n".encode(), socket.MSG_DONTWAIT)


def receive_keys(channel: socket.socket) -> list[tuple[str, bool]]:
    """Each key that has moved since the last call, and whether it went down."""
    try:
        lines = channel.recv(_MOST_BYTES, socket.MSG_DONTWAIT).decode().split()
    except BlockingIOError:
        return []
    return [(line[1:], line[0] == "+") for line in lines]
