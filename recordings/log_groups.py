"""Reading a log of SCR's own `(name value ...)` groups, a state to a line."""

import re
from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError
from ..driver.records import Floats, Table
from ..driver.scanner import GROUP, Bytes, scan
from .log import Log, Singles, blocks, gather, in_threads
from .log_names import match_names

_GROUP_START = re.compile(rb"\(\s*([A-Za-z_]\w*)\s+[-+.\d]")
_SAMPLE_LINES = 100
_NEWLINE, _OPEN = b"\n("
_LONGEST_NAME = GROUP["name"].itemsize


def group_names(head: Sequence[bytes]) -> list[str]:
    """The groups in a log's first lines. A log of another kind has none."""
    lines = (_GROUP_START.findall(line) for line in head[:_SAMPLE_LINES])
    return list(dict.fromkeys(name.decode() for line in lines if len(line) > 2 for name in line))


def read_groups(
    stream: BinaryIO, names: Sequence[str], chosen: Mapping[str, str], speed_unit: str
) -> Log:
    columns: list[int] = []
    records = []
    for source in match_names(names, chosen, speed_unit):
        name = names[source.place].encode()
        if len(name) > _LONGEST_NAME:
            raise GhostlapError(f"{name.decode()!r} has over {_LONGEST_NAME} letters; shorten it")
        padded, count = list(name.ljust(_LONGEST_NAME)), len(source.columns)
        records.append((padded, len(name), len(columns), count, source.per_si, np.nan))
        columns += source.columns
    groups = np.array(records, GROUP)

    def read(block: bytes) -> Singles:
        text = np.frombuffer(block, np.uint8)
        ends = np.append(np.flatnonzero(text == _NEWLINE), len(text))
        most_rows = min(len(ends), int(np.count_nonzero(text == _OPEN)) // 3)
        values = np.empty((most_rows, len(columns)))
        return values[: _scan_lines(text, ends, groups, values)].T.astype(np.float32, order="C")

    stream.seek(0)
    return gather(columns, in_threads(read, blocks(stream)))


@compiled
def _scan_lines(text: Bytes, ends: NDArray[np.intp], groups: Table, values: Floats) -> int:
    """Fill a row of `values` from each line of three groups or more; return how many."""
    count = start = 0
    for end in ends:
        line, opened = text[start:end], 0
        for letter in line:
            opened += letter == _OPEN
            if opened == 3:
                scan(line, len(line), groups, values[count])
                count += 1
                break
        start = end + 1
    return count
