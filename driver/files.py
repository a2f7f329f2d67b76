"""Writing files safely, and checking what a file claims to be."""

import errno
import os
import re
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .errors import GhostlapError

# What picking apart JSON of the wrong shape can raise.
MALFORMED = (ValueError, LookupError, TypeError, ArithmeticError, RecursionError)
_FORMULA = re.compile(r"\s*[-=+@']|[\t\r\n]")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only if the block succeeds."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        stream = draft.open("xb")
        try:
            with stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def check_writable(path: Path) -> None:
    """Fail now, not after a long job, if `replacing(path)` would."""
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise _cannot_write(path, error) from error


def _cannot_write(path: Path, error: OSError) -> GhostlapError:
    return GhostlapError(f"cannot write {path}: {error.strerror}; choose another place")


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe, as does an apostrophe."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def check_format(path: Path, header: Mapping[str, Any], kind: str, version: int) -> None:
    """Refuse a file of another kind (ValueError) or from a later ghostlap."""
    if header["format"] != f"ghostlap {kind}":
        raise ValueError(f"not a {kind}")
    if header["version"] > version:
        raise GhostlapError(
            f"{path} has {kind} format {header['version']}, but this ghostlap reads up to "
            f"{version}; upgrade ghostlap"
        )
