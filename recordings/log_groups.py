"""Reading a log of SCR's own `(name value ...)` groups, a state to a line."""

import re
from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError
from ..driver.records import Table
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
        text = np.frombuffer(bytearray(block + b"\n"), np.uint8)
        values = np.empty((len(columns), np.count_nonzero(text == _OPEN) // 3), np.float32)
        return values[:, : _scan_lines(text, groups, values)]

    stream.seek(0)
    return gather(columns, in_threads(read, blocks(stream)))


@compiled
def _scan_lines(text: Bytes, groups: Table, values: Singles) -> int:
    """Fill a column of `values` from each line of three groups or more; return how many."""
    row = np.empty(len(values))
    count = start = opened = 0
    for end in range(len(text)):
        if text[end] == _OPEN:
            opened += 1
        elif text[end] == _NEWLINE:
            if opened >= 3:
                scan(text[start:end], end - start, groups, row)
                for column in range(len(row)):
                    values[column, count] = row[column]
                count += 1
            start, opened = end + 1, 0
    return count
