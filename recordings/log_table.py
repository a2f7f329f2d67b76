"""Reading a log that is a table: a header, then a tick to a row."""

import csv
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..driver.errors import GhostlapError
from ..driver.ticks import columns_of
from .lap import VITAL_FIELDS
from .log import Log, Singles, blocks, gather, in_threads
from .log_names import Source, count_known, match_names, spread_lists, stamp_place

_DELIMITERS = ",;\t| "
_MOST_TITLE_LINES = 100
_SAMPLE_ROWS = 300
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_EMPTY = ("", "-", "NA", "N/A", "n/a", "#N/A", "None", "null", "NULL", "nan", "NaN")
_PADDING = " \t\u00a0[]'\""  # not round brackets, which a spreadsheet puts around a negative
_VITAL_COLUMNS = {columns_of(name).start for name in VITAL_FIELDS}


def read_table(
    stream: BinaryIO, head: Sequence[bytes], chosen: Mapping[str, str], speed_unit: str
) -> Log:
    """`head` is the file's first lines, with their line ends."""
    if not head:
        raise GhostlapError("it is empty; check the file")
    lines = [line.decode("utf-8-sig", "replace") for line in head[:_SAMPLE_ROWS]]
    header_line, delimiter = _find_header(lines, chosen)
    header, *rows = (_cells(line, delimiter) for line in lines[header_line:])
    rows = [row for row in rows if row != header and sum(map(bool, row)) > 1]
    names, sources = header, match_names(header, chosen, speed_unit)
    if not rows:
        raise GhostlapError("it has a header but no rows; check the file")
    width = int(np.bincount([len(row) for row in rows]).argmax())
    rows = [row for row in rows if len(row) == width]
    if width > len(header) and width == len(spread_lists(header)):
        names = spread_lists(header)
        sources = match_names(names, chosen, speed_unit)
    elif any(header[width:]) or any(any(row[len(header) :]) for row in rows):
        raise GhostlapError(
            f"its header has {len(header)} names but its rows have {width} values; "
            "give each column one name, on a line of its own"
        )
    decimal_comma = delimiter != "," and any(
        re.fullmatch(r"-?\d+,\d+", row[source.place].strip()) for row in rows for source in sources
    )
    # A repeated header reads as an empty row.
    repeats = [*header, *next(csv.reader([lines[header_line]], delimiter=delimiter))]
    reader = _Reader(sources, names, width, delimiter, decimal_comma, [*_EMPTY, *repeats])
    stream.seek(sum(map(len, head[: header_line + 1])))
    log = gather(reader.columns, in_threads(reader.read, blocks(stream)))
    if reader.misshapen:
        log.notes.append(f"rows skipped for not having {width} values: {len(reader.misshapen):,}")
    for name, cell in sorted(reader.unread.items()):
        log.notes.append(f"cells of {name!r} such as {cell!r} could not be read, and are unknown")
    if (place := stamp_place(names[:width])) is not None:
        log.stamp_step = _stamp_step([row[place].strip() for row in rows])
    return log


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return []


def _find_header(lines: Sequence[str], chosen: Mapping[str, str]) -> tuple[int, str]:
    """The line and delimiter that give the most known names, and the first such."""
    scores = {
        (number, delimiter): count_known(_cells(line, delimiter), chosen)
        for delimiter in _DELIMITERS
        for number, line in enumerate(lines[:_MOST_TITLE_LINES])
        if delimiter in line
        and len(re.findall("[A-Za-z]", line)) * 4 > len(re.findall(r"\d", line))
    }
    # Spaces also part the words of a name or a title, so they are the last resort.
    best = max(scores, key=lambda at: (scores[at] > 1 and at[1] != " ", scores[at]), default=None)
    if best is None or not scores[best]:
        raise GhostlapError(
            "it has no header with names such as distFromStart, speedX and trackPos; give a CSV "
            "file in UTF-8 or SCR's (name value) groups, and map other names with --column"
        )
    return best


def _stamp_step(stamps: Sequence[str]) -> float | None:
    for read in (float, lambda stamp: datetime.fromisoformat(stamp).timestamp()):
        with suppress(ValueError, ZeroDivisionError):
            return float(read(stamps[-1]) - read(stamps[0])) / (len(stamps) - 1)
    return None


