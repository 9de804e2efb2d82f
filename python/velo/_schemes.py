"""The catalogue of schemes."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from velo import _native


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """A scheme's parameters and sizes, as `velo schemes --json` lists them."""

    name: str
    specification: str
    level: int
    """NIST's security category, or 0 for less than any."""
    security: str
    """What its authors claim, such as "IND-CPA"."""
    constant_time: bool
    r: int
    d: int
    t: int
    decoder: str
    """The decoder that its keys use unless they are given another, such as "recall"."""
    oid: str | None
    """The identifier in its PEM and DER files. Without one, those need an `oid` of yours."""
    public_key_bytes: int
    ciphertext_bytes: int
    secret_key_bytes: dict[str, int] = field(hash=False)
    """The length in each layout that the scheme has."""
    shared_secret_bytes: int = 32


def schemes() -> dict[str, Scheme]:
    """Every scheme by its name, with the default first."""
    return {record["name"]: Scheme(**record) for record in json.loads(_native.schemes())}


def scheme(name: str, *, r: int | None = None) -> Scheme:
    """The scheme with any spelling of a name, and with the sizes of the block size `r` if given."""
    return Scheme(**json.loads(_native.scheme(name, positive("r", r))))


def positive(name: str, value: int | None) -> int | None:
    """Refuses by name what the extension would only call an overflow."""
    if isinstance(value, int) and not 0 < value < 2**32:
        raise ValueError(f"{name} = {value} is out of range")
    return value
