"""Another client's log as columns of numbers, and reading a large file a block at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..driver.errors import GhostlapError
from ..driver.records import Floats, Table
from ..driver.scanner import LARGEST_NUMBER
from ..driver.ticks import as_matrix, columns_of, unknown_ticks
from .lap import VITAL_FIELDS

MOST_BYTES = 1_000_000_000
MOST_ROWS = 3_000_000
BLOCK_BYTES = 1 << 22
_THREADS = 3  # each holds a block, so more would cost memory
_BATCH_ROWS = 8192  # fewer hand the GIL over more often; more overflow the processor's cache

Singles = NDArray[np.float32]
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Log:
    """Only what was logged, in 32 bits and SI units: a million Ticks would fill 700 MB."""

    columns: dict[int, Singles]  # by column of `as_matrix`
    stamp_step: float | None = None  # between timestamps, in their own unit
    notes: list[str] = field(default_factory=list)  # for the user: what was skipped or inferred

    def __len__(self) -> int:
        return len(self.columns[columns_of("speed_mps").start])

    def __contains__(self, name: str) -> bool:
        return columns_of(name).start in self.columns

    def __getitem__(self, name: str) -> Floats:
        """A field, with NaN where it was not logged."""
        if name not in self:
            return np.full(len(self), np.nan)
        return self.columns[columns_of(name).start].astype(np.float64)

    def __setitem__(self, name: str, values: Floats) -> None:
        self.columns[columns_of(name).start] = values.astype(np.float32)

    def batches(self, rows: slice) -> Iterator[Table]:
        for start in range(rows.start, rows.stop, _BATCH_ROWS):
            stop = min(start + _BATCH_ROWS, rows.stop)
            ticks = unknown_ticks(stop - start)
            matrix = as_matrix(ticks)
            for column, values in self.columns.items():
                matrix[:, column] = values[start:stop]
            yield ticks


def gather(columns: Sequence[int], parts: Iterable[Singles]) -> Log:
    """Join parts that have a row per column. Rows without a place or a speed are dropped."""
    needed = {columns_of(name).start for name in VITAL_FIELDS}
    if columns_of("distance_m").start not in columns:
        needed.add(columns_of("raced_m").start)
    vital = [place for place, column in enumerate(columns) if column in needed]
    # Memory is only taken as it is filled, and nothing has to be copied to make room.
    values = np.empty((len(columns), MOST_ROWS), np.float32)
    ever_known = np.zeros(len(columns), bool)
    count = holed = 0
    for part in parts:
        known = np.abs(part) <= LARGEST_NUMBER
        np.copyto(part, np.nan, where=~known)
        ever_known |= known.any(axis=1)
        whole = known[vital].all(axis=0)
        holed += int((known[vital].any(axis=0) & ~whole).sum())
        kept = part if whole.all() else part[:, whole]
        if count + kept.shape[1] > MOST_ROWS:
            raise GhostlapError(f"it has over {MOST_ROWS:,} rows; split it")
        values[:, count : count + kept.shape[1]] = kept
        count += kept.shape[1]
    log = Log({columns[at]: values[at, :count] for at in np.flatnonzero(ever_known).tolist()})
    if holed:
        log.notes.append(f"rows skipped for want of a distance, speed or position: {holed:,}")
    return log


def blocks(stream: BinaryIO) -> Iterator[bytes]:
    """The rest of a file, in whole lines."""
    while block := stream.read(BLOCK_BYTES):
        yield block + stream.readline(BLOCK_BYTES)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in order, but working on a few items at once and holding no more than that."""
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
