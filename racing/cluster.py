"""Sending the work that would use all cores to a Dask cluster instead."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..driver.errors import GhostlapError

_CONNECT_TIMEOUT_S = 10


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this block, parallel work runs on the scheduler at `address`; with None, here.

    Its workers need the same ghostlap, TORCS, and any track file at the same path.
    """
    if address is None:
        yield
        return
    from joblib import parallel_config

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
