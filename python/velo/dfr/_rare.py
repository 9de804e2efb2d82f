"""Rates that plain simulation cannot reach."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, overload

from velo import _native
from velo.dfr._arguments import Path, confidence_level, optional, positive, several, warn, whole
from velo.dfr._cluster import pool_of
from velo.dfr._point import PointOptions, is_one, points
from velo.dfr._progress import ProgressOption, showing
from velo.dfr._results import Estimate, estimate_of

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Unpack

    class _RareOptions(PointOptions, total=False):
        seconds: float | None
        decodes: float | None
        precision: float | None
        seed: int
        replicas: int | None
        shard: tuple[int, int] | None
        threads: int | None
        out: Path | None
        client: Client | None
        confidence: float
        progress: ProgressOption


@overload
def rare(
    *, r: int | None = None, strata: None = None, **options: Unpack[_RareOptions]
) -> Estimate: ...
@overload
def rare(
    *,
    r: int | Iterable[int] | None = None,
    strata: str | Iterable[str],
    **options: Unpack[_RareOptions],
) -> list[Estimate]: ...
@overload
def rare(
    *, r: Iterable[int], strata: None = None, **options: Unpack[_RareOptions]
) -> list[Estimate]: ...
def rare(
    *,
    r: int | Iterable[int] | None = None,
    seconds: float | None = None,
    decodes: float | None = None,
    precision: float | None = None,
    strata: str | Iterable[str] | None = None,
    seed: int = 0,
    replicas: int | None = None,
    shard: tuple[int, int] | None = None,
    threads: int | None = None,
    out: Path | None = None,
    client: Client | None = None,
    confidence: float = 0.95,
    progress: ProgressOption = None,
    **point: Unpack[PointOptions],
) -> Estimate | list[Estimate]:
    """Estimates a low failure rate by splitting, as `velo dfr rare` does.

    The result is an estimate, not a bound. Unless it has `converged` it may be far too low, and a
    `LabWarning` says why.

    Args:
        seconds: The time for each point. The result then depends on the machine.
        decodes: About how many decodings for each. The result is then the same everywhere.
        precision: Stop once converged to within a factor 2**precision.
        strata: Classes to measure as well, such as "all", "near-n:24" or "type2:10..14". The
            result is then a list, in which each point is followed by its strata.
        replicas: Independent replicas, which is also the most threads that have work. There are
            16 by default, or with `seconds` at least one for each thread. A fine `precision` can
            raise it.
        shard: (i, n) runs one of n equal parts of the replicas, for `load` to join. Every shard
            needs the same `decodes`, and no other limit.
        r, seed, threads, out, client, confidence, progress, **point: As for `run`, whose
            exceptions it shares.
    """
    chosen = points(r, point, [strata] if isinstance(strata, str) else list(strata or []))
    if seconds is None and decodes is None and precision is None:
        raise TypeError("say when to stop, with seconds, decodes or precision")
    if shard is not None and len(several("shard", shard)) != 2:
        raise ValueError("shard must be (i, n), such as (3, 8)")
    level = confidence_level(confidence)
    budget = {
        "seconds": positive("seconds", seconds),
        "decodes": optional("decodes", decodes, least=1, bits=64),
        "precision": positive("precision", precision),
        "confidence": level,
        "seed": whole("seed", seed, bits=64),
        "replicas": optional("replicas", replicas),
        "shard": None if shard is None else several("shard", shard),
        "threads": optional("threads", threads, least=1),
    }

    estimates = []
    with closing(_native.Output(out)) as output:
        for one in chosen:
            with pool_of(client, threads) as pool, showing(progress, one.r) as show:
                record = _native.estimate(one, json.dumps(budget), output, pool, show)
            estimates.append(estimate_of(record, level))
    warn(
        f"{one}: not converged, and may be far too low: {'; '.join(estimate.reasons)}"
        for one, estimate in zip(chosen, estimates, strict=True)
        if not estimate.converged
    )
    return estimates[0] if is_one(r) and strata is None else estimates
