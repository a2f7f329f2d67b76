"""Removing exact duplicates (Dudás and Ferenczi, 1998)."""

import numpy as np

from ..driver.records import Floats
from ..recordings.selection import Mask

_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number with well-mixed bits


def distinct_rows(inputs: Floats, outputs: Floats) -> Mask:
    """The first of each set of rows that are equal in both inputs and outputs."""
    # Sorting a hash, not whole rows, takes a fraction of the time and the memory.
    columns = [*inputs.T, *outputs.T]
    hashes = np.zeros(len(inputs), np.uint64)
    for column in columns:
        bits = np.add(column, 0.0, dtype=np.float64).view(np.uint64)  # adding turns -0.0 into 0.0
        hashes = (hashes ^ bits) * _SCRAMBLER
        hashes ^= hashes >> np.uint64(32)
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    first = firsts[groups]
    repeats = np.flatnonzero(first != np.arange(len(inputs)))
    for column in columns:
        repeats = repeats[column[repeats] == column[first[repeats]]]
    return ~np.isin(np.arange(len(inputs)), repeats)
