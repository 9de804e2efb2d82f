"""Extrapolation of the failure rate to a larger block size."""

from __future__ import annotations

from dataclasses import dataclass, replace

from velo import _native
from velo.dfr._arguments import confidence_level, log2_rate, optional
from velo.dfr._curves import Data, Names, Numbers, choose, fields_of, fits_of, only_curve


@dataclass(frozen=True, kw_only=True)
class Fit:
    """log2 DFR as a function of r. It is an estimate, which an error floor would make too low."""

    curve: str
    """The label of the curve."""
    method: str
    fitted_r: tuple[int, ...]
    """The block sizes that the fit rests on."""
    coefficients: tuple[float, float, float]
    """c0, c1 and c2 in log2 DFR = c0 + c1*r + c2*r**2."""
    r: int | None
    """The block size that was given as `at`."""
    log2_dfr: float | None
    """The fitted rate at `r`."""
    confidence: float
    simple_interval: tuple[float, float] | None
    """For a fit through two points, the interval of `log2_dfr` from two Clopper-Pearson intervals."""
    posterior_interval: tuple[float, float] | None
    """For a fit through two points, the narrower interval from beta posteriors."""
    log2_target: float
    least_r: int | None
    """The least admissible block size at which the fit meets the target."""
    weight_of_r_minus_2: int | None
    """That of `least_r`, on which the cost of key generation depends."""
    warnings: tuple[str, ...]
    log2_density: float | None = None
    """For a curve within a class of keys or errors, the class's share of all of them at `r`."""
    log2_density_times_rate: float | None = None
    """The class's part of the DFR at `r`. `log2_dfr` and `least_r` are within the class."""
    least_r_with_density: int | None = None
    """The least admissible block size at which that part meets the target."""
    interval: tuple[float, float] | None = None
    """The interval of `log2_dfr`. It allows for sampling error, and not for a curve that bends."""
    extrapolated: bool | None = None
    """Whether `r` lies outside `fitted_r`."""
    estimated_r: tuple[int, ...] = ()
    """Those of `fitted_r` that have a rare-event estimate."""
    least_r_interval: tuple[int, int | None] | None = None
    """The interval of `least_r`, which may have no upper end."""
    least_r_extrapolated: bool | None = None
    weighted: Fit | None = None
    """If no method was named, the weighted fit of the same curve."""


def fit(
    data: Data,
    *,
    method: str | None = None,
    at: int | None = None,
    target: float = 2**-128,
    confidence: float = 0.99,
    r: Numbers = None,
    t: Numbers = None,
    decoder: Names = None,
    iterations: int | None = None,
    curve: str | None = None,
    min_failures: int | None = None,
) -> Fit:
    """Fits one curve of failure rates, as `velo dfr fit` does.

    Args:
        data: Results, estimates, names of result files or of tables, DataFrames, or a list of any of these.
            A table has the columns r, failures and trials.
        method: "weighted", which also uses converged estimates, or one of the papers' "best-linear",
            "two-point" and "quadratic". By default it is best-linear, with `.weighted` beside it,
            or weighted if the counts alone are too few.
        at: The block size to give the rate at.
        target: The rate to find the least admissible block size for.
        confidence: That of the intervals.
        r, t, decoder: Use only these block sizes, error weights and decoders.
        iterations: Use the rates at this limit, which may be below the one that was run.
        curve: Use the curve with this label, or with this text in its label.
        min_failures: Leave out points with fewer failures (5 by default), if enough remain.
            A weighted fit leaves none out.

    Raises ValueError if there are too few points with failures, or several curves. Reasons to
    doubt the fit are given as `LabWarning`s.
    """
    curves = choose(data, r=r, t=t, decoder=decoder, iterations=iterations, label=curve).joined()
    # An estimate with other settings does not make the choice of a counted curve ambiguous.
    counted = [one for one in curves if one.has_counts]
    candidates = counted if len(counted) == 1 and method != "weighted" else curves
    one = only_curve(candidates, "choose a curve with curve=, or call fit_each()")
    return _reports([one], method, min_failures, at, target, confidence)[0]


def fit_each(
    data: Data,
    *,
    method: str | None = None,
    at: int | None = None,
    target: float = 2**-128,
    confidence: float = 0.99,
    r: Numbers = None,
    t: Numbers = None,
    decoder: Names = None,
    iterations: Numbers = None,
    curve: str | None = None,
    min_failures: int | None = None,
) -> list[Fit]:
    """Like `fit`, for every curve in the data. One that cannot be fitted gives a warning."""
    curves = choose(data, r=r, t=t, decoder=decoder, iterations=iterations, label=curve).joined()
    return _reports(curves, method, min_failures, at, target, confidence)


def _reports(
    curves: list[_native.Curve],
    method: str | None,
    min_failures: int | None,
    at: int | None,
    target: float,
    confidence: float,
) -> list[Fit]:
    r, log2_target, level = optional("at", at), log2_rate(target), confidence_level(confidence)

    def report(curve: _native.Curve, fit: _native.Fit) -> Fit:
        return Fit(**fields_of(fit.report(curve, r, log2_target, level)))

    def with_weighted(curve: _native.Curve, first: Fit) -> Fit:
        if method is None and first.method != "weighted":
            return replace(first, weighted=report(curve, _native.Fit(curve, "weighted", None)))
        return first

    fits = zip(curves, fits_of(curves, method, min_failures), strict=True)
    return [with_weighted(curve, report(curve, fit)) for curve, fit in fits if fit]