@dataclass
class _Reader:
    sources: Sequence[Source]
    names: Sequence[str]
    width: int
    delimiter: str
    decimal_comma: bool
    empty: Sequence[str]
    misshapen: list[int] = field(default_factory=list)  # the width of each such row
    unread: dict[str, str] = field(default_factory=dict)  # a sample cell, by column name

    @property
    def columns(self) -> list[int]:
        return [column for source in self.sources for column in source.columns]

    def read(self, block: bytes) -> Singles:
        """A row per column of `self.columns`."""
        if self.delimiter == " ":
            block = re.sub(rb"(?m)^ +| +(?= )", b"", block)
        block = self._without_cut_cell(block)
        if b'"' in block and block.count(b'"') % 2:
            raise GhostlapError("a quotation mark is not closed, and would hide rows; remove it")
        try:
            table = self._parse(block, pa.float32(), None)
        except pa.ArrowInvalid:  # not all plain numbers, so look at each cell
            table = self._parse(block.decode(errors="replace").encode(), pa.binary(), self._skip)
        return np.concatenate(
            [
                self._numbers(source, cells.combine_chunks()) / np.float32(source.per_si)
                for source, cells in zip(self.sources, table.columns, strict=True)
            ]
        )

    def _without_cut_cell(self, block: bytes) -> bytes:
        """A cut-off last row keeps its whole cells, which may show that a lap was finished."""
        if block.endswith((b"\n", b"\r")):
            return block
        body, end, last = re.split(rb"([\r\n]|^)(?=[^\r\n]*\Z)", block[-65536:], maxsplit=1)
        delimiter = self.delimiter.encode()
        cells = _cells(last.decode(errors="ignore"), self.delimiter)
        cut = last.count(b'"') % 2 or last.endswith((b"-", b"e", b"E", b"+"))
        if len(cells) == self.width and not cut:
            return block + b"\n"
        whole = [f'"{cell.replace(chr(34), "")}"'.encode() for cell in cells[:-1]]
        padded = whole + [b""] * (self.width - len(whole))
        return block[:-65536] + body + end + delimiter.join(padded) + b"\n"

    def _skip(self, row: Any) -> str:
        if row.actual_columns > 1:  # not a title or a comment
            self.misshapen.append(row.actual_columns)
        return "skip"

    def _parse(self, block: bytes, kind: Any, on_misshapen: Callable[[Any], str] | None) -> Any:
        types = {
            str(source.place): kind if len(source.columns) == 1 else pa.binary()
            for source in self.sources
        }
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(self.width))), use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter, invalid_row_handler=on_misshapen),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=self.empty,
                strings_can_be_null=True,
                decimal_point="," if self.decimal_comma else ".",
            ),
        )

    def _numbers(self, source: Source, cells: Any) -> Singles:
        count = len(source.columns)
        if cells.type == pa.float32():
            return np.asarray(cells.to_numpy(zero_copy_only=False))[np.newaxis]
        text = pc.utf8_trim(cells.cast(pa.string()), _PADDING)
        if count == 1:
            return self._from_text(source, text)[np.newaxis]
        lists = pc.split_pattern_regex(pc.utf8_trim(text, "() "), r"[\s,;|]+")
        fits = pc.fill_null(pc.equal(pc.list_value_length(lists), count), False)
        values = np.full((len(text), count), np.nan, np.float32)
        items = self._from_text(source, pc.list_flatten(lists.filter(fits)))
        values[fits.to_numpy(zero_copy_only=False)] = items.reshape(-1, count)
        return values.T

    def _from_text(self, source: Source, text: Any) -> Singles:
        digits = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
        if self.decimal_comma:
            digits = pc.replace_substring(digits, ",", ".")
        numeric = pc.match_substring_regex(digits, _NUMBER)
        odd = text.filter(pc.invert(pc.or_(numeric, pc.is_in(text, pa.array(self.empty)))))
        if len(odd):
            name, cell = self.names[source.place].strip(), odd[0].as_py()[:40]
            # Words are a footer or a placeholder. Digits are a number that would be lost.
            if source.columns.start in _VITAL_COLUMNS and re.search(r"^\W*\d", cell):
                raise GhostlapError(f"{name!r} holds {cell!r}; write plain numbers, like -1234.5")
            self.unread[name] = cell
        numbers = pc.if_else(numeric, digits, None).cast(pa.float32())
        return np.asarray(numbers.to_numpy(zero_copy_only=False))
