"""What a decoder that is a Python function can see and do."""

from __future__ import annotations

import math
from collections.abc import Callable

from velo import _native
from velo.dfr._arguments import number, whole
from velo.dfr._arrays import (
    ArrayLike,
    Counters,
    Positions,
    counters_from,
    np,
    one_row,
    positions_from,
)


class Decoding:
    """One decoding in progress, which Velo gives to a function that is passed as `decoder`.

    The function flips positions until `next_iteration()` is false, and returns nothing. Position i
    of block b is b * r + i. Every array is a copy, and does not follow later flips.
    """

    __slots__ = ("_steps", "d", "r", "t")

    def __init__(self, steps: _native.Decoding) -> None:
        self._steps = steps
        self.r, self.d, self.t = steps.code()

    @property
    def h0(self) -> Positions:
        """The ones of the key's first half. Position i is in the checks (i + h0) % r."""
        return positions_from(self._steps.half(False))

    @property
    def h1(self) -> Positions:
        """The ones of its second half. Position r + i is in the checks (i + h1) % r."""
        return positions_from(self._steps.half(True))

    def next_iteration(self) -> bool:
        """Starts another iteration, unless the syndrome is at its target or none is left."""
        return self._steps.next_iteration()

    def iteration(self) -> int:
        """The current iteration, counted from 1."""
        return self._steps.iteration()

    def threshold(self) -> int:
        """The threshold that the rule named by `threshold=` gives now."""
        return self._steps.threshold()

    def syndrome_weight(self) -> int:
        """The number of unsatisfied checks."""
        return self._steps.syndrome_weight()

    def syndrome(self) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
        """For each of the r checks, whether it is unsatisfied."""
        return np.frombuffer(self._steps.syndrome(), np.bool_)

    def estimate(self) -> Positions:
        """The positions that have been flipped an odd number of times, in increasing order."""
        return positions_from(self._steps.estimate())

    def counters(self, positions: ArrayLike | None = None) -> Counters:
        """The number of unsatisfied checks of each of the 2r positions, or of the given ones."""
        at = None if positions is None else self._set(positions)
        return counters_from(self._steps.counters(at))

    def counters_from(self, threshold: float) -> tuple[Positions, Counters]:
        """The positions whose counters are at least `threshold`, and those counters."""
        positions, counters = self._steps.counters_from(self._least(threshold))
        return positions_from(positions), counters_from(counters)

    def flip(self, positions: ArrayLike) -> None:
        """Flips one position, several distinct ones, or those that a mask of 2r booleans marks."""
        self._steps.flip(self._set(positions))

    def step_over_all(self, threshold: float) -> None:
        """Flips every position whose counter is at least `threshold`."""
        self._steps.step_over_all(self._least(threshold))

    def step_over(self, positions: ArrayLike, threshold: float) -> None:
        """Flips those of the positions whose counters are at least `threshold`."""
        self._steps.step_over(self._set(positions), self._least(threshold))

    def coin(self, bound: int) -> int:
        """A random number below `bound`, which the seed and the trial fix."""
        return self._steps.coin(whole("bound", bound, least=1))

    def _set(self, positions: ArrayLike) -> bytes:
        # `numpy.where` and `numpy.nonzero` give a tuple of one array.
        is_wrapped = isinstance(positions, tuple) and len(positions) == 1
        given = np.asarray(positions)[0] if is_wrapped else np.asarray(positions)
        if given.dtype.kind == "b":
            if given.shape != (2 * self.r,):
                raise ValueError(f"a mask must have 2r = {2 * self.r} entries, not {given.shape}")
            given = np.flatnonzero(given)
        return one_row("the set", given)

    def _least(self, threshold: float) -> int:
        """The least counter that reaches a threshold."""
        if math.isnan(value := number("threshold", threshold)):
            raise ValueError("the threshold is not a number")
        return math.ceil(min(max(value, 0), self.d + 1))


DecoderFunction = Callable[[Decoding], object]


def driver(function: DecoderFunction | None) -> Callable[[_native.Decoding], None] | None:
    """The function as the extension calls it."""
    if function is None:
        return None

    def drive(steps: _native.Decoding) -> None:
        # An estimate that was returned, or a generator, would silently fail every trial.
        if (returned := function(Decoding(steps))) is not None:
            raise TypeError(
                "a decoder must flip positions in the decoding and return None, "
                f"not {type(returned).__name__}"
            )

    return drive
