"""Record types: annotated classes that stand for numpy record dtypes.

Compiled code reads `sensors.speed_mps`, and mypy checks the name. A value of such a type is a row
of a `Table`; the classes themselves are never instantiated. Pass tables, not rows, from Python to
compiled code on a hot path: numba takes ten times as long to accept a row.
"""

from typing import Annotated, Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Table = NDArray[Any]


class Record:
    """Fields are `float`, `int`, `bool` or `Annotated[Floats, length]`, with optional defaults."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = []
        for name, hint in get_type_hints(cls, include_extras=True).items():
            if get_origin(hint) is Annotated:
                fields.append((name, np.dtype((np.float64, (get_args(hint)[1],)))))
            elif get_origin(hint) is not ClassVar:
                fields.append((name, np.dtype(hint)))
        cls.dtype = np.dtype((np.record, np.dtype(fields, align=True)))

    @classmethod
    def names(cls) -> tuple[str, ...]:
        return cls.dtype.names or ()

    @classmethod
    def table(cls, rows: int = 1, /, **columns: Any) -> Table:
        """`rows` records holding `columns`, else each field's default, else zero."""
        table = np.zeros(rows, cls.dtype)
        defaults = {name: getattr(cls, name) for name in cls.names() if hasattr(cls, name)}
        for name, values in (defaults | columns).items():
            table[name] = values
        return table
