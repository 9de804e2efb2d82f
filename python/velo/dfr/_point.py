"""The keyword arguments that describe a point."""

from __future__ import annotations

import difflib
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from velo import _native
from velo.dfr._arguments import Path, number, optional, several, warn, whole


class PointOptions(TypedDict, total=False):
    """Everything but r that a failure rate depends on. None is the published value."""

    level: int
    bike3: bool
    d: int | None
    t: int | None
    decoder: str
    schedule: Path | None
    iterations: int | None
    threshold: str
    gray_margin: int | None
    masked_threshold: int | None
    ttl: tuple[float, float] | None
    lookup: bool
    noise: int | None
    keys: str
    errors: str
    errors_per_key: int


_NAMES = {"decoder": "bgf", "threshold": "standard", "keys": "uniform", "errors": "uniform"}
_NUMBERS = ("d", "t", "iterations", "gray_margin", "masked_threshold", "noise")


def points(
    r: object, options: Mapping[str, Any], strata: Sequence[str] = ()
) -> list[_native.Point]:
    """Each point, followed by its strata. All are checked before any is run."""
    checked = _checked(options)
    found, warnings = _native.points(checked, _block_sizes(r, checked), strata)
    warn(warnings)
    return found


def is_one(r: object) -> bool:
    return not isinstance(r, Iterable)


def _block_sizes(r: object, options: str) -> list[int]:
    if r is None:
        return []
    if isinstance(r, range) and r:
        # An end over the limit is refused before the search, which could take hours.
        _native.points(options, [whole("r", max(r[0], r[-1]))], [])
        if admissible := [size for size in several("r", r) if _native.is_admissible(size)]:
            return admissible
        raise ValueError(f"no r in {r} is a prime with 2 as a primitive root")
    if sizes := several("r", r):
        return sizes
    raise ValueError("r holds no block size")


def _checked(options: Mapping[str, Any]) -> str:
    """Every option, as JSON."""
    known = list(PointOptions.__annotations__)
    for name in options.keys() - known:
        close = difflib.get_close_matches(name, known, n=1)
        advice = f"; did you mean {close[0]!r}?" if close else ""
        raise TypeError(f"unexpected keyword argument {name!r}{advice}")
    schedule = options.get("schedule")
    if schedule is not None and not isinstance(schedule, str | os.PathLike):
        raise TypeError(f"schedule must be the path of a schedule file, not {schedule!r}")
    defaults = _NAMES if schedule is None else _NAMES | {"decoder": "schedule"}
    names = {name: options.get(name, default) for name, default in defaults.items()}
    for name, value in names.items():
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a name such as {_NAMES[name]!r}, not {value!r}")
    ttl = options.get("ttl")
    if ttl is not None and (not isinstance(ttl, tuple | list) or len(ttl) != 2):
        raise TypeError(f"ttl must be two numbers, such as (0.45, 1.1), not {ttl!r}")
    if ttl and not all(math.isfinite(number("ttl", value)) for value in ttl):
        raise ValueError("the time to live needs two finite numbers")
    if (lookup := options.get("lookup")) not in (None, False, True):
        raise TypeError(f"lookup must be True or False, not {lookup!r}")
    checked = {
        **names,
        **{name: optional(name, options.get(name)) for name in _NUMBERS},
        "level": whole("level", options.get("level", 1), bits=8),
        "schedule": None if schedule is None else _native.read_schedule(schedule),
        "bike3": bool(options.get("bike3")),
        "lookup": bool(lookup),
        "ttl": ttl and tuple(number("ttl", value) for value in ttl),
        "errors_per_key": whole("errors_per_key", options.get("errors_per_key", 1), bits=64),
    }
    return json.dumps(checked)
