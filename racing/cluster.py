"""Work on all cores, or on a Dask cluster instead."""

import functools
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, parallel_config

from ..driver.errors import GhostlapError

_CONNECT_TIMEOUT_S = 10


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Ours to remove at exit, since on Ctrl-C joblib kills its workers before they can tidy up."""
    return tempfile.TemporaryDirectory(prefix="ghostlap-", ignore_cleanup_errors=True)


def _start_worker(scratch: str) -> None:
    tempfile.tempdir = scratch
    # The terminal interrupts the workers too, and one between tasks would print a traceback.
    signal.signal(signal.SIGINT, lambda number, frame: sys.exit(128 + number))


def in_processes(cores: int, **options: Any) -> Parallel:
    return Parallel(cores, initializer=_start_worker, initargs=(_scratch().name,), **options)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this block, parallel work runs on the scheduler at `address`; with None, here.

    Its workers need the same ghostlap, TORCS, and any track file at the same path.
    """
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise GhostlapError(
            "a cluster needs Dask; install ghostlap with its extra, as 'pip install .[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError):
        raise GhostlapError(
            f"no Dask scheduler answered at {address}; start one with 'dask scheduler'"
        ) from None
    with client, parallel_config(backend="dask"):
        yield
