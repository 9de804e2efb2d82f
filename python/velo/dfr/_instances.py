"""Keys and errors as arrays, and what a decoder made of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from velo.dfr._arrays import Counters, Positions, np, positions_from

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Instances:
    """Keys and errors, one of each in a row. An index gives one, and a slice or a mask several."""

    r: int
    h0: Positions
    h1: Positions
    errors: Positions
    """Position i of block b is b * r + i."""
    noise: Positions
    """The checks that BIKE-3's noise toggles. Other codes have none."""
    coins: NDArray[np.uint64]
    """The seed of a randomised decoder's choices."""
    trials: NDArray[np.uint64]
    """The number of each trial, or for a rare-event run that of each saved failure, from 1."""

    def __len__(self) -> int:
        return len(self.trials)

    def __getitem__(self, index: Any) -> Instances:  # noqa: ANN401
        arrays = {name: array[index] for name, array in vars(self).items() if name != "r"}
        return Instances(r=self.r, **arrays)

    def __iter__(self) -> Iterator[Instances]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"Instances(r={self.r}, h0 and h1 of {self.h0.shape}, errors of {self.errors.shape})"


def instances_of(
    point: dict[str, Any], columns: tuple[list[bytearray], list[int]], trials: Sequence[int]
) -> Instances:
    arrays, coins = columns
    h0, h1, errors, noise = (
        positions_from(data).reshape(len(coins), point[width])
        for data, width in zip(arrays, ("d", "d", "t", "noise"), strict=True)
    )
    return Instances(
        r=point["r"],
        h0=h0,
        h1=h1,
        errors=errors,
        noise=noise,
        coins=np.array(coins, np.uint64),
        trials=np.array(trials, np.uint64),
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcomes:
    """How each decoding of a batch ended, with one entry for each error."""

    failed: NDArray[np.bool_]
    iterations: NDArray[np.int64]
    syndrome_weight: NDArray[np.int64]
    error_weight: NDArray[np.int64]
    """The number of positions in which the estimate differs from the error."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """One set of simultaneous flips. The weights are those after it."""

    iteration: int
    name: str
    """Such as "flip", "black" or "gray"."""
    threshold: int | None
    flipped: Positions = field(repr=False)
    syndrome_weight: int
    error_weight: int
    _before: Callable[[], tuple[Positions, Counters]] = field(repr=False)

    @property
    def counters(self) -> Counters:
        """The counters of all 2r positions before the step. They are worked out at each use."""
        return self._before()[1]

    @property
    def wrong(self) -> Positions:
        """The positions that were wrong before the step."""
        return self._before()[0]


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    """One decoding, step by step."""

    failed: bool
    iterations: int
    first_syndrome_weight: int
    syndrome_weight: int
    error_weight: int
    steps: list[Step] = field(repr=False)
    estimate: Positions = field(repr=False)


class NearCodeword(NamedTuple):
    """The word x**shift times h0 in block 0, or times h1 in block 1."""

    block: int
    shift: int
    overlap: int
    """How many of its d positions are wrong at the end."""
    distance: int
    """The number of positions in which it differs from the wrong ones."""
    error_overlap: int
    """How many of its d positions are in the original error."""


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """Why one decoding failed. `pandas.DataFrame(diagnoses)` makes a row of each."""

    r: int
    decoder: str
    seed: int | None = None
    trial: int | None = None
    """As in `Instances.trials`."""
    kind: str
    """It is "stuck" if more iterations change nothing, "oscillating" if they go round a cycle, and
    otherwise "unfinished". It is "decoded" if there was no failure."""
    failed: bool
    iterations: int
    error_weight: int
    syndrome_weight: int
    near_codeword: NearCodeword | None
    """The one that is nearest to the wrong positions."""
    fate: str
    """The kind after 100 more iterations."""
    fate_iteration: int
    """The iteration that reached the fate, or the last one if that is "unfinished"."""
    period: int | None
    """The length of the cycle, if the fate is "oscillating"."""
