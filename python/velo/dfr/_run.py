"""Plain simulation, on local threads or on a cluster."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, overload

from velo import _native
from velo.dfr._arguments import Path, confidence_level, optional, positive, several, warn, whole
from velo.dfr._cluster import pool_of
from velo.dfr._decoding import driver
from velo.dfr._point import PointOptions, function_of, is_one, points
from velo.dfr._progress import ProgressOption, showing
from velo.dfr._results import Result, result_of

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Unpack

    class _RunOptions(PointOptions, total=False):
        trials: float | None
        failures: float | None
        seconds: float | None
        seed: int
        threads: int | None
        shard: tuple[int, int] | None
        out: Path | None
        client: Client | None
        confidence: float
        progress: ProgressOption


@overload
def run(*, r: int | None = None, **options: Unpack[_RunOptions]) -> Result: ...
@overload
def run(*, r: Iterable[int], **options: Unpack[_RunOptions]) -> list[Result]: ...
def run(
    *,
    r: int | Iterable[int] | None = None,
    trials: float | None = None,
    failures: float | None = None,
    seconds: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    shard: tuple[int, int] | None = None,
    out: Path | None = None,
    client: Client | None = None,
    confidence: float = 0.95,
    progress: ProgressOption = None,
    **point: Unpack[PointOptions],
) -> Result | list[Result]:
    """Counts the failures of a decoder on random keys and errors, as `velo dfr run` does.

    Args:
        r: The block size, by default the level's. Several give a list of results, and a `range`
            means its admissible values.
        trials, failures, seconds: Each point stops at the first of these that it reaches.
        seed: With the point, it fixes every trial. Threads and workers change no count.
        threads: Local threads, by default one for each core.
        shard: (i, n) runs one of n equal parts of the trials.
        out: A result file to checkpoint to about once a second, and to resume from.
        client: A `dask.distributed.Client`, whose workers then run the trials.
        confidence: That of the interval `ci`.
        progress: True or False, or a function that takes a `Progress`. By default there is a
            progress line on a terminal and in a notebook.
        **point: level (1), bike3, d, t, decoder ("bgf"), schedule, iterations, threshold,
            gray_margin, masked_threshold, ttl, lookup, noise, keys, errors and errors_per_key,
            written as for the command: `threshold="affine:0.007,13.5"`, `schedule="mine.schedule"`.
            `decoder` may also be a function that takes a `Decoding`. It runs on this thread, or on
            the workers of `client`, and its exceptions reach you after `out` has been saved.
            `key` gives every trial one key: a `SecretKey`, the path of a key file, or (h0, h1).

    Raises:
        ValueError: A parameter is impossible, or `out` is in use or is not a result file.
        OSError: `out` cannot be written. It keeps its last checkpoint.
        ClusterError: A worker has another version of Velo, or the scheduler is lost.
        KeyboardInterrupt: On Ctrl-C, after `out` has been saved.
    """
    chosen = points(r, point)
    if trials is None and failures is None and seconds is None:
        raise TypeError("say when to stop, with trials, failures or seconds")
    if shard is not None and (trials is None or len(several("shard", shard)) != 2):
        raise ValueError("shard must be (i, n), such as (3, 8), and needs a number of trials")
    plan = {
        "trials": optional("trials", trials, least=1, bits=64),
        "failures": optional("failures", failures, least=1, bits=64),
        "seconds": positive("seconds", seconds),
        "seed": whole("seed", seed, bits=64),
        "threads": optional("threads", threads, least=1),
        "shard": None if shard is None else several("shard", shard),
    }
    level = confidence_level(confidence)

    function, text = function_of(point), json.dumps(plan)
    results, warnings = [], []
    with closing(_native.Output(out)) as output:
        for one in chosen:
            with pool_of(client, threads, function) as pool, showing(progress, one.r) as show:
                record, doubts = _native.simulate(one, text, output, pool, show, driver(function))
            results.append(result_of(record, level))
            warnings += doubts
    warn(warnings)
    return results[0] if is_one(r) else results
