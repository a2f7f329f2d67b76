"""Settings for the processes that are ghostlap's own. A user's program keeps its own."""

import gc
import os

# Loading numba makes a few hundred thousand objects that all stay; at Python's default of 700,
# looking through them for garbage takes a fifth of the start-up.
_NEW_OBJECTS_PER_COLLECTION = 50_000


def start_quickly() -> None:
    """Call before numpy is imported."""
    gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
    # All matrices here are small, and idle BLAS threads cost start-up time and spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
