"""The result of one point, and result files."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from velo import _native
from velo.dfr._arguments import Path, confidence_level, warn

if TYPE_CHECKING:
    from velo.dfr._instances import Instances


@dataclass(frozen=True, kw_only=True)
class Point:
    """Everything that a failure rate depends on, with the defaults filled in."""

    r: int
    d: int
    t: int
    decoder: str
    iterations: int
    threshold: str = field(repr=False)
    gray_margin: int | None = field(repr=False)
    masked_threshold: int | None = field(repr=False)
    ttl: tuple[float, float] | None = field(repr=False)
    noise: int = field(repr=False)
    keys: str
    errors: str
    errors_per_key: int = field(repr=False)
    threshold_rule: str = field(default="", repr=False, compare=False)
    """The rule that really set the threshold, with its constants."""
    schedule: str | None = field(default=None, repr=False)
    """The decoder's schedule, if it has one, as the text of a schedule file."""
    lookup: bool = field(default=False, repr=False)
    """Whether each iteration ended with the near-codeword look-up."""
    function: str | None = field(default=None, repr=False)
    """If the decoder is "python", the function's name and a digest of its definition."""
    key_digest: str | None = field(default=None, repr=False)
    """If every trial had the same key, a digest of it."""

    def to_dict(self) -> dict[str, Any]:
        """The fields by name."""
        return dataclasses.asdict(self)


@dataclass(frozen=True, kw_only=True)
class Result(Point):
    """The counts of one point and one seed. `pandas.DataFrame(results)` makes a row of each."""

    seed: int
    trials: int
    failures: int
    dfr: float
    """Failures over trials, without the last trial if the run `stopped_at_failures`."""
    ci: tuple[float, float]
    """The Clopper-Pearson interval of `dfr`, at `confidence`."""
    confidence: float = field(repr=False)
    seconds: float = field(repr=False, compare=False)
    """Wall-clock time, summed over the runs that the counts come from."""
    threshold_line: tuple[float, float] | None = field(repr=False)
    """The slope and intercept of the threshold, if its rule is a line."""
    log2_key_density: float = field(repr=False)
    log2_error_density: float = field(repr=False)
    failures_within: list[int] = field(repr=False, hash=False)
    """The failures that a limit of 1, 2, ... iterations would have had."""
    first_failures: list[int] = field(repr=False, hash=False)
    """The lowest numbers of failing trials, at most 100, for `velo dfr replay`."""
    iteration_histogram: dict[int, int] = field(repr=False, hash=False)
    """How many successes took each number of iterations."""
    failures_per_key: dict[int, int] = field(repr=False, hash=False)
    """How many keys had each number of failures."""
    error_weight_histograms: list[dict[int, int]] = field(repr=False, hash=False)
    """After each of the first 12 iterations, how many trials had each error weight left."""
    ranges: tuple[tuple[int, int], ...] = field(default=(), repr=False, compare=False)
    """The numbers of the trials, as pairs of a first one and one past the last."""
    stopped_at_failures: bool = field(default=False, repr=False, compare=False)
    """Whether the run ended because it had reached its number of failures."""

    def failing_instances(self, limit: float | None = 100) -> Instances:
        """The keys and errors of its first `limit` failures, or with None of all, as NumPy arrays.

        It remembers 100. To find more, it decodes its trials again on one thread.
        """
        from velo.dfr._simulator import failing_instances

        return failing_instances(self, limit)


@dataclass(frozen=True, kw_only=True)
class Estimate(Point):
    """The rate of one point and one seed, by splitting. It is an estimate, not a bound."""

    seed: int
    converged: bool
    """Whether every diagnostic passed. If not, `dfr` may be far too low and `ci` ends at 1."""
    dfr: float
    """The mean of the replicas, or 0 if their main ladder found no failure."""
    log2_dfr: float = field(repr=False)
    ci: tuple[float, float]
    confidence: float = field(repr=False)
    reasons: list[str] = field(repr=False, hash=False)
    """Why it has not converged."""
    decodes: int
    seconds: float = field(repr=False, compare=False)
    saved_failures: int = field(repr=False)
    """The failing keys and errors that its result file keeps, for `velo dfr replay`."""
    replicas: list[float] = field(repr=False, hash=False)
    """The estimate of each replica."""
    strata: list[dict[str, Any]] = field(repr=False, hash=False)
    """The classes that the run measured, each with its density and rate."""
    diagnostics: dict[str, Any] = field(repr=False, hash=False)
    """The other fields of the command's JSON, such as acceptance, ancestors and rungs."""

    def failing_instances(self, limit: float | None = None) -> Instances:
        """The failing keys and errors that it saved, as NumPy arrays."""
        from velo.dfr._simulator import failing_instances

        return failing_instances(self, limit)


def estimate_of(record: _native.RareRecord, confidence: float) -> Estimate:
    rest = json.loads(record.report(confidence))
    rest["log2_dfr"] = math.log2(rest["dfr"]) if rest["dfr"] else -math.inf
    named = {
        one.name: rest.pop(one.name) for one in dataclasses.fields(Estimate) if one.name in rest
    }
    estimate = Estimate(**with_pairs(named, "ttl", "ci"), diagnostics=rest)
    vars(estimate)["_record"] = record
    return estimate


def result_of(record: _native.Record, confidence: float) -> Result:
    report = json.loads(record.report(confidence), object_hook=_with_whole_keys)
    report["ranges"] = tuple(map(tuple, report["ranges"]))
    result = Result(**with_pairs(report, "ttl", "ci", "threshold_line"))
    # It is not a field, which would become a column of a DataFrame.
    vars(result)["_record"] = record
    return result


def with_pairs(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    """JSON has no tuples."""
    return fields | {name: fields[name] and tuple(fields[name]) for name in names}


def _with_whole_keys(members: dict[str, Any]) -> dict[Any, Any]:
    if all(map(str.isdigit, members)):
        return dict(sorted((int(value), count) for value, count in members.items()))
    return members


def record_of(result: object) -> _native.Record | _native.RareRecord:
    record = getattr(result, "_record", None)
    if not isinstance(record, _native.Record | _native.RareRecord):
        raise TypeError(
            f"expected a result of run(), rare() or load(), not {type(result).__name__}"
        )
    return record


def load(*files: Path, confidence: float = 0.95, repair: bool = False) -> list[Result | Estimate]:
    """Reads result files, and adds up the shards of each point and seed. Estimates come last.

    A `LabWarning` names any shard that is missing. With `repair`, trials that are in two files
    are run again, so that they can be counted once.

    Raises ValueError if a file is damaged or a trial would be counted twice.
    """
    level = confidence_level(confidence)
    plain, rare, warnings = _native.merge_files(files, bool(repair), lambda: None)
    warn(warnings)
    return [*(result_of(one, level) for one in plain), *(estimate_of(one, level) for one in rare)]


def save(results: Result | Estimate | Iterable[Result | Estimate], out: Path) -> None:
    """Writes results to a result file, beside the other points that it holds.

    Raises ValueError, and leaves the file alone, if that would lose any of its trials.
    """
    records = [record_of(one) for one in (results if isinstance(results, Iterable) else [results])]
    with closing(_native.Output(out)) as output:
        output.save(records)
