"""Vetting one long-lived key."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from velo import _native
from velo._keys import SecretKey
from velo.dfr._arguments import whole
from velo.dfr._progress import ProgressOption, showing
from velo.dfr._results import with_pairs


class Feature(NamedTuple):
    """The narrowest class of one kind that a key is in."""

    key_class: str
    """Such as "type2:5"."""
    log2_share: float
    """log2 of about the share of all keys that are in it or in a narrower one."""


@dataclass(frozen=True, kw_only=True)
class Vetting:
    """The structure of one key, and how it decodes. It is secret, so `repr` shows little."""

    scheme: str
    verdict: str
    """It is "weak" if a decoding failed, "unusual" if fewer than 2**-20 of keys have as much
    structure, and otherwise "ordinary", which does not prove a low failure rate."""
    multiplicities: tuple[int, int] = field(repr=False)
    """The largest multiplicity of a distance in h0, and in h1."""
    multiplicity: Feature = field(repr=False)
    overlap: Feature = field(repr=False)
    """The largest overlap of h0 with a shift of h1."""
    gathering: Feature = field(repr=False)
    trials: int
    failures: int = field(repr=False)
    dfr: float = field(repr=False)
    ci: tuple[float, float] = field(repr=False)
    """The 95% Clopper-Pearson interval of `dfr`."""
    spectrum: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    """The distance spectra of h0 and h1: entry i counts the pairs of ones that are i apart. The
    key can be worked out from them, so they are here only if `vet` was asked for them."""


def vet(
    key: SecretKey,
    *,
    trials: float = 10_000,
    seed: int = 0,
    spectrum: bool = False,
    progress: ProgressOption = None,
) -> Vetting:
    """Looks for weakness in a secret key and decodes random errors with it, as `velo vet` does.

    It takes variable time and leaves copies of the key in memory: run it where nobody can observe
    the machine, and keep the report as secret as the key. `progress` is as for `run`.
    """
    if not isinstance(key, SecretKey):
        raise TypeError(f"expected a velo.SecretKey, not {type(key).__name__}")
    count, seed = whole("trials", trials, least=1, bits=64), whole("seed", seed, bits=64)
    with showing(progress, key._key.r) as show:
        report = json.loads(_native.vet(key._key, count, seed, show))
    for name in ("multiplicity", "overlap", "gathering"):
        report[name] = Feature(report[name]["class"], report[name]["log2_share"])
    report["spectrum"] = tuple(map(tuple, report["spectrum"])) if spectrum else ()
    return Vetting(**with_pairs(report, "multiplicities", "ci"))
