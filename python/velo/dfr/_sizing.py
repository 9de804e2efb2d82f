"""Which block size a decoder needs, and how hard the resulting code is to attack."""

from __future__ import annotations

import functools
import importlib
import warnings
from dataclasses import dataclass

from velo.dfr._arguments import confidence_level, log2_rate, warn, whole
from velo.dfr._curves import Data, Names, Numbers, choose, fields_of, only_curve

_QUICK = ("Prange", "Stern", "Dumer", "BallCollision", "BJMMpdw")


@dataclass(frozen=True, kw_only=True)
class Security:
    """log2 of the bit operations of classical attacks, by information-set decoding.

    They are the estimates of the package cryptographic-estimators. Attacks that use decoding
    failures are not among them.
    """

    r: int
    d: int
    t: int
    key_recovery: float
    message_recovery: float

    @property
    def bits(self) -> float:
        """The cost of the cheaper attack."""
        return min(self.key_recovery, self.message_recovery)


def security(*, r: int, d: int, t: int, thorough: bool = False) -> Security:
    """Estimates the security of a code. It needs Velo's extra `security`.

    It takes some seconds, over the algorithms of Prange, Stern and Dumer, ball collision and one
    form of BJMM. `thorough` adds the package's other algorithms, whose parameters take many minutes
    to find, and which may lower the figures by a few bits.
    """
    r, d, t = whole("r", r, least=3, bits=18), whole("d", d, least=1), whole("t", t, least=1)
    if max(2 * d, t) > min(r // 4, 1024):
        raise ValueError("the weights 2d and t must be at most r/4, and at most 1024")
    # On import, the package turns some warnings off for the whole program.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        try:
            bike, decoding = (
                importlib.import_module(f"cryptographic_estimators.{name}Estimator")
                for name in ("BIKE", "SD")
            )
        except ModuleNotFoundError as error:
            advice = "install cryptographic-estimators (Velo's extra `security`)"
            raise ImportError(advice) from error
        algorithms = decoding.SDAlgorithm.__subclasses__()
        slow = [one for one in algorithms if not thorough and one.__name__ not in _QUICK]
        problem = bike.BIKEProblem(r=r, w=2 * d, t=t)
        key, message = (
            float(attack(problem, excluded_algorithms=list(slow)).time_complexity())
            for attack in (bike.SDKeyAttack, bike.SDMsgAttack)
        )
    return Security(r=r, d=d, t=t, key_recovery=key, message_recovery=message)


@dataclass(frozen=True, kw_only=True)
class Sizing:
    """The block size that a decoder needs for a target rate."""

    curve: str
    """The label of the curve."""
    d: int | None
    t: int | None
    log2_target: float
    r: int | None
    """The least admissible block size at which the fit meets the target, if the points give one."""
    interval: tuple[int, int | None]
    """The admissible block sizes that sampling error allows. There may be no upper end."""
    confidence: float
    extrapolated: bool
    """Whether `r` lies outside the measured points. An error floor would then make it too small."""
    measured_r: int | None
    """The least measured block size whose whole interval meets the target."""
    weight_of_r_minus_2: int | None
    fitted_r: tuple[int, ...]
    estimated_r: tuple[int, ...]
    """Those of `fitted_r` that have a rare-event estimate."""
    warnings: tuple[str, ...]

    @functools.cached_property
    def security(self) -> Security:
        """That of (r, d, t), computed on first use. It needs Velo's extra `security`."""
        if self.r is None:
            raise ValueError("the points give no r, so there is no code to judge")
        if self.d is None or self.t is None:
            raise ValueError("the data have no d or no t; pass them to velo.dfr.security()")
        return security(r=self.r, d=self.d, t=self.t)


def which_r(
    data: Data,
    *,
    target: float = 2**-128,
    confidence: float = 0.99,
    decoder: Names = None,
    r: Numbers = None,
    t: Numbers = None,
    iterations: int | None = None,
    curve: str | None = None,
) -> Sizing:
    """Finds the block size that reaches a failure rate, as `velo dfr which-r` does.

    It uses the counts and the converged estimates of one curve, which the other arguments choose
    as for `fit`. Reasons to doubt the answer are given as `LabWarning`s.
    """
    log2_target, level = log2_rate(target), confidence_level(confidence)
    chosen = choose(data, r=r, t=t, decoder=decoder, iterations=iterations, label=curve)
    one = only_curve(chosen.joined(), "choose a curve with decoder=, t= or curve=")
    sizing = Sizing(**fields_of(one.sizing(log2_target, level)))
    warn(sizing.warnings)
    return sizing
