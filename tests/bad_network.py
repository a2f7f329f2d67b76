"""A relay on the loopback interface that mistreats datagrams, seeded."""

import random
import select
import socket
import threading
from contextlib import contextmanager, suppress

GARBAGE = (b"", b"\xff\xfe\0(", b"(angle nan)(speedX inf)", b"((((((", b"(accel 1e999)(", b"***")


class Relay:
    """Each share is of datagrams. A late reply is kept back until the server has moved on."""

    def __init__(
        self,
        port,
        *,
        lost=0.0,
        garbage=0.0,
        late=0.0,
        repeated=0.0,
        seed=0,
        edit=bytes,
        edit_reply=bytes,
    ):
        self._shares = lost, garbage, late, repeated
        self._edit, self._edit_reply = edit, edit_reply
        self._random = random.Random(seed)
        self._front = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._front.bind(("127.0.0.1", 0))
        self._back = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._back.connect(("127.0.0.1", port))
        self.address = f"127.0.0.1:{self._front.getsockname()[1]}"
        self.running = True

    def _mistreat(self, datagram):
        lost, garbage, _, repeated = self._shares
        chance = self._random.random
        if chance() < garbage:
            cut_off = datagram[: self._random.randrange(len(datagram) // 2 + 1)]
            yield self._random.choice((*GARBAGE, cut_off, self._random.randbytes(200)))
        if chance() >= lost:
            yield from [datagram] * (1 + (chance() < repeated))

    def run(self):
        client, kept_back = None, []
        with self._front, self._back:
            while self.running:
                for ready in select.select([self._front, self._back], [], [], 0.05)[0]:
                    with suppress(ConnectionError):
                        datagram, sender = ready.recvfrom(65535)
                        if ready is self._back:
                            while kept_back:
                                self._back.send(kept_back.pop(0))
                            for each in self._mistreat(self._edit(datagram)):
                                self._front.sendto(each, client)
                        elif self._random.random() < self._shares[2]:
                            client = sender
                            kept_back.append(datagram)
                        else:
                            client = sender
                            for each in self._mistreat(self._edit_reply(datagram)):
                                self._back.send(each)


@contextmanager
def relayed(port, **faults):
    """Gives the address to connect to instead."""
    relay = Relay(port, **faults)
    thread = threading.Thread(target=relay.run, daemon=True)
    thread.start()
    try:
        yield relay.address
    finally:
        relay.running = False
        thread.join()
