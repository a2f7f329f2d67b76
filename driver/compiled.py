"""The `compiled` decorator: numba, with a disk cache that notices edits in other files.

numba checks only the file that defines a function, so a cached race loop would keep an old
controller. Here the cache folder is named after every source that a function can reach.
"""

import functools
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code in these folders is called from the later ones.
_SHARED_FOLDERS = ("driver", "simulator")
_KEEP_UNUSED_S = 14 * 24 * 3600


@functools.cache
def _cache_root() -> Path:
    root = Path(os.environ.get("GHOSTLAP_CACHE") or platformdirs.user_cache_path("ghostlap"))
    for folder in root.glob("compiled-*"):
        if time.time() - folder.stat().st_mtime > _KEEP_UNUSED_S:
            shutil.rmtree(folder, ignore_errors=True)
    return root.resolve()


@functools.cache
def _cache_folder(source_folder: Path) -> Path:
    shared = _SHARED_FOLDERS[:1] if source_folder.name == "driver" else _SHARED_FOLDERS
    package = Path(__file__).parent.parent
    digest = hashlib.sha256()
    for folder in (*(package / name for name in shared), source_folder):
        for source in sorted(folder.glob("*.py")):
            digest.update(source.read_bytes())
    return _cache_root() / f"compiled-{digest.hexdigest()[:16]}"


def _compile(function: Function, *, counts_references: bool) -> Function:
    # numba reads this setting while decorating; the user's own functions keep theirs.
    users_setting = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(Path(function.__code__.co_filename).parent))
    try:
        decorate = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=counts_references)
        return cast(Function, decorate(function))
    finally:
        numba.config.CACHE_DIR = users_setting


def compiled(function: Function) -> Function:
    """Compile on first use. The result releases the GIL, and divides by zero as numpy does.

    It cannot make arrays, which spares it counting the references to those that it is passed.
    """
    return _compile(function, counts_references=False)


def compiled_making_arrays(function: Function) -> Function:
    return _compile(function, counts_references=True)
