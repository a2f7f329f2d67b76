"""How quickly `ghostlap race --connect` shakes hands and answers, and whether its memory is flat.

A bare socket here replays a race's states to the real command. The latency runs from sending a
state to receiving its action, so it includes two trips over loopback.

python benchmarks/client.py [TICKS]
"""

import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ghostlap.driver.driver import load_driver
from ghostlap.driver.messages import HELLO, IDENTIFIED, RESTART, STATE
from ghostlap.driver.ticks import as_matrix
from ghostlap.racing.races import race_over_udp
from ghostlap.recordings.folder import load_laps
from ghostlap.simulator.race import Race

RESTARTS = 1000


def recorded_states() -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        race_over_udp(load_driver(), Race("corkscrew"), folder)
        ticks = np.concatenate([lap.ticks for lap in load_laps(folder)])
    ticks["focus_m"] = -1
    return [STATE.write(row) + b"\0" for row in as_matrix(ticks)]


def resident_mb(process_id: int) -> float:
    return int(Path(f"/proc/{process_id}/statm").read_text().split()[1]) * 4096 / 1e6


def replay(server: socket.socket, states: list[bytes]) -> list[float]:
    datagram = b""
    while not datagram.startswith(HELLO):
        datagram, client = server.recvfrom(1000)
    server.sendto(IDENTIFIED, client)
    latencies_s = []
    for state in states:
        sent_s = time.perf_counter()
        server.sendto(state, client)
        server.recv(1000)
        latencies_s.append(time.perf_counter() - sent_s)
    server.sendto(RESTART, client)
    return latencies_s


def measure(ticks: int) -> None:
    states = recorded_states()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        server.settimeout(60)
        port = str(server.getsockname()[1])
        command = [Path(sys.executable).with_name("ghostlap"), "race", "--port", port]
        started_s = time.perf_counter()
        client = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            server.recv(1000, socket.MSG_PEEK)
            print(f"handshake after {time.perf_counter() - started_s:.2f} s")
            first_us = np.array(replay(server, states)) * 1e6
            print(
                f"first race: first tick {first_us[0]:.0f} us, median {np.median(first_us):.0f}, "
                f"99.9th percentile {np.percentile(first_us, 99.9):.0f}, most {first_us.max():.0f}"
            )
            print(f"{resident_mb(client.pid):.0f} MB")
            for _ in range(ticks // len(states)):
                replay(server, states)
            print(f"{resident_mb(client.pid):.0f} MB after {ticks:,} ticks")
            for _ in range(RESTARTS):
                replay(server, states[:60])
            print(f"{resident_mb(client.pid):.0f} MB after {RESTARTS:,} restarts")
        finally:
            client.kill()


if __name__ == "__main__":
    measure(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
