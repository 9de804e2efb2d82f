"""The one key that `key=` gives every trial."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import Any

from velo import _native
from velo._keys import SecretKey
from velo._loading import load_private_key
from velo.dfr._arguments import Path, several

Key = SecretKey | Path | tuple[Iterable[int], Iterable[int]]

# The readers refuse a file that is longer.
_MOST_BYTES = 2**20


def positions_of(key: object) -> Any:  # noqa: ANN401
    """The ones of its halves, and its r and t if it has them, as the extension reads them."""
    if isinstance(key, str | os.PathLike):
        with open(key, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
        try:
            if text := _native.parse_key(data):
                return json.loads(text)
            key = load_private_key(data)
        except ValueError as error:
            raise ValueError(_native.printable(f"{os.fspath(key)}: {error}")) from None  # type: ignore[arg-type]
    if isinstance(key, SecretKey):
        return json.loads(_native.key_positions(key._key))
    halves = list(key) if isinstance(key, Iterable) else []
    if len(halves) != 2 or not all(isinstance(half, Iterable) for half in halves):
        raise TypeError("key must be a velo.SecretKey, the path of a key file, or (h0, h1)")
    return {"halves": [several("a position of the key", half) for half in halves]}
