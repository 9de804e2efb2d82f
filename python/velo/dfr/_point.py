"""The keyword arguments that describe a point."""

from __future__ import annotations

import difflib
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from velo import _native
from velo.dfr._arguments import Path, number, optional, several, warn, whole
from velo.dfr._decoding import DecoderFunction
from velo.dfr._identity import identity
from velo.dfr._key import Key, positions_of


class DecoderOptions(TypedDict, total=False):
    """The decoder and its settings. None is the published value."""

    decoder: str | DecoderFunction
    schedule: Path | None
    iterations: int | None
    threshold: str
    gray_margin: int | None
    masked_threshold: int | None
    ttl: tuple[float, float] | None
    lookup: bool


class PointOptions(DecoderOptions, total=False):
    """Everything but r that a failure rate depends on."""

    level: int
    bike3: bool
    d: int | None
    t: int | None
    noise: int | None
    key: Key | None
    keys: str
    errors: str
    errors_per_key: int


_SCHEDULE_TEXT = re.compile(r"velo-schedule\s+\d+\s*[;#\r\n]")
_NAMES = {"decoder": "bgf", "threshold": "standard", "keys": "uniform", "errors": "uniform"}
_NUMBERS = ("d", "t", "iterations", "gray_margin", "masked_threshold", "noise")


def points(
    r: object, options: Mapping[str, Any], strata: Sequence[str] = ()
) -> list[_native.Point]:
    """Each point, followed by its strata. All are checked before any is run."""
    checked = json.dumps(_checked(options))
    found, warnings = _native.points(checked, _block_sizes(r, checked), strata)
    warn(warnings)
    return found


def changed(saved: _native.Point, options: Mapping[str, Any]) -> _native.Point:
    """The same trials under another decoder."""
    for name in options.keys() & {"r", *PointOptions.__annotations__}:
        if name not in DecoderOptions.__annotations__:
            raise TypeError(f"a result settles {name}; only its decoder can be changed")
    checked = _checked(options)
    given = {
        name: checked[name] for name in [*options, "function"] if options.get(name, 1) is not None
    }
    point, warnings = saved.changed(json.dumps(given))
    warn(warnings)
    return point


def function_of(options: Mapping[str, Any]) -> DecoderFunction | None:
    decoder = options.get("decoder")
    return decoder if callable(decoder) else None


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


def _schedule_text(schedule: Path) -> str:
    if isinstance(schedule, str) and _SCHEDULE_TEXT.search(schedule):
        return schedule
    return _native.read_schedule(schedule)


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Every option, as the extension reads it."""
    known = list(PointOptions.__annotations__)
    for name in options.keys() - known:
        close = difflib.get_close_matches(name, known, n=1)
        advice = f"; did you mean {close[0]!r}?" if close else ""
        raise TypeError(f"unexpected keyword argument {name!r}{advice}")
    schedule = options.get("schedule")
    if schedule is not None and not isinstance(schedule, str | os.PathLike):
        raise TypeError(
            f"schedule must be the path or the text of a schedule file, not {schedule!r}"
        )
    defaults = _NAMES if schedule is None else _NAMES | {"decoder": "schedule"}
    names = {name: options.get(name, default) for name, default in defaults.items()}
    if (function := function_of(options)) is not None:
        names["decoder"] = "python"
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
    return {
        **names,
        **{name: optional(name, options.get(name)) for name in _NUMBERS},
        "level": whole("level", options.get("level", 1), bits=8),
        "schedule": None if schedule is None else _schedule_text(schedule),
        "function": None if function is None else identity(function),
        "key": None if options.get("key") is None else positions_of(options["key"]),
        "bike3": bool(options.get("bike3")),
        "lookup": bool(lookup),
        "ttl": ttl and tuple(number("ttl", value) for value in ttl),
        "errors_per_key": whole("errors_per_key", options.get("errors_per_key", 1), bits=64),
    }
