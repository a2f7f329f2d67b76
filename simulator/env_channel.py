"""Messages between an environment and its worker, through shared memory.

A tick of TORCS takes about as long as the system calls of one exchange over a socket. A POSIX
semaphore needs none, unless the other side has gone to sleep.
"""

import ctypes
import mmap
import os
import time
from collections.abc import Callable

# Waking a process can take longer than a tick of TORCS, so look for this long before sleeping.
_SPIN_S = 200e-6
_LONGEST_REST = 1000
_NAP_S = 0.05  # how soon the other side's death is noticed
_SEMAPHORE_BYTES = 64  # a cache line, and more than a sem_t
_libc = ctypes.CDLL(None)
_Timespec = ctypes.c_long * 2


def new_memory(message_bytes: int) -> int:
    """The descriptor of a Channel's memory, for messages of one size."""
    descriptor = os.memfd_create("ghostlap")
    os.ftruncate(descriptor, _SEMAPHORE_BYTES + message_bytes)
    with mmap.mmap(descriptor, 0) as memory:
        _libc.sem_init(ctypes.byref(ctypes.c_char.from_buffer(memory)), True, 0)
    return descriptor


class Channel:
    """One direction, for one message at a time: the next is sent only once this is answered."""

    def __init__(self, descriptor: int) -> None:
        memory = mmap.mmap(descriptor, 0)
        self.message = memoryview(memory)[_SEMAPHORE_BYTES:]
        self._semaphore = ctypes.byref(ctypes.c_char.from_buffer(memory))
        # Spinning is wasted on a slow agent or a busy machine. Each failure doubles the number of
        # messages to sleep for, and each success takes one off.
        self._rest = self._rest_left = 0

    def send(self) -> None:
        _libc.sem_post(self._semaphore)

    def wait(self, is_gone: Callable[[], bool] = lambda: False) -> bool:
        """Whether a message came."""
        if self._rest_left:
            self._rest_left -= 1
        elif self._spin():
            self._rest -= self._rest > 0
            return True
        else:
            self._rest_left = self._rest
            self._rest = min(2 * self._rest + 1, _LONGEST_REST)
        while not self._nap():
            if is_gone():
                return False
        return True

    def _spin(self) -> bool:
        deadline_s = time.perf_counter() + _SPIN_S
        while _libc.sem_trywait(self._semaphore):
            os.sched_yield()
            if time.perf_counter() > deadline_s:
                return False
        return True

    def _nap(self) -> bool:
        until = _Timespec(*divmod(time.time_ns() + int(_NAP_S * 1e9), 10**9))
        return not _libc.sem_timedwait(self._semaphore, until)
