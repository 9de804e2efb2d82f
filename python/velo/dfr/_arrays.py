"""NumPy, imported only when it is used, and arrays of positions as the extension takes them."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    Positions = NDArray[np.int64]
    Counters = NDArray[np.int32]
else:

    class _NumPy:
        def __getattr__(self, name: str) -> object:
            if name.startswith("_"):
                raise AttributeError(name)
            try:
                value = getattr(importlib.import_module("numpy"), name)
            except ImportError as error:
                raise ImportError("this needs NumPy, which is Velo's extra `numpy`") from error
            setattr(self, name, value)
            return value

    np = _NumPy()
    ArrayLike = Positions = Counters = Any

__all__ = ["ArrayLike", "Counters", "Positions", "np"]

# The positions of all rows end to end, and the length of each row.
Rows = tuple[bytes, bytes]


def positions_from(data: bytearray) -> Positions:
    return np.frombuffer(data, np.uint32).astype(np.int64)


def counters_from(data: bytearray) -> Counters:
    """They are signed, so that a difference does not wrap round."""
    return np.frombuffer(data, np.int32)


def packed(name: str, positions: ArrayLike) -> bytes:
    """Whole numbers from 0 up. The extension checks them against the code."""
    given = np.asarray(positions)
    if not given.size:
        return b""
    if given.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be positions, which are whole numbers, not {given.dtype}")
    if given.dtype.kind == "f" and not (given == np.floor(given)).all():
        raise ValueError(f"{name} has a position that is not a whole number")
    if given.min() < 0:
        raise ValueError(f"{name} has a negative position")
    if given.max() >= 2**31:
        raise ValueError(f"{name} has a position that is too large for any code")
    return given.astype(np.uint32, copy=False).tobytes()


def one_row(name: str, positions: ArrayLike) -> bytes:
    if np.ndim(positions) > 1:
        raise ValueError(f"{name} must be one row of positions, not {np.shape(positions)}")
    return packed(name, positions)


def rows(name: str, given: Any) -> tuple[Rows, int | None]:  # noqa: ANN401
    """The rows, and their number, which is None for a plain list of positions."""
    if isinstance(given, Sequence) and len(given) and np.ndim(given[0]):
        # Unlike those of an array, these rows may have different lengths.
        parts = [one_row(name, row) for row in given]
        lengths = np.array([len(part) // 4 for part in parts], np.uint32)
        return (b"".join(parts), lengths.tobytes()), len(parts)
    array = np.asarray(given)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be one row of positions or several, not shape {array.shape}")
    count = len(array) if array.ndim == 2 else None
    lengths = np.full(1 if count is None else count, array.shape[-1], np.uint32)
    return (packed(name, array), lengths.tobytes()), count
